//! A tiled MMA on cooperative matrices. Each subgroup loads its atoms' inputs from shared memory,
//! and at the end deals its sums out to its lanes, which write C as in any other GEMM.

use super::fragment::Fragment;
use super::gemm::GemmPlan;
use super::multiply::{COLUMNS, IN_ATOM, ROWS, Source};
use crate::algebra::Int;
use crate::diagnostic::{Result, bail, ensure};
use crate::hardware::Operand;
use crate::kernel::ir::{
    Axis, BufferId, Expr, Kernel, LoopKind, MatrixOp, MatrixShape, Memory, Patch, Scalar, Stmt,
    THREAD,
};
use crate::kernel::passes::{lane_stride, substitute};

/// Vulkan wants each run of a matrix aligned to this many bits.
const ALIGNMENT: u32 = 128;

pub struct Cooperative {
    shape: MatrixShape,
    /// The subgroup's sums, by their repeat along M and along N.
    sums: Vec<Vec<BufferId>>,
}

impl GemmPlan {
    /// What its matrices are like, if its atom is cooperative.
    pub fn matrices(&self) -> Option<MatrixShape> {
        let atom = Some(&self.mma.atom).filter(|atom| atom.cooperative)?;
        let lanes = atom.lanes.static_size().ok()? as u32;
        Some(MatrixShape { side: atom.shape[0] as u32, input: self.a.scalar, lanes })
    }

    /// Fails unless the matrices can be loaded as they lie.
    pub(super) fn check_matrices(&self) -> Result<()> {
        let Some(shape) = self.matrices() else { return Ok(()) };
        ensure!(
            self.stages > 0,
            "cooperative matrices are loaded from shared memory, so stages cannot be 0"
        );
        ensure!(
            self.threads % i64::from(shape.lanes) == 0,
            "{} threads are no whole number of subgroups of {}",
            self.threads,
            shape.lanes
        );
        for operand in [Operand::A, Operand::B] {
            let (array, wanted) = (self.array(operand), self.mma.atom.element(operand));
            let found = array.element_type();
            ensure!(
                found == wanted,
                "the cooperative matrix takes {wanted}, but {} holds {found}",
                array.name
            );
            let source = self.source(operand, &self.k_axis().variable())?;
            let [repeat, step] = [ROWS, COLUMNS]
                .map(|mode| Int::index(format!("v{mode}"), source.share.extents[mode]));
            patch(&source, shape, repeat, step)?;
        }
        Ok(())
    }
}

/// Where one atom's input lies, with K along its columns.
fn patch(source: &Source, shape: MatrixShape, repeat: Int, step: Int) -> Result<Patch> {
    const NAMES: [&str; 2] = ["matrix_row", "matrix_k"];
    let (side, array) = (i64::from(shape.side), source.window.array);
    let [row, k] = NAMES.map(|name| Int::index(name, side));
    let offset =
        source.window.offset(&source.share, &[k.times(&side.into())?.plus(&row)?, repeat, step])?;
    let [Some(down), Some(across)] = NAMES.map(|name| lane_stride(&offset, name)) else {
        bail!(
            "a cooperative matrix is loaded with one pitch, but a swizzle, a nested mode or a permutation \
             scatters its {side}x{side} elements in {}; pad the tile instead",
            array.name
        );
    };
    let base =
        NAMES.iter().try_fold(offset, |offset, name| substitute(&offset, name, &Int::ZERO))?;
    let patch =
        Patch { buffer: source.window.buffer, base: base.simplified(), strides: [down, across] };
    let run = i64::from(ALIGNMENT / array.scalar.bits());
    ensure!(
        patch.strides.contains(&1)
            && patch.pitch() > 0
            && patch.pitch() % run == 0
            && patch.base.alignment(run) == run,
        "a cooperative matrix needs contiguous runs that start at multiples of {run} elements, but in {} its strides are {down} and {across}",
        array.name
    );
    Ok(patch)
}

fn declare(kernel: &mut Kernel, name: String, role: Operand, shape: MatrixShape) -> BufferId {
    let scalar = if role == Operand::C { Scalar::F32 } else { shape.input };
    kernel.declare(&name, Memory::Matrix(role), scalar, shape.side * shape.side)
}

impl Cooperative {
    /// `extents` are those of a thread's share of C.
    pub fn new(kernel: &mut Kernel, shape: MatrixShape, extents: &[i64]) -> Self {
        kernel.matrices = Some(shape);
        kernel.shader_f16 |= shape.input == Scalar::F16;
        let row = |row| {
            let sum = |column| declare(kernel, format!("sum_{row}_{column}"), Operand::C, shape);
            (0..extents[COLUMNS]).map(sum).collect()
        };
        Self { shape, sums: (0..extents[ROWS]).map(row).collect() }
    }

    pub fn accumulate(&self, kernel: &mut Kernel, sources: &[Source; 2]) -> Result<Stmt> {
        let (step, mut body) = (Axis::new("step", sources[0].share.extents[COLUMNS]), Vec::new());
        let mut inputs = [Vec::new(), Vec::new()];
        for (role, source) in [Operand::A, Operand::B].into_iter().zip(sources) {
            for repeat in 0..source.share.extents[ROWS] {
                let mut from = patch(source, self.shape, repeat.into(), step.variable())?;
                // To the instruction, B is K x N.
                from.strides.rotate_left(role as usize);
                let matrix =
                    declare(kernel, format!("{role}_{repeat}").to_lowercase(), role, self.shape);
                body.push(Stmt::Matrix(MatrixOp::Load(matrix, from)));
                inputs[role as usize].push(matrix);
            }
        }
        for (&a, sums) in inputs[0].iter().zip(&self.sums) {
            let products =
                inputs[1].iter().zip(sums).map(|(&b, &c)| MatrixOp::MultiplyAdd([a, b, c]));
            body.extend(products.map(Stmt::Matrix));
        }
        Ok(step.repeat(LoopKind::Unrolled, body))
    }

    /// Moves the sums into `values`, one matrix at a time, through a patch that each subgroup has to itself.
    pub fn deal_out(&self, kernel: &mut Kernel, threads: i64, values: &Fragment) -> Result<Stmt> {
        let (own, thread) =
            (Axis::new("own", values.extents[IN_ATOM]), Int::index(THREAD, threads));
        let buffer =
            kernel.declare("dealt", Memory::Shared, Scalar::F32, (threads * own.end) as u32);
        let side = i64::from(self.shape.side);
        let base =
            thread.over(&i64::from(self.shape.lanes).into())?.times(&(side * side).into())?;
        let patch = Patch { buffer, base: base.simplified(), strides: [side, 1] };
        let mine =
            Expr::load(buffer, thread.times(&own.end.into())?.plus(&own.variable())?.simplified());
        let mut body = Vec::new();
        for (row, sums) in (0_i64..).zip(&self.sums) {
            for (column, &sum) in (0_i64..).zip(sums) {
                let take =
                    values.set(&[own.variable(), row.into(), column.into()], mine.clone())?;
                body.extend([
                    Stmt::Matrix(MatrixOp::Store(sum, patch.clone())),
                    Stmt::Barrier,
                    own.clone().repeat(LoopKind::Unrolled, vec![take]),
                    Stmt::Barrier,
                ]);
            }
        }
        Ok(Stmt::Block("deal the sums out to the lanes".into(), body))
    }
}
