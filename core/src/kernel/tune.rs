//! A best-first search over tilings. Whoever runs the candidates tells it their times.
//!
//! A tiling is a point with one power of two, or a small count, on each of a few knobs. The search
//! tries seeds that suit a GPU and seeds that suit a CPU, then the neighbours of the fastest so far.

use super::plan::{self, CopyOptions, CopyPlan, GemmOptions, GemmPlan, Plan};
use crate::diagnostic::{Result, ensure};

/// For a GEMM: log2 of the threads along M and N, of the values along M and N and of the tile's K;
/// then the stages.
///
/// For a copy: log2 of the threads and of the values, along the source's contiguous mode and across
/// it; an unused knob; then 1 for staging.
type Point = [i8; 6];

const GEMM_SEEDS: [Point; 7] = [
    [3, 3, 3, 3, 4, 2],
    [2, 2, 4, 4, 2, 0],
    [4, 4, 3, 3, 3, 2],
    [3, 3, 3, 3, 2, 0],
    [4, 4, 2, 2, 4, 1],
    [3, 4, 4, 3, 3, 2],
    [4, 4, 3, 3, 4, 1],
];
const COPY_SEEDS: [Point; 5] = [
    [3, 4, 2, 2, 0, 0],
    [8, 0, 2, 2, 0, 0],
    [5, 3, 0, 2, 0, 1],
    [3, 3, 3, 3, 0, 0],
    [4, 4, 2, 2, 0, 1],
];

pub struct Search {
    plan: Plan,
    /// Each point that was proposed, and its time.
    tried: Vec<(Point, f64)>,
    proposed: Vec<Plan>,
}

impl Search {
    /// Searches tilings for the tensors of `plan`.
    pub fn new(plan: &Plan) -> Self {
        Self { plan: plan.clone(), tried: Vec::new(), proposed: Vec::new() }
    }

    /// The next tiling to time; `None` when all have been.
    pub fn propose(&mut self) -> Option<Plan> {
        loop {
            let point = self.next_point()?;
            self.tried.push((point, f64::INFINITY));
            let candidate = match &self.plan {
                Plan::Copy(copy) => copy_at(copy, point),
                Plan::Gemm(gemm) => gemm_at(gemm, point),
            };
            if let Some(plan) = candidate.ok().filter(|plan| !self.proposed.contains(plan)) {
                self.proposed.push(plan.clone());
                return Some(plan);
            }
        }
    }

    /// The time of the last proposal. One that gets none leads nowhere.
    pub fn record(&mut self, time: f64) {
        if let Some(last) = self.tried.last_mut() {
            last.1 = time;
        }
    }

    fn next_point(&self) -> Option<Point> {
        let seeds: &[Point] =
            if matches!(self.plan, Plan::Copy(_)) { &COPY_SEEDS } else { &GEMM_SEEDS };
        let mut timed: Vec<_> = self.tried.iter().filter(|(_, time)| time.is_finite()).collect();
        timed.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let neighbours = timed.into_iter().flat_map(|&(point, _)| {
            [
                (2, 1),
                (3, 1),
                (4, 1),
                (4, -1),
                (2, -1),
                (3, -1),
                (0, -1),
                (1, -1),
                (0, 1),
                (1, 1),
                (5, 1),
                (5, -1),
            ]
            .map(|(knob, by)| {
                let mut moved = point;
                moved[knob] += by;
                moved
            })
        });
        let new = |point: &Point| {
            point.iter().all(|knob| (0..=8).contains(knob))
                && self.tried.iter().all(|(old, _)| old != point)
        };
        seeds.iter().copied().chain(neighbours).find(new)
    }
}

fn gemm_at(gemm: &GemmPlan, point: Point) -> Result<Plan> {
    let GemmPlan { a, b, c, .. } = gemm;
    let (shape, size) = (gemm.shape(), point.map(|knob| 1_i64 << knob));
    let values = [0, 1].map(|axis| plan::cover(shape[axis], size[2 + axis]));
    let threads = [0, 1].map(|axis| plan::cover((shape[axis] - 1) / values[axis] + 1, size[axis]));
    let tile = [threads[0] * values[0], threads[1] * values[1], plan::cover(shape[2], size[4])];
    // Larger bodies take drivers seconds to compile.
    ensure!(values[0] * values[1] <= 512 && point[5] <= 4, "too large to try");
    let mma = Some(plan::fma_grid(a, b, c, threads, values)?);
    Plan::gemm(
        &a.tensor,
        &b.tensor,
        &c.tensor,
        GemmOptions {
            mma,
            tile: Some(tile),
            stages: Some(point[5].into()),
            ..GemmOptions::default()
        },
    )
}

fn copy_at(copy: &CopyPlan, point: Point) -> Result<Plan> {
    let CopyPlan { src, dst, .. } = copy;
    let [along, across, wide, high, ..] = point.map(|knob| 1_i64 << knob);
    ensure!(wide * high <= 256 && point[5] <= 1, "too large to try");
    let mut options = CopyOptions::default();
    if src.order()[0] == dst.order()[0] {
        options.load = Some(plan::streaming(src, dst, along * across, high)?);
    } else if point[5] == 0 {
        options.load = Some(plan::transposing_blocks(src, dst, [along, across], [wide, high])?);
    } else {
        let tile =
            plan::transposing_blocks(src, dst, [along, across], [wide, high])?.tile_shape()?;
        options.load = Some(plan::spread(src, &tile, wide, along * across)?);
        options.store = Some(plan::spread(dst, &tile, wide, along * across)?);
        options.through = Some(plan::padded_tile(src, &tile, 1)?);
    }
    Plan::copy(&src.tensor, &dst.tensor, options)
}
