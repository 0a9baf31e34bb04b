//! A tiled MMA as A, B and C: who holds what, why a thread's share has its shape, and the order of the atoms.

use super::Context;
use super::partition::{thread_in_focus, threads_at};
use crate::algebra::{IntTuple, Layout};
use crate::diagnostic::Result;
use crate::hardware::Operand;
use crate::partition::{Owner, TiledMma, coordinate_in};
use crate::scene::geometry::Rect;
use crate::scene::holders::{Coloring, Holders};
use crate::scene::palette::Ink;
use crate::scene::panel::{Paint, Shape};
use crate::scene::preimage::Preimage;
use crate::scene::registers::{self, Registers};
use crate::scene::sheet::{Arrangement, Sheet};
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{by, counted, joined};

const AXES: [&str; 3] = ["M", "N", "K"];
/// The largest M, N or K that the tile can be repeated over.
const LARGEST: i64 = 1 << 16;

pub(super) struct Product {
    mma: TiledMma,
    /// A, B and C.
    grids: Vec<Holders>,
    /// How often each atom is repeated along M, N and K.
    repeats: [i64; 3],
    /// From a thread to its index in `mma.vmnk`.
    places: Preimage,
    /// While it plays: along M, N and K, the atom's place and its repeat, where the step fixes them.
    step: Option<[Option<[i64; 2]>; 3]>,
    /// What is selected until the user selects something.
    pub preset: Option<Spot>,
}

impl Product {
    /// `alone` draws an atom as the instruction that it is, with nothing to repeat or play.
    pub fn new(sheet: &mut Sheet, context: Context, mma: &TiledMma, alone: bool) -> Result<Self> {
        let coloring = Coloring::choose(sheet, context.target);
        let (atom, mut over) = (&mma.atom, mma.shape);
        let fixed = alone || atom.blocks > 1;
        for (axis, name) in AXES.into_iter().enumerate().filter(|_| !fixed) {
            over[axis] = sheet.multiple(name, name, mma.shape[axis], LARGEST);
        }
        let mut grids = Vec::new();
        for operand in Operand::ALL {
            let [down, across] = operand.axes();
            let map = mma.thread_map(operand)?.over(&[over[down], over[across] * atom.blocks])?;
            let grid = Holders::new(map, context.target, coloring);
            let (grid, [down, across]) = if operand == Operand::B {
                (grid.transposed(), [across, down])
            } else {
                (grid, [down, across])
            };
            let mut panel = grid.panel(operand.to_string());
            panel.caption = format!("{} {}", by(grid.map.shape()), atom.element(operand));
            panel.links = [across, down].map(|axis| [1, 0, 2][axis]);
            for (d, axis) in [across, down].into_iter().enumerate() {
                panel.axes[d].title = AXES[axis].into();
                panel.axes[d].breaks.iter_mut().for_each(|line| line.1 = 3);
                panel.axes[d].divide(atom.shape[axis], 2);
            }
            sheet.add(panel);
            grids.push(grid);
        }
        sheet.add(registers::panel(&grids.iter().collect::<Vec<_>>()));
        sheet.arrangement = if atom.blocks > 1 { Arrangement::Flow } else { Arrangement::Product };
        grids[2].legend(sheet);

        let (name, threads) =
            (&atom.instruction.mnemonic, counted(grids[2].map.active_threads(), "thread"));
        sheet.sentence = match atom.blocks {
            2.. => format!(
                "{name}: {} independent {} products side by side, on {threads}",
                atom.blocks,
                by(&atom.shape)
            ),
            _ if alone => format!("{name}: one {} product on {threads}", by(&atom.shape)),
            _ => format!(
                "{} atoms of {} make a {} tile on {threads}",
                by(&mma.counts),
                by(&atom.shape),
                by(&mma.shape)
            ),
        };
        let repeats = [0, 1, 2].map(|axis| over[axis] / (atom.shape[axis] * mma.counts[axis]));
        let places = Preimage::new(&mma.vmnk);
        let mut product =
            Self { mma: mma.clone(), grids, repeats, places, step: None, preset: None };
        if !fixed {
            match sheet.choice(
                "show",
                "Show",
                &["owners", "shapes explained", "atom by atom", "k-step by k-step"],
                0,
            ) {
                0 => {}
                1 => {
                    for operand in Operand::ALL {
                        let shape = IntTuple::of(operand.axes().map(|axis| over[axis]));
                        sheet.notes.push(explain(mma, operand, &Layout::compact(&shape)?)?);
                    }
                }
                mode => product.play(sheet, mode == 2),
            }
        }
        Ok(product)
    }

