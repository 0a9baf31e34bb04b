//! Kernels through naga, and on an adapter where there is one.

#[allow(dead_code, reason = "shared with the core's tests")]
#[path = "../../core/tests/kernel/sources.rs"]
mod sources;

use pollster::block_on;
use sources::{F32, gemm, plan, transpose};
use tilescope_core::kernel::{Features, Problem};
use tilescope_gpu::{Effort, Gpu, NO_ADAPTER, Report, Request, Study};
use wgpu::naga;

fn gpu() -> Option<Gpu> {
    let opened = block_on(Gpu::open());
    opened
        .inspect_err(|error| assert_eq!(error.message, NO_ADAPTER))
        .inspect_err(|_| eprintln!("skipped: no adapter"))
        .ok()
}

fn study(gpu: &Gpu, source: &str, study: Study, launch_limit_ms: f64) -> Result<Report, String> {
    let request = Request {
        name: "=k".into(),
        plan: plan(source),
        study,
        target: Default::default(),
        launch_limit_ms,
    };
    block_on(gpu.study(&request, &|progress, _| assert!((0.0..=1.0).contains(&progress.done))))
        .map_err(|error| error.to_string())
}

#[test]
fn all_wgsl_is_valid() {
    let matrices =
        [sources::cooperative(16, "Float16", 32), sources::cooperative(8, "Float32", 32)].concat();
    for source in sources::written().into_iter().chain(matrices).chain(sources::random(100)) {
        for shader_f16 in [false, true] {
            let text = plan(&source).kernel(Features { shader_f16 }).unwrap().wgsl().unwrap();
            let module = naga::front::wgsl::parse_str(&text)
                .unwrap_or_else(|error| panic!("{}\n{source}", error.emit_to_string(&text)));
            let mut validator = naga::valid::Validator::new(
                naga::valid::ValidationFlags::all(),
                naga::valid::Capabilities::all(),
            );
            validator
                .validate(&module)
                .unwrap_or_else(|error| panic!("{}\n{source}", error.emit_to_string(&text)));
        }
    }
}

#[test]
fn kernels_are_right_on_the_adapter() {
    let Some(gpu) = gpu() else { return };
    for source in sources::written().into_iter().chain(sources::random(40)) {
        let plan = plan(&source);
        let problem = Problem::new(&plan, 5).unwrap();
        let mut kernels =
            vec![plan.kernel(Features::default()).unwrap(), plan.kernel(gpu.features()).unwrap()];
        kernels.dedup();
        for kernel in kernels {
            let verdict = block_on(gpu.verify(&kernel, &problem))
                .unwrap_or_else(|error| panic!("{error}\n{source}"));
            assert_eq!(verdict.fault, None, "{source}");
        }
    }
}

#[test]
fn cooperative_matrices_run_where_the_adapter_has_them_and_are_refused_elsewhere() {
    let Some(gpu) = gpu() else { return };
    for (side, element) in [(8, "Float16"), (8, "Float32"), (16, "Float16"), (16, "Float32")] {
        let offered = gpu
            .adapter
            .matrix_atoms()
            .is_some_and(|atoms| atoms.contains(&format!("({side}, {element}")));
        let lanes = gpu.adapter.matrices.first().map_or(32, |matrices| matrices.lanes.into());
        for source in
            [lanes, 64].into_iter().flat_map(|lanes| sources::cooperative(side, element, lanes))
        {
            let plan = plan(&source);
            let kernel = plan.kernel(gpu.features()).unwrap();
            match block_on(gpu.verify(&kernel, &Problem::new(&plan, 3).unwrap())) {
                Ok(verdict) => assert!(offered && verdict.fault.is_none(), "{verdict:?}\n{source}"),
                Err(error) => assert!(
                    !offered && error.message.contains("but this adapter has"),
                    "{error}\n{source}"
                ),
            }
        }
    }
}

#[test]
fn a_wrong_kernel_is_reported_and_not_timed() {
    let Some(gpu) = gpu() else { return };
    let wanted = plan(&transpose("Float32", [64, 64], ""));
    let plain = plan("copy_kernel(gmem(Float32, (64,64)), gmem(Float32, (64,64)))")
        .kernel(gpu.features())
        .unwrap();
    let record =
        block_on(gpu.measure(&wanted, &plain, &Problem::new(&wanted, 1).unwrap(), Effort::FULL))
            .unwrap();
    assert_eq!(record.timing, None);
    assert!(
        record.summary().starts_with("Wrong, so not timed: dst(1,0) is "),
        "{}",
        record.summary()
    );
}

#[test]
fn a_tiling_past_the_adapter_names_the_limit() {
    let Some(gpu) = gpu() else { return };
    let error = study(
        &gpu,
        &transpose("Float32", [256, 256], "through=smem(Float32, (256,256))"),
        Study::Run,
        1e4,
    )
    .unwrap_err();
    assert!(
        error.contains("262144 bytes of workgroup memory")
            && error.contains("maxComputeWorkgroupStorageSize"),
        "{error}"
    );
}

#[test]
fn a_launch_past_the_time_limit_is_run_smaller_and_says_so() {
    let Some(gpu) = gpu() else { return };
    let report = study(&gpu, &gemm(F32, [256; 3], "tile=(32,32,8)"), Study::Run, 1e-9).unwrap();
    assert_eq!(report.records[0].shape, [32, 32, 8]);
    assert!(
        report.notes[0].starts_with("Run at 32x32x8: one launch at 256x256x256"),
        "{:?}",
        report.notes
    );
}

#[test]
fn each_study_gives_verified_times() {
    let Some(gpu) = gpu() else { return };
    let source = transpose("Float32", [64, 64], "");
    for (kind, least) in [
        (Study::Variants, 4),
        (Study::Sweep, 2),
        (Study::Roofline, 1),
        (Study::Tune { seconds: 1.0 }, 2),
    ] {
        let report = study(&gpu, &source, kind, 1e4).unwrap();
        assert!(report.records.len() >= least, "{report:?}");
        assert_eq!(
            report.roof.is_some_and(|roof| roof.gbps > 0.0 && roof.gflops > 0.0),
            kind == Study::Roofline
        );
        for (record, json) in report.records.iter().zip(report.to_json()) {
            let timing = record.timing.expect("a time");
            assert!(
                0.0 < timing.min_ms
                    && timing.min_ms <= timing.median_ms
                    && timing.median_ms <= timing.max_ms
            );
            assert!(
                json["verified"] == true
                    && json["gbps"].as_f64() == record.rate()
                    && json.get("gflops").is_none()
            );
        }
        let csv = String::from_utf8(Report::to_csv(std::slice::from_ref(&report))).unwrap();
        assert_eq!(
            csv.lines().filter(|line| line.starts_with("'=k,")).count(),
            report.records.len()
        );
    }
}
