//! The tiled MMA itself: fragments into registers, and their products into the accumulators.
//!
//! A hardware atom is emulated. Each lane reads exactly the values that the atom assigns it, and
//! finds the others that its part of C needs by asking their owners, through workgroup memory.

use super::cooperative::Cooperative;
use super::fragment::Fragment;
use super::gemm::GemmPlan;
use super::share::{Share, Vector};
use super::window::{Window, cast};
use crate::algebra::{self, Int, IntTuple};
use crate::diagnostic::{Result, ensure};
use crate::hardware::Operand;
use crate::kernel::ir::{
    Axis, BufferId, Expr, Kernel, LoopKind, Memory, Operator, Scalar, Stmt, THREAD,
};

/// The modes of a share of an operand.
pub const IN_ATOM: usize = 0;
pub const ROWS: usize = 1;
pub const COLUMNS: usize = 2;

/// A thread's products for one tile are written out up to this many.
const MAX_UNROLLED: i64 = 1024;

/// An operand's tile, and who takes what of it.
pub struct Source<'p> {
    pub window: Window<'p>,
    pub share: Share,
    /// The widest vector that may be used.
    pub lanes: i64,
}

impl Source<'_> {
    pub fn vector(&self) -> Result<Vector> {
        self.window.vector(&self.share, self.lanes)
    }

    /// The part of the fragment that `step` is at along K, in new registers.
    fn read(
        &self,
        kernel: &mut Kernel,
        name: &str,
        step: &Axis,
        body: &mut Vec<Stmt>,
    ) -> Result<Fragment> {
        let share = self.share.window(COLUMNS, step);
        share.check_size()?;
        let vector = self.window.vector(&share, self.lanes)?;
        let fragment = Fragment::new(
            kernel,
            &format!("read_{name}"),
            self.window.array.scalar,
            &share.extents,
            vector.mode,
        );
        body.push(self.window.fetch(&share, vector, &fragment)?);
        Ok(fragment)
    }
}

pub struct Multiply<'p> {
    plan: &'p GemmPlan,
    sums: Fragment,
    thread: Int,
    cooperative: Option<Cooperative>,
}

impl<'p> Multiply<'p> {
    pub fn new(plan: &'p GemmPlan, kernel: &mut Kernel, output: &Source) -> Result<Self> {
        let scalar = if plan.c.scalar.is_float() { Scalar::F32 } else { plan.c.scalar };
        let lead = match output.vector()? {
            Vector { lanes: 2.., mode, .. } => mode,
            _ => ROWS + plan.c.order()[0],
        };
        let sums = Fragment::new(kernel, "acc", scalar, &output.share.extents, lead);
        let cooperative =
            plan.matrices().map(|shape| Cooperative::new(kernel, shape, &sums.extents));
        Ok(Self { plan, sums, thread: Int::index(THREAD, plan.threads), cooperative })
    }

    /// Adds the product of one tile of A and one of B.
    pub fn accumulate(&self, kernel: &mut Kernel, sources: &[Source; 2]) -> Result<Stmt> {
        let body = match &self.cooperative {
            Some(cooperative) => cooperative.accumulate(kernel, sources)?,
            None if self.plan.is_emulated() => self.emulate(kernel, sources)?,
            None => self.outer_products(kernel, sources)?,
        };
        Ok(Stmt::Block(
            format!("multiply with {}", self.plan.mma.atom.instruction.mnemonic),
            vec![body],
        ))
    }