    /// Steps through the atoms of all warps, then their repeats in M and N, then K.
    fn play(&mut self, sheet: &mut Sheet, by_atom: bool) {
        let (counts, repeats) = (self.mma.counts, self.repeats);
        let k_steps = counts[2] * repeats[2];
        if !by_atom {
            let k = sheet.stepper("k-step", "k-step", k_steps, 0);
            self.step = Some([None, None, Some([k % counts[2], k / counts[2]])]);
            let depth = self.mma.atom.shape[2];
            return sheet.notes.push(format!("Each k-step takes {depth} columns of A and {depth} rows of B, and adds to all of C."));
        }
        let order = [counts[0], counts[1], counts[2], repeats[0], repeats[1], repeats[2]];
        let at = coordinate_in(&order, sheet.stepper("atom", "Atom", order.iter().product(), 0));
        self.step = Some([0, 1, 2].map(|axis| Some([at[axis], at[axis + 3]])));
        let first = self.first_thread([at[0], at[1], at[2]]);
        self.preset = Some(Spot::Thread(first));
        let repeat =
            |axis: usize| format!("{} of {} in {}", at[axis + 3] + 1, repeats[axis], AXES[axis]);
        let (place, repeat) = (joined(&at[..3], ","), joined((0..3).map(repeat), ", "));
        sheet
            .notes
            .push(format!("The atom at ({place}), from T{first} on, does its repeat {repeat}."));
    }

    /// The place along M, N and K of a thread's atom.
    fn place(&self, thread: i64) -> Option<[i64; 3]> {
        let [m, n, k] = self.mma.counts;
        let lanes = self.mma.atom.lanes.static_size().ok()?;
        let at = coordinate_in(&[m, n, k], self.places.first(thread)? / lanes);
        Some([at[0], at[1], at[2]])
    }

    /// Whether the step that is playing uses a value.
    fn is_playing(&self, step: [Option<[i64; 2]>; 3], panel: usize, owner: Owner) -> bool {
        let [down, across] = Operand::ALL[panel].axes();
        let repeat = owner.value / self.grids[panel].map.atom_values;
        let place = self.place(owner.thread).unwrap_or_default();
        let at = [(down, repeat % self.repeats[down]), (across, repeat / self.repeats[down])];
        at.into_iter()
            .all(|(axis, repeat)| step[axis].is_none_or(|step| step == [place[axis], repeat]))
    }

    fn grids(&self) -> Vec<&Holders> {
        self.grids.iter().collect()
    }

    /// Those of the operand in focus, or else of C.
    fn registers(&self, focus: Focus) -> Registers<'_> {
        let focus = focus.or(self.preset);
        let panel = (0..2)
            .find(|&panel| focus.current().is_some_and(|spot| spot.is_in(panel)))
            .unwrap_or(2);
        Registers {
            grid: &self.grids[panel],
            panel,
            thread: thread_in_focus(&self.grids(), focus),
            cell: focus.cell(),
        }
    }

    /// The first thread of the atom at a place along M, N and K.
    fn first_thread(&self, [m, n, k]: [i64; 3]) -> i64 {
        let thread = self.mma.vmnk.crd2idx(&IntTuple::of([0, m, n, k]));
        thread.ok().and_then(|thread| thread.int().ok()?.as_static()).unwrap_or(0)
    }
}

