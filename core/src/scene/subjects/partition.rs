//! Who holds each element of a tile: a tiled copy, a thread/value layout, or a partition of a tensor.

use super::Context;
use crate::algebra::Tensor;
use crate::analysis::coverage;
use crate::diagnostic::Result;
use crate::partition::{Owner, ThreadMap};
use crate::scene::holders::{Coloring, Holders};
use crate::scene::palette::Ink;
use crate::scene::panel::{Paint, Shape};
use crate::scene::plane::Plane;
use crate::scene::registers::{self, Registers};
use crate::scene::sheet::{Sheet, Tone};
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{by, counted, place};

/// One tile under one or more thread maps, such as both ends of a copy.
pub(super) struct Partition {
    grids: Vec<Holders>,
    /// What is selected until the user selects something.
    pub preset: Option<Spot>,
}

impl Partition {
    pub fn new(sheet: &mut Sheet, context: Context, maps: Vec<(&str, ThreadMap)>) -> Self {
        let coloring = Coloring::choose(sheet, context.target);
        let mut grids = Vec::new();
        for (name, map) in maps {
            let grid = Holders::new(map, context.target, coloring);
            sheet.add(grid.panel(name));
            grids.push(grid);
        }
        let last = &grids[grids.len() - 1];
        sheet.add(registers::panel(&[last]));
        last.legend(sheet);
        summarize(sheet, &last.map);
        Self { grids, preset: None }
    }
}

/// Says how a map divides its shape, and whether it covers that exactly.
fn summarize(sheet: &mut Sheet, map: &ThreadMap) {
    let (threads, values) =
        (counted(map.active_threads(), "thread"), counted(map.values(), "value"));
    sheet.sentence = format!("{threads} with {values} each over {}", by(map.shape()));
    if map.tile() != map.shape() {
        sheet.sentence += &format!(", in {} tiles of {}", by(map.repeats()), by(map.tile()));
    }
    match coverage(map) {
        Ok(coverage) if coverage.is_exact() => sheet.notes.push(coverage.verdict + "."),
        Ok(coverage) => {
            let division = std::mem::replace(&mut sheet.sentence, coverage.verdict);
            sheet.notes.push(division + ".");
            sheet.tone = Tone::Bad;
        }
        Err(_) => {
            sheet.notes.push("This tile is too large to check here; coverage(..) checks it.".into())
        }
    }
}

/// The threads that a spot stands for, in grids that are the first panels.
pub(super) fn threads_at(grids: &[&Holders], spot: Option<Spot>) -> Vec<i64> {
    match spot {
        Some(Spot::Cell(panel, cell)) => {
            grids.get(panel).map(|grid| grid.threads(cell)).unwrap_or_default()
        }
        Some(Spot::Thread(thread)) => vec![thread],
        _ => Vec::new(),
    }
}

/// The thread whose registers are shown: one that holds the cell in focus, and if possible a selected one.
pub(super) fn thread_in_focus(grids: &[&Holders], focus: Focus) -> i64 {
    let (selected, current) =
        (threads_at(grids, focus.selected), threads_at(grids, focus.current()));
    current
        .iter()
        .find(|thread| selected.contains(thread))
        .or(current.first())
        .copied()
        .unwrap_or(0)
}

impl Partition {
    fn grids(&self) -> Vec<&Holders> {
        self.grids.iter().collect()
    }

    /// The registers are those of the last grid, so a cell of another stands for the same cell there.
    fn registers(&self, focus: Focus) -> Registers<'_> {
        let (panel, focus) = (self.grids.len() - 1, focus.or(self.preset));
        let thread = thread_in_focus(&vec![&self.grids[panel]; panel + 1], focus);
        Registers { grid: &self.grids[panel], panel, thread, cell: focus.cell() }
    }
}

impl Subject for Partition {
    fn painter(&self, panel: usize, selected: Option<Spot>) -> Painter<'_> {
        self.grids[panel].painter(threads_at(&self.grids(), selected.or(self.preset)))
    }

    fn label(&self, panel: usize, cell: [i64; 2], detail: usize) -> String {
        self.grids[panel].label(cell, detail)
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let Some(grid) = self.grids.get(panel) else { return self.registers(focus).shapes() };
        let threads = threads_at(&self.grids(), focus.hovered);
        let mut shapes = grid.frames(&threads[..threads.len().min(1)], 0..grid.map.values(), false);
        shapes.extend(focus.or(self.preset).cell().map(|cell| Shape::ring(cell, true)));
        shapes
    }

    fn caption(&self, panel: usize, focus: Focus) -> Option<String> {
        (panel == self.grids.len()).then(|| self.registers(focus).caption())
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let last = &self.grids[self.grids.len() - 1];
        match spot {
            Spot::Cell(panel, cell) => {
                self.grids[panel].describe(cell, answer);
                if let Some(other) =
                    self.grids.get(1 - panel.min(1)).and_then(|grid| grid.first_owner(cell))
                {
                    answer.say(
                        ["goes to", "comes from"][panel.min(1)],
                        format!("T{} V{}", other.thread, other.value),
                    );
                }
            }
            Spot::Thread(thread) if last.describe_thread(thread, answer) => {
                answer.say("holds", last.share(thread))
            }
            _ => {}
        }
    }
}