    fn outer_products(&self, kernel: &mut Kernel, sources: &[Source; 2]) -> Result<Stmt> {
        // A step along K is as long as the vectors that are read along it.
        let mut step = Axis::new("step", sources[0].share.extents[COLUMNS]);
        for source in sources {
            let vector = source.vector()?;
            if vector.mode == COLUMNS {
                step.step =
                    super::common_tile(1, &[&[step.step], &[vector.lanes * vector.step]])[0];
            }
        }
        let (mut body, walk, k) = (Vec::new(), self.sums.walk()?, Axis::new("i", step.step));
        let mut factor = |side: usize, name: &str| {
            let mut fragment = sources[side].read(kernel, name, &step, &mut body)?;
            if fragment.scalar != self.sums.scalar {
                let wide = Fragment::new(
                    kernel,
                    &format!("wide_{name}"),
                    self.sums.scalar,
                    &fragment.extents,
                    fragment.lead,
                );
                fragment = convert(&fragment, wide, &mut body)?;
            }
            if self.sums.lead == ROWS + side && fragment.lead != ROWS && step.step > 1 {
                let turned = Fragment::new(
                    kernel,
                    &format!("turned_{name}"),
                    fragment.scalar,
                    &fragment.extents,
                    ROWS,
                );
                fragment = convert(&fragment, turned, &mut body)?;
            }
            fragment.get(&[Int::ZERO, walk.at[ROWS + side].clone(), k.variable()])
        };
        let term = Expr::binary(Operator::Mul, factor(0, "a")?, factor(1, "b")?);
        let sum = Expr::Reduce(k, LoopKind::Unrolled, Box::new([self.sums.get(&walk.at)?, term]));
        let update = self.sums.set(&walk.at, sum)?;
        body.push(walk.around(update)?);
        let products = step.end * self.sums.extents.iter().product::<i64>();
        Ok(step.repeat(
            if products <= MAX_UNROLLED { LoopKind::Unrolled } else { LoopKind::Serial },
            body,
        ))
    }

    fn emulate(&self, kernel: &mut Kernel, sources: &[Source; 2]) -> Result<Stmt> {
        let (mma, threads) = (&self.plan.mma, Int::from(self.plan.threads));
        let step = Axis::new("step", sources[0].share.extents[COLUMNS]);
        let [value, row, column] = [IN_ATOM, ROWS, COLUMNS]
            .map(|mode| Axis::new(["value", "row", "column"][mode], self.sums.extents[mode]));
        let k = Axis::new("i", mma.atom.shape[2]);
        let [lane, ..] = mma.place(&self.thread)?;
        let lanes_of = |operand| mma.atom.tv(operand).mode(0)?.size();
        let (lanes, height) = (lanes_of(Operand::C)?, Int::from(mma.atom.shape[0]));
        let in_c = mma
            .atom
            .tv(Operand::C)
            .at(&value.variable().times(&lanes)?.plus(&lane.modulo(&lanes)?)?.simplified())?
            .simplified();

        let (mut reads, mut offers) = (Vec::new(), Vec::new());
        let mut factor = |operand: Operand, name: &str, repeat: &Axis, across: Int| {
            let (source, tv) = (&sources[operand as usize], mma.atom.tv(operand));
            let (inverse, [rows, depth]) = (algebra::right_inverse(tv)?, mma.atom.tile(operand));
            let whole = inverse.static_size()? == rows * depth;
            ensure!(
                whole,
                "{} does not hold all of {operand}, so it is not a dense product",
                mma.atom.instruction.mnemonic
            );
            let owner = inverse
                .at(&k.variable().times(&rows.into())?.plus(&across)?.simplified())?
                .simplified();
            let (owner_lane, owner_value) =
                (owner.modulo(&lanes_of(operand)?)?, owner.over(&lanes_of(operand)?)?);
            if mma.atom.registers(operand).is_none() {
                let held = source.window.get(
                    &source.share,
                    &[owner_value, repeat.variable(), step.variable()],
                    1,
                )?;
                return Ok(cast(held, source.window.array.scalar, self.sums.scalar));
            }
            let fragment = source.read(kernel, name, &step, &mut reads)?;
            let own = Axis::new("own", fragment.extents[IN_ATOM]);
            let exchange = self.exchange(kernel, &format!("lanes_{name}"), own.end);
            let held = cast(
                fragment.get(&[own.variable(), repeat.variable(), Int::ZERO])?,
                fragment.scalar,
                self.sums.scalar,
            );
            let offer =
                Stmt::store(exchange, own.variable().times(&threads)?.plus(&self.thread)?, held);
            offers.push(own.repeat(LoopKind::Unrolled, vec![offer]));
            Ok(Expr::load(
                exchange,
                owner_value.times(&threads)?.plus(&self.neighbour(0, owner_lane)?)?.simplified(),
            ))
        };
        let term = Expr::binary(
            Operator::Mul,
            factor(Operand::A, "a", &row, in_c.modulo(&height)?)?,
            factor(Operand::B, "b", &column, in_c.over(&height)?)?,
        );
        let at = [&value, &row, &column].map(Axis::variable);
        let update = self
            .sums
            .set(&at, Expr::Reduce(k, LoopKind::Serial, Box::new([self.sums.get(&at)?, term])))?;
        let mut atom = vec![value.repeat(LoopKind::Serial, vec![update])];
        if !offers.is_empty() {
            atom = [offers, vec![Stmt::Barrier], atom, vec![Stmt::Barrier]].concat();
        }
        reads.push(row.repeat(LoopKind::Serial, vec![column.repeat(LoopKind::Serial, atom)]));
        Ok(step.repeat(LoopKind::Serial, reads))
    }

