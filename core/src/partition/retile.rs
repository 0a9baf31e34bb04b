//! A register fragment regrouped for the atoms of a tiled copy.

use super::{TiledCopy, compact, line, size, split};
use crate::algebra::{self, Dim, Layout};
use crate::diagnostic::{Result, ensure};

impl TiledCopy {
    /// Law: `result(i)` is the register for element `i` of a thread's partition of the same tensor.
    ///
    /// `fragment` is (V, repeats along each mode..), whose first V values come in the copy's order.
    pub fn retile(&self, fragment: &Layout) -> Result<Layout> {
        let tile = self.tile_shape()?;
        ensure!(
            fragment.rank() > tile.len(),
            "a fragment has a mode of values and then one for each of the tile's {} modes, unlike {fragment}",
            tile.len()
        );
        let mut modes: Vec<_> = fragment.modes().collect();
        let (group, values) = (size(&modes[0])?, self.tv.mode(1)?);
        let held = size(&values)?;
        ensure!(
            held % group == 0 || group % held == 0,
            "the fragment's first mode has {group} values, which does not fit the {held} of a thread in the copy's tile"
        );

        // The copy's later values step through the fragment's repeats, in the order of the tile.
        let steps = if held > group { split(&values, group)?.1 } else { line(1, 0) };
        let spread: Vec<_> = tile.iter().map(|extent| extent.saturating_add(1)).collect();
        let apart = Layout::new(&compact(&tile)?.shape(), &compact(&spread)?.stride())?;
        let steps = algebra::composition(&apart, &steps)?;
        let mut steps: Vec<_> =
            steps.leaves().filter_map(Dim::as_static).filter(|step| step.0 > 1).collect();
        let mut order: Vec<_> = (0..steps.len()).collect();
        order.sort_by_key(|&step| steps[step].1);
        let (mut counts, mut weight) = (vec![1; tile.len()], group);
        for step in order {
            let (extent, stride) = steps[step];
            let axis =
                super::coordinate_in(&spread, stride).iter().position(|&at| at > 0).unwrap_or(0);
            counts[axis] *= extent;
            steps[step].1 = weight;
            weight *= extent;
        }

        let mut inside = vec![modes.remove(0)];
        for (axis, (mode, count)) in modes.iter_mut().zip(counts).enumerate() {
            let repeats = size(mode)?;
            ensure!(
                repeats % count == 0,
                "the copy's tile takes {count} repeats along mode {axis}, but the fragment has {repeats}"
            );
            let (first, rest) = split(mode, count)?;
            inside.push(first);
            *mode = rest;
        }
        let values = Layout::flat(
            [(group, 1)].into_iter().chain(steps).map(|(extent, stride)| Dim::new(extent, stride)),
        );
        let (atom, atoms) = split(&values, self.atom.values)?;
        let by_atom = Layout::list([algebra::coalesce(&atom), algebra::coalesce(&atoms)]);
        modes.insert(0, algebra::composition(&Layout::list(inside), &by_atom)?);
        Ok(Layout::list(modes))
    }
}
