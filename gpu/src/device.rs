//! Opening an adapter, its limits, and waiting for it.

use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;
use tilescope_core::diagnostic::{Error, Result};
use tilescope_core::kernel::ir::{MatrixShape, Scalar};
use tilescope_core::kernel::{Features, Kernel};

use crate::Adapter;

/// The whole message when there is nothing to run on.
pub const NO_ADAPTER: &str =
    "There is no WebGPU adapter here, so kernels cannot run; everything else works.";

/// A device. After an error it may be lost, so each run opens its own.
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub adapter: Adapter,
    /// The first thing that went wrong outside a call.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter, with all of its limits.
    pub async fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter =
            instance.request_adapter(&options).await.map_err(|_| Error::new(NO_ADAPTER))?;
        let wanted = wgpu::Features::SHADER_F16
            | wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            // SAFETY: the one experimental feature is used only by generated kernels, whose matrices lie inside their tiles.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue) = (adapter.request_device(&descriptor).await)
            .map_err(|error| Error::new(format!("the adapter gave no device: {error}")))?;

        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, why| {
            on_loss.get_or_init(|| {
                format!("the GPU device was lost; run again to open a new one ({why})")
            });
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| format!("the adapter refused the work: {error}"));
        }));

        let info = adapter.get_info();
        let adapter = Adapter {
            matrices: matrices(&adapter, info.subgroup_max_size),
            name: if info.name.is_empty() { "the browser's adapter".into() } else { info.name },
            software: info.device_type == wgpu::DeviceType::Cpu,
            timestamps: device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            shader_f16: device.features().contains(wgpu::Features::SHADER_F16),
        };
        Ok(Self { device, queue, adapter, failure })
    }

    /// What kernels for this device may use.
    pub fn features(&self) -> Features {
        Features { shader_f16: self.adapter.shader_f16 }
    }

    /// Fails, naming the limit, if the kernel asks for more than this device has.
    pub fn admit(&self, kernel: &Kernel) -> Result<()> {
        if let Some(wanted) = kernel.matrices {
            self.admit_matrices(wanted)?;
        }
        let limits = self.device.limits();
        let within = |what: &str, needed: u64, name: &str, limit: u64| match needed <= limit {
            true => Ok(()),
            false => Err(Error::new(format!(
                "the kernel needs {needed} {what}, but this adapter's {name} is {limit}"
            ))),
        };
        let (threads, per_group) = (kernel.threads.into(), "threads in a workgroup");
        within(
            per_group,
            threads,
            "maxComputeInvocationsPerWorkgroup",
            limits.max_compute_invocations_per_workgroup.into(),
        )?;
        within(
            per_group,
            threads,
            "maxComputeWorkgroupSizeX",
            limits.max_compute_workgroup_size_x.into(),
        )?;
        let shared = limits.max_compute_workgroup_storage_size.into();
        within(
            "bytes of workgroup memory",
            kernel.shared_bytes(),
            "maxComputeWorkgroupStorageSize",
            shared,
        )?;
        kernel.bindings().try_for_each(|buffer| {
            let what = format!("bytes for {}", buffer.name);
            within(
                &what,
                buffer.bytes(),
                "maxStorageBufferBindingSize",
                limits.max_storage_buffer_binding_size,
            )?;
            within(&what, buffer.bytes(), "maxBufferSize", limits.max_buffer_size)
        })
    }

    fn admit_matrices(&self, wanted: MatrixShape) -> Result<()> {
        // Where subgroups are smaller than the atom's, several of them do the same work.
        let serves = |has: &MatrixShape| {
            has.lanes <= wanted.lanes && *has == MatrixShape { lanes: has.lanes, ..wanted }
        };
        if self.adapter.matrices.iter().any(serves) {
            return Ok(());
        }
        let has = self.adapter.matrix_atoms().unwrap_or_else(|| "no cooperative matrices".into());
        Err(Error::new(format!("the kernel needs {wanted}, but this adapter has {has}")))
    }

    /// Fails once the device is lost or has refused something.
    pub(crate) fn healthy(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(Error::new(failure)))
    }

    pub(crate) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Submits the encoder's work, and then reads the first `size` bytes of `buffer`.
    pub(crate) async fn read(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        size: u64,
    ) -> Result<Vec<u8>> {
        let staging =
            self.buffer(size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
        self.queue.submit([encoder.finish()]);
        self.healthy()?;
        let (sender, receiver) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        // A browser cannot wait, and polls by itself.
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        let mapped = matches!(polled, Ok(_) | Err(wgpu::PollError::CantWait))
            && matches!(receiver.await, Ok(Ok(())));
        self.healthy()?;
        let view = mapped.then(|| staging.get_mapped_range(..).ok()).flatten();
        let bytes = view.map(|view| view.to_vec());
        staging.destroy();
        bytes.ok_or_else(|| Error::new("the GPU device was lost; run again to open a new one"))
    }
}

/// The cooperative matrices of the adapter that WGSL has a type for.
fn matrices(adapter: &wgpu::Adapter, lanes: u32) -> Vec<MatrixShape> {
    use wgpu::CooperativeScalarType::{F16, F32};
    let usable = |has: wgpu::CooperativeMatrixProperties| {
        let input = match (has.ab_type, has.cr_type) {
            (F16, F32) if adapter.features().contains(wgpu::Features::SHADER_F16) => Scalar::F16,
            (F32, F32) => Scalar::F32,
            _ => return None,
        };
        let (side, is_cube) = (has.m_size, [has.n_size, has.k_size] == [has.m_size; 2]);
        (is_cube && matches!(side, 8 | 16) && !has.saturating_accumulation).then_some(MatrixShape {
            side,
            input,
            lanes: lanes.max(8),
        })
    };
    adapter.cooperative_matrix_properties().into_iter().filter_map(usable).collect()
}

impl Drop for Gpu {
    /// A browser would otherwise keep the device's memory until it next collects garbage.
    fn drop(&mut self) {
        self.device.destroy();
    }
}
