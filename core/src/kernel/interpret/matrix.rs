//! Cooperative matrices. The first lane of each subgroup stands for all of it.

use super::Machine;
use crate::diagnostic::{Result, budget, ensure, error};
use crate::kernel::ir::{BufferId, MatrixOp, Patch};

impl Machine<'_> {
    pub(super) fn matrix_op(&mut self, op: &MatrixOp, threads: &[u32]) -> Result<()> {
        let shape = self.kernel.matrices.ok_or_else(|| error!("the kernel has no matrices"))?;
        let side = i64::from(shape.side);
        for lanes in threads.chunks(shape.lanes as usize) {
            budget::spend(4 * side.pow(3) as u64)?;
            let first = lanes[0];
            match op {
                MatrixOp::Load(matrix, patch) => {
                    for (slot, element) in (0..).zip(self.patch(patch, side, lanes)?) {
                        self.transfer((patch.buffer, element), (*matrix, slot), first)?;
                    }
                }
                MatrixOp::Store(matrix, patch) => {
                    for (slot, element) in (0..).zip(self.patch(patch, side, lanes)?) {
                        self.transfer((*matrix, slot), (patch.buffer, element), first)?;
                    }
                }
                &MatrixOp::MultiplyAdd([a, b, c]) => {
                    for slot in 0..side * side {
                        let (row, column) = (slot / side * side, slot % side);
                        let mut sum = self.number(c, slot, first)?;
                        for k in 0..side {
                            sum += self.number(a, row + k, first)?
                                * self.number(b, k * side + column, first)?;
                        }
                        let by = self.accessor(c, first);
                        self.storage[c.0].write(slot, sum.to_bits(), by)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The patch's elements, row by row.
    fn patch(&self, patch: &Patch, side: i64, lanes: &[u32]) -> Result<Vec<i64>> {
        let (base, [down, across]) = (self.index(&patch.base, lanes[0])?, patch.strides);
        for &lane in lanes {
            ensure!(
                self.index(&patch.base, lane)? == base,
                "threads {} and {lane} are of one subgroup, but name different matrices in {}",
                lanes[0],
                self.kernel.buffer(patch.buffer).name
            );
        }
        Ok((0..side * side).map(|slot| base + slot / side * down + slot % side * across).collect())
    }

    fn transfer(&mut self, from: (BufferId, i64), to: (BufferId, i64), thread: u32) -> Result<()> {
        let [reader, writer] = [from.0, to.0].map(|buffer| self.accessor(buffer, thread));
        let bits = self.storage[from.0.0].read(from.1, reader)?;
        self.storage[to.0.0].write(to.1, bits, writer)
    }

    fn number(&mut self, matrix: BufferId, slot: i64, thread: u32) -> Result<f32> {
        let by = self.accessor(matrix, thread);
        Ok(self.kernel.buffer(matrix).scalar.decode(self.storage[matrix.0].read(slot, by)?) as f32)
    }
}
