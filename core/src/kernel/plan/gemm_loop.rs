//! A GEMM's loop over K, with its stages in shared memory.

use super::SharedTile;
use super::fragment::Fragment;
use super::gemm::{GemmPlan, Staging};
use super::multiply::{Multiply, Source};
use super::share::Share;
use super::window::Window;
use crate::algebra::Int;
use crate::diagnostic::Result;
use crate::hardware::{Operand, Side};
use crate::kernel::ir::{Axis, BufferId, Kernel, LoopKind, Memory, Stmt};

const INPUTS: [Operand; 2] = [Operand::A, Operand::B];
/// The shared buffers follow the three global ones.
const FIRST_SHARED: usize = 3;

impl GemmPlan {
    fn blocks(&self) -> [Axis; 2] {
        [0, 1].map(|axis| {
            Axis::new(["tile_m", "tile_n"][axis], (self.shape()[axis] - 1) / self.tile[axis] + 1)
        })
    }

    pub(super) fn k_axis(&self) -> Axis {
        Axis { name: "k".into(), end: self.shape()[2], step: self.tile[2] }
    }

    /// This workgroup's tile of an operand, at `k` along K.
    fn global(&self, operand: Operand, k: &Int) -> Result<Window<'_>> {
        let [m, n] = self.blocks().map(|axis| axis.variable());
        let starts = [m.times(&self.tile[0].into())?, n.times(&self.tile[1].into())?, k.clone()];
        let origin = operand.axes().map(|axis| starts[axis].clone()).into();
        let whole = Window::new(self.array(operand), BufferId(operand as usize), self.threads);
        Ok(Window { origin, summed: (operand != Operand::C).then_some(1), ..whole })
    }

    /// The stage that holds the `turn`th tile along K.
    fn shared(&self, operand: Operand, turn: &Int) -> Result<Window<'_>> {
        let (staging, stage) =
            (&self.staging[operand as usize], turn.modulo(&self.stages.into())?.simplified());
        let mut window =
            Window::new(&staging.smem, BufferId(FIRST_SHARED + operand as usize), self.threads);
        match window.origin.get_mut(2) {
            Some(origin) => *origin = stage,
            None => window.shift = stage.times(&self.stage_len(operand).into())?,
        }
        Ok(window)
    }

    fn stage_len(&self, operand: Operand) -> i64 {
        let smem = &self.staging[operand as usize].smem;
        smem.len.next_multiple_of(smem.scalar.max_lanes()).into()
    }

    /// Where the threads read their fragments of the tile at `k`.
    pub(super) fn source(&self, operand: Operand, k: &Int) -> Result<Source<'_>> {
        let (window, read) = match self.staging.get(operand as usize) {
            Some(staging) => {
                (self.shared(operand, &k.over(&self.tile[2].into())?)?, staging.read.as_ref())
            }
            None => (self.global(operand, k)?, None),
        };
        Ok(Source {
            window,
            share: self.share(operand)?,
            lanes: read.map_or(4, |read| read.atom.values),
        })
    }

    pub(super) fn shared_tiles(&self) -> Result<Vec<SharedTile>> {
        let tile = |(operand, staging): (Operand, &Staging)| {
            let (source, smem) = (self.source(operand, &Int::ZERO)?, &staging.smem);
            let share = Share::of_copy(&staging.load, &self.tile_of(operand))?;
            let store = share
                .thread_map(source.window.vector(&share, staging.load.atom.values)?, smem.scalar)?;
            let load = match &staging.read {
                Some(read) if read.atom.threads > 1 => read.thread_map(Side::Src)?,
                _ => source.share.thread_map(source.vector()?, smem.scalar)?,
            };
            let tensor = smem.first_stage()?;
            Ok(SharedTile { name: smem.name.clone(), tensor, store, load })
        };
        INPUTS.into_iter().zip(&self.staging).map(tile).collect()
    }

    /// The loops over workgroups, innermost first, and a thread's work.
    pub(super) fn lower(&self, kernel: &mut Kernel) -> Result<(Vec<Axis>, Vec<Stmt>)> {
        for (operand, staging) in INPUTS.into_iter().zip(&self.staging) {
            let len = if staging.smem.shape.len() == 2 {
                (self.stages * self.stage_len(operand)) as u32
            } else {
                staging.smem.len
            };
            kernel.declare(&staging.smem.name, Memory::Shared, staging.smem.scalar, len);
        }
        let k = self.k_axis();
        let turn = k.variable().over(&k.step.into())?;
        let output = Source {
            window: self.global(Operand::C, &Int::ZERO)?,
            share: self.share(Operand::C)?,
            lanes: 4,
        };
        let multiply = Multiply::new(self, kernel, &output)?;
        let sources =
            [self.source(Operand::A, &k.variable())?, self.source(Operand::B, &k.variable())?];
        let product = multiply.accumulate(kernel, &sources)?;

        let (mut body, mut next) = (Vec::new(), Vec::new());
        let step = match self.stages {
            0 => vec![product],
            1 => {
                let [fetch, put] = self.stage_tile(kernel, &mut next, &turn, &turn)?;
                vec![fetch, put, Stmt::Barrier, product, Stmt::Barrier]
            }
            // The stage that is filled was last read a turn ago, so one barrier a turn is enough.
            // The last turns fetch the last tile again, which costs less than a branch.
            stages => {
                let first = Axis::new("stage", k.count().min(stages - 1));
                let fill =
                    self.stage_tile(kernel, &mut next, &first.variable(), &first.variable())?;
                body.extend([first.repeat(LoopKind::Serial, fill.into()), Stmt::Barrier]);
                let ahead = turn.plus(&(stages - 1).into())?;
                if k.count() < stages {
                    vec![product]
                } else {
                    let [fetch, put] = self.stage_tile(
                        kernel,
                        &mut next,
                        &ahead.min(&(k.count() - 1).into())?,
                        &ahead,
                    )?;
                    vec![fetch, product, put, Stmt::Barrier]
                }
            }
        };
        body.push(k.repeat(LoopKind::Serial, step));
        body.extend(multiply.finish(kernel, &output)?);
        let blocks = self.blocks();
        Ok((self.c.order().into_iter().map(|axis| blocks[axis].clone()).collect(), body))
    }

    /// Fetches the `tile`th tiles of A and B into `registers`, made on first use, and puts them
    /// in the stage of `turn`.
    fn stage_tile(
        &self,
        kernel: &mut Kernel,
        registers: &mut Vec<Fragment>,
        tile: &Int,
        turn: &Int,
    ) -> Result<[Stmt; 2]> {
        let (mut fetches, mut puts) = (Vec::new(), Vec::new());
        for (operand, staging) in INPUTS.into_iter().zip(&self.staging) {
            let (from, to) = (
                self.global(operand, &tile.times(&self.tile[2].into())?)?,
                self.shared(operand, turn)?,
            );
            let (share, lanes) =
                (Share::of_copy(&staging.load, &self.tile_of(operand))?, staging.load.atom.values);
            let vector = from.vector(&share, lanes)?;
            if registers.len() == operand as usize {
                let name = format!("next_{}", from.array.name);
                registers.push(Fragment::new(
                    kernel,
                    &name,
                    from.array.scalar,
                    &share.extents,
                    vector.mode,
                ));
            }
            fetches.push(from.fetch(&share, vector, &registers[operand as usize])?);
            puts.push(to.put(&share, to.vector(&share, lanes)?, &registers[operand as usize])?);
        }
        Ok([
            Stmt::Block("read the tiles of a and b".into(), fetches),
            Stmt::Block("write them to shared memory".into(), puts),
        ])
    }
}
