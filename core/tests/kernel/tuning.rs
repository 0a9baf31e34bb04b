//! The search, and the source that it writes.

use tilescope_core::kernel::{Features, Plan, Search};
use tilescope_core::program::evaluate;

use crate::sources::{F32, gemm, plan, transpose};

fn candidates(plan: &Plan, count: usize, time: fn(&Plan) -> f64) -> Vec<Plan> {
    let mut search = Search::new(plan);
    let next = || search.propose().inspect(|candidate| search.record(time(candidate)));
    std::iter::from_fn(next).take(count).collect()
}

#[test]
fn every_candidate_is_right_and_reads_back_from_its_source() {
    let plain = "copy_kernel(gmem(Int32, (9,50,3)), gmem(Int32, (9,50,3)))";
    for call in [
        gemm(F32, [20, 24, 12], "stages=1"),
        transpose("Float16", [40, 36], "through=smem(Float16, (8,8))"),
        plain.into(),
    ] {
        let source = format!("n = 1  # µs\nk = {call}  # kept\nm = 2\n");
        let evaluation = evaluate(&source, None);
        let kernel = evaluation.kernels().next().unwrap();
        let found = candidates(kernel.plan, 12, |plan| plan.threads() as f64);
        assert!(found.len() > 3, "{source}");
        for candidate in found {
            candidate.interpret(Features::default()).unwrap();
            let tuned = kernel.retile(&source, &candidate).unwrap().apply(&source).unwrap();
            assert!(
                tuned.starts_with("n = 1  # µs\nk = ") && tuned.ends_with("  # kept\nm = 2\n"),
                "{tuned}"
            );
            let wgsl = |plan: &Plan| plan.kernel(Features::default()).unwrap().wgsl().unwrap();
            assert_eq!(wgsl(&plan(&tuned)), wgsl(&candidate), "{tuned}");
        }
    }
}

#[test]
fn the_search_walks_downhill() {
    let distance = |plan: &Plan| {
        plan.tile()
            .iter()
            .zip([32_i64, 256, 32])
            .map(|(&has, wants)| has.ilog2().abs_diff(wants.ilog2()))
            .sum::<u32>()
            .into()
    };
    let found = candidates(&plan(&gemm(F32, [1024; 3], "")), 40, distance);
    assert!(found.iter().any(|plan| plan.tile() == [32, 256, 32]));
    assert!(
        found.iter().any(|plan| plan.stages() == 0) && found.iter().any(|plan| plan.stages() == 2)
    );
}