/// A tensor divided among threads, beside one thread's share.
struct Share {
    grid: Holders,
    whole: Plane,
    share: Plane,
    thread: i64,
    /// Whether the thread is a run-time value, so that all threads matter.
    dynamic: bool,
}

/// `tensors` are the whole, which `map` covers, and the share of `thread`.
pub(super) fn share(
    sheet: &mut Sheet,
    context: Context,
    map: ThreadMap,
    [whole, share]: [Tensor; 2],
    thread: i64,
    dynamic: bool,
) -> Result<Box<dyn Subject>> {
    summarize(sheet, &map);
    if dynamic {
        let note = format!(
            "The thread is dynamic, so all threads are shown; the frames are T{thread}'s share."
        );
        sheet.notes.push(note);
    } else if sheet.tone == Tone::Plain {
        sheet.sentence = format!("T{thread}'s share among {}", sheet.sentence);
    }
    let grid = Holders::new(map, context.target, Coloring::choose(sheet, context.target));
    let (mut whole, share) =
        (Plane::new(whole, context.target)?, Plane::new(share, context.target)?);
    whole.fold = grid.fold.clone();
    sheet.add(grid.panel("tensor").caption(whole.tensor.without_iter().to_string()));
    sheet.add(share.panel(context.name).group(1));
    grid.legend(sheet);
    Ok(Box::new(Share { grid, whole, share, thread, dynamic }))
}

impl Share {
    fn owner(&self, cell: [i64; 2]) -> Option<Owner> {
        Some(Owner { thread: self.thread, value: self.share.fold.index(cell)? })
    }

    /// The cell of the other panel that is the same element.
    fn twin(&self, panel: usize, cell: [i64; 2]) -> Option<[i64; 2]> {
        if panel == 1 {
            return self.grid.cell(self.owner(cell)?);
        }
        self.share
            .fold
            .cell_at(self.grid.owners(cell).iter().find(|owner| owner.thread == self.thread)?.value)
    }
}

impl Subject for Share {
    fn painter(&self, panel: usize, selected: Option<Spot>) -> Painter<'_> {
        if panel == 0 {
            let lit = threads_at(&[&self.grid], selected);
            return self.grid.painter(if lit.is_empty() && !self.dynamic {
                vec![self.thread]
            } else {
                lit
            });
        }
        Box::new(|cell| match self.owner(cell) {
            Some(owner) if self.grid.cell(owner).is_some() => self.grid.ink(owner).into(),
            Some(_) => Paint { corner: Some(Ink::Bad), ..Ink::Empty.into() },
            None => Ink::Paper.into(),
        })
    }

    fn label(&self, panel: usize, cell: [i64; 2], detail: usize) -> String {
        if panel == 0 { self.grid.label(cell, detail) } else { self.share.label(cell) }
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let mut shapes = if panel == 0 {
            self.grid.frames(&[self.thread], 0..self.grid.map.values(), false)
        } else {
            Vec::new()
        };
        if let Some(Spot::Cell(other, cell)) = focus.current().filter(|spot| !spot.is_in(panel)) {
            shapes.extend(self.twin(other, cell).map(|twin| Shape::ring(twin, true)));
        }
        shapes
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        match spot {
            Spot::Cell(0, cell) => {
                self.grid.describe(cell, answer);
                self.whole.describe(cell, answer);
            }
            Spot::Cell(_, cell) => {
                let Some(owner) = self.owner(cell) else { return };
                let at = self.grid.map.coordinate(owner).map(|at| place(&at)).unwrap_or_default();
                answer.say(
                    if self.grid.cell(owner).is_some() {
                        "in the tensor"
                    } else {
                        "out of bounds at"
                    },
                    at,
                );
                answer.threads = vec![owner.thread];
                answer.say("value", format!("T{} V{}", owner.thread, owner.value));
                self.share.describe(cell, answer);
            }
            Spot::Thread(thread) if self.grid.describe_thread(thread, answer) => {
                answer.say("holds", self.grid.share(thread));
            }
            _ => {}
        }
    }

    fn find_offset(&self, offset: i64) -> Option<Spot> {
        Some(Spot::Cell(0, *self.whole.cells_with(offset).first()?))
    }
}