    /// Shared memory with `values` slots for each thread.
    fn exchange(&self, kernel: &mut Kernel, name: &str, values: i64) -> BufferId {
        kernel.declare(name, Memory::Shared, self.sums.scalar, (values * self.plan.threads) as u32)
    }

    /// The thread whose (lane, M, N, K) place differs from this one's only in `mode`.
    fn neighbour(&self, mode: usize, at: Int) -> Result<Int> {
        let mut place = self.plan.mma.place(&self.thread)?;
        place[mode] = at;
        self.plan
            .mma
            .vmnk
            .crd2idx(&IntTuple::list(place.map(|at| at.simplified().into())))?
            .int()
            .cloned()
    }

    /// Adds up the sums of threads that split K between them, and writes C.
    pub fn finish(&self, kernel: &mut Kernel, output: &Source) -> Result<Vec<Stmt>> {
        let mut body = Vec::new();
        if let Some(cooperative) = &self.cooperative {
            body.push(cooperative.deal_out(kernel, self.plan.threads, &self.sums)?);
        }
        let part = Axis::new("part", self.plan.mma.counts[2]);
        if part.end > 1 {
            let (exchange, slot) = (
                self.exchange(kernel, "partial", 1),
                Axis::new("slot", self.sums.extents.iter().product()),
            );
            let theirs = Expr::load(exchange, self.neighbour(3, part.variable())?);
            let total = Expr::Reduce(
                part,
                LoopKind::Unrolled,
                Box::new([Expr::Zero(self.sums.scalar), theirs]),
            );
            let offer = Stmt::store(
                exchange,
                self.thread.clone(),
                Expr::load(self.sums.buffer, slot.variable()),
            );
            let steps = vec![
                offer,
                Stmt::Barrier,
                Stmt::store(self.sums.buffer, slot.variable(), total),
                Stmt::Barrier,
            ];
            body.push(Stmt::Block(
                "add the parts of K".into(),
                vec![slot.repeat(LoopKind::Serial, steps)],
            ));
        }
        body.push(Stmt::Block(
            "write c".into(),
            vec![output.window.put(&output.share, output.vector()?, &self.sums)?],
        ));
        Ok(body)
    }
}

/// Copies `from` into registers of another type or order.
fn convert(from: &Fragment, to: Fragment, body: &mut Vec<Stmt>) -> Result<Fragment> {
    let walk = to.walk()?;
    let stmt = to.set(&walk.at, cast(from.get(&walk.at)?, from.scalar, to.scalar))?;
    body.push(walk.around(stmt)?);
    Ok(to)
}