/// Names each mode of a thread's share of `layout`, and says where its size comes from.
pub(super) fn explain(mma: &TiledMma, operand: Operand, layout: &Layout) -> Result<String> {
    let share = mma.share_layout(operand, layout)?;
    let (sizes, whole) = (crate::partition::extents(&share)?, crate::partition::extents(layout)?);
    let tile = mma.atom.tile(operand);
    let lanes = (tile[0] * tile[1] / sizes[0]).max(1);
    let mut parts = vec![format!(
        "{} in one atom ({} ÷ {})",
        counted(sizes[0], "value"),
        by(&tile),
        counted(lanes, "lane")
    )];
    for (mode, axis) in operand.axes().into_iter().enumerate() {
        let (count, side) = (mma.counts[axis], mma.atom.shape[axis]);
        let repeats = counted(sizes[mode + 1], "repeat");
        parts.push(format!(
            "{repeats} in {} ({} ÷ {} of {side})",
            AXES[axis],
            whole[mode],
            counted(count, "atom")
        ));
    }
    parts.extend(
        whole
            .iter()
            .enumerate()
            .skip(2)
            .map(|(mode, size)| format!("{size} from the tensor's mode {mode}")),
    );
    Ok(format!("A thread's {operand} is {}: {}.", share.shape(), parts.join(", ")))
}

impl Subject for Product {
    fn painter(&self, panel: usize, selected: Option<Spot>) -> Painter<'_> {
        let grid = &self.grids[panel];
        let Some(step) = self.step else {
            return grid.painter(threads_at(&self.grids(), selected.or(self.preset)));
        };
        let plain = grid.painter(Vec::new());
        // The threads of the atom that is playing hold the same elements as the first owners.
        let along =
            |axis: usize| step[axis].filter(|_| axis == [1, 0, 2][panel]).map_or(0, |step| step[0]);
        let shift = self.first_thread([0, 1, 2].map(along));
        Box::new(move |cell| {
            match grid.first_owner(cell).filter(|&owner| self.is_playing(step, panel, owner)) {
                Some(owner) if step[0].is_some() => {
                    let thread = owner.thread + shift;
                    Paint { thread: Some(thread), ..grid.ink(Owner { thread, ..owner }).into() }
                }
                playing => plain(cell).faded(playing.is_none()),
            }
        })
    }

    fn label(&self, panel: usize, cell: [i64; 2], detail: usize) -> String {
        self.grids[panel].label(cell, detail)
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let Some(grid) = self.grids.get(panel) else { return self.registers(focus).shapes() };
        let Some(Spot::Cell(from, cell)) = focus.current() else { return Vec::new() };
        if from == panel {
            return Vec::new();
        }
        // The cell fixes two of M, N and K. This operand has one of them, and runs along the third.
        let (Some(at), axes) = (self.grids[from].fold.coordinate(cell), Operand::ALL[from].axes())
        else {
            return Vec::new();
        };
        let (blocks, shape) = (self.mma.atom.blocks, grid.map.shape());
        let width = self.grids[from].map.shape()[1] / blocks;
        let (block, at) = (at[1] / width, [at[0], at[1] % width]);
        let ends = [0, 1].map(|end| {
            let along = |mode: usize| {
                let extent = if mode == 1 { shape[1] / blocks } else { shape[0] };
                let known = axes.iter().position(|&axis| axis == Operand::ALL[panel].axes()[mode]);
                known.map_or(end * (extent - 1), |known| at[known]) + mode as i64 * block * extent
            };
            grid.fold.cell(&[along(0), along(1)])
        });
        let [Some([top, left]), Some([bottom, right])] = ends else { return Vec::new() };
        let area = Rect::cells(top, left, bottom - top + 1, right - left + 1);
        vec![Shape::Outline { area, ink: Ink::Text, heavy: true }]
    }

    fn caption(&self, panel: usize, focus: Focus) -> Option<String> {
        let registers = Some(self.registers(focus)).filter(|_| panel == 3)?;
        Some(format!("for {}, {}", Operand::ALL[registers.panel], registers.caption()))
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        match spot {
            Spot::Cell(panel, cell) => {
                self.grids[panel].describe(cell, answer);
                if self.mma.atom.blocks > 1 {
                    let width = self.grids[panel].map.shape()[1] / self.mma.atom.blocks;
                    answer.say("block", answer.coordinate[1] / width);
                }
            }
            Spot::Thread(thread) if self.grids[2].describe_thread(thread, answer) => {
                if let Some(place) = self.place(thread).filter(|_| self.mma.counts != [1; 3]) {
                    answer.say("atom", format!("({})", joined(place, ",")));
                }
                for (grid, operand) in self.grids.iter().zip(Operand::ALL) {
                    answer.say(&operand.to_string(), grid.share(thread));
                }
            }
            _ => {}
        }
    }
}
