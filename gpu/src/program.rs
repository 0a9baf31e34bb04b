//! A compiled kernel with its buffers.

use tilescope_core::diagnostic::{Error, Result};
use tilescope_core::kernel::{Elements, Kernel};
use web_time::Instant;
use wgpu::BufferUsages;

use crate::Gpu;

pub struct Program<'g> {
    gpu: &'g Gpu,
    pipeline: wgpu::ComputePipeline,
    /// The last is the output.
    buffers: Vec<wgpu::Buffer>,
    group: wgpu::BindGroup,
    pub workgroups: [u32; 3],
}

impl<'g> Program<'g> {
    /// The buffers start as zeros.
    pub async fn new(gpu: &'g Gpu, kernel: &Kernel) -> Result<Self> {
        gpu.admit(kernel)?;
        let device = &gpu.device;
        let source = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(kernel.wgsl()?.into()),
        };
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: the IR has only counted loops, with constant bounds and steps, so each one ends.
        let module = unsafe { device.create_shader_module_trusted(source, checks) };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: Some(&kernel.name),
            // Every plan writes its shared memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        if let Some(error) = scope.pop().await {
            return Err(Error::new(format!("the adapter could not compile the kernel: {error}")));
        }

        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffers: Vec<_> =
            kernel.bindings().map(|buffer| gpu.buffer(buffer.bytes(), usage)).collect();
        let entries: Vec<_> = (0..)
            .zip(&buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let layout = pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        gpu.healthy()?;
        Ok(Self { gpu, pipeline, buffers, group, workgroups: kernel.workgroups })
    }

    /// Runs once on `contents`, and gives the output's bytes.
    pub async fn run(&self, contents: &[Elements]) -> Result<Vec<u8>> {
        for (buffer, contents) in self.buffers.iter().zip(contents) {
            self.gpu.queue.write_buffer(buffer, 0, contents.bytes());
        }
        self.gpu
            .read(self.encode(self.workgroups, 1, None), self.output(), self.output().size())
            .await
    }

    /// The milliseconds that `count` launches of `workgroups` take, one after another.
    pub async fn time(&self, workgroups: [u32; 3], count: u32) -> Result<f64> {
        let gpu = self.gpu;
        if !gpu.adapter.timestamps {
            let encoder = self.encode(workgroups, count, None);
            let start = Instant::now();
            gpu.read(encoder, self.output(), 4).await?;
            return Ok(start.elapsed().as_secs_f64() * 1e3);
        }
        let queries = gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        });
        let resolved = gpu.buffer(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let mut encoder = self.encode(workgroups, count, Some(&queries));
        encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
        let bytes = gpu.read(encoder, &resolved, 16).await?;
        let [start, end] = [0, 1].map(|i| u64::from_le_bytes(bytes.as_chunks().0[i]));
        Ok(end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
    }

    fn output(&self) -> &wgpu::Buffer {
        &self.buffers[self.buffers.len() - 1]
    }

    fn encode(
        &self,
        [x, y, z]: [u32; 3],
        count: u32,
        queries: Option<&wgpu::QuerySet>,
    ) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let timestamp_writes = queries.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        (0..count).for_each(|_| pass.dispatch_workgroups(x, y, z));
        drop(pass);
        encoder
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        self.buffers.iter().for_each(wgpu::Buffer::destroy);
    }
}
