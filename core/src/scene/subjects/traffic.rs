//! Accesses to a tile in memory, one instruction at a time: its lanes on the tile, and the banks or sectors that they ask for.

use std::rc::Rc;

use super::Context;
use super::partition::{thread_in_focus, threads_at};
use super::{bank_strip, sector_strip};
use crate::algebra::Tensor;
use crate::analysis::{self, Access, BankReport, CoalescingReport, Phase, Traffic};
use crate::diagnostic::Result;
use crate::hardware::{Direction, LaneSet, Operand};
use crate::ops::{self, FromValue};
use crate::partition::{Owner, ThreadMap};
use crate::program::Origin;
use crate::scene::holders::{Coloring, Holders};
use crate::scene::palette::Ink;
use crate::scene::panel::{Paint, Panel, Shape};
use crate::scene::plane::Plane;
use crate::scene::registers::{self, Registers};
use crate::scene::sheet::{Sheet, Tone};
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{counted, joined};

/// The most accesses that are drawn side by side.
const SIDE_BY_SIDE: usize = 2;

pub(super) enum Report {
    Banks(Rc<BankReport>),
    Sectors(Rc<CoalescingReport>),
}

/// A tile in memory under one access.
pub(super) struct Tile {
    pub plane: Plane,
    pub grid: Holders,
    /// Its place among the report's accesses; `None` for a global tile that only keeps it company.
    access: Option<usize>,
}

struct Accesses {
    report: Report,
    tiles: Vec<Tile>,
    /// Where the values of the access that is shown lie in registers.
    held: Holders,
    /// The tile whose instruction is shown.
    current: usize,
    at: analysis::Spot,
    /// The phase that is shown; for global memory, all lanes as one.
    phase: Phase,
    by_bank: bool,
}

impl Report {
    fn traffic(&self) -> &Traffic {
        match self {
            Self::Banks(report) => &report.traffic,
            Self::Sectors(report) => &report.traffic,
        }
    }

    fn worst(&self, access: usize) -> analysis::Spot {
        match self {
            Self::Banks(report) => report.costs[access].worst,
            Self::Sectors(report) => report.fetches[access].worst,
        }
    }

    fn phases(&self, at: analysis::Spot) -> Result<Vec<Phase>> {
        match self {
            Self::Banks(report) => report.phases(at),
            Self::Sectors(report) => {
                Ok(vec![Phase { lanes: report.traffic.lanes(at)?, passes: 1, banks: Vec::new() }])
            }
        }
    }
}

/// `global` is the tile that a kernel fills this one from, with the access that reads it.
pub(super) fn accesses(
    sheet: &mut Sheet,
    context: Context,
    report: Report,
    global: Option<(Tensor, ThreadMap)>,
) -> Result<Box<dyn Subject>> {
    let (traffic, target) = (report.traffic(), context.target);
    if let Report::Banks(banks) = &report
        && traffic.accesses.is_empty()
    {
        (sheet.sentence, sheet.tone) = (banks.verdict.clone(), Tone::Good);
        return Ok(Box::new(super::Blank));
    }
    let (verdict, good, worst) = match &report {
        Report::Banks(banks) => (&banks.verdict, banks.total.ways <= 1, banks.total.worst),
        Report::Sectors(sectors) => {
            let good = sectors
                .fetches
                .iter()
                .all(|fetch| fetch.touched == fetch.needed && fetch.obstacle.is_none());
            (&sectors.verdict, good, sectors.worst)
        }
    };
    (sheet.sentence, sheet.tone) = (verdict.clone(), if good { Tone::Good } else { Tone::Bad });

    let names: Vec<_> =
        traffic.accesses.iter().map(|access| access.name.trim_start_matches("the ")).collect();
    let chosen = sheet.choice("access", "Access", &names, worst.access);
    let (access, mut at) =
        (&traffic.accesses[chosen], analysis::Spot { access: chosen, ..report.worst(chosen) });
    let word = if target.wave_size() == 64 { "Wave" } else { "Warp" };
    at.wave = sheet.number("warp", word, 0..=traffic.waves(access) - 1, at.wave);
    at.instruction =
        sheet.stepper("instruction", "Instruction", access.instructions(), at.instruction);
    let mut phases = report.phases(at)?;
    at.phase = sheet.stepper("phase", "Phase", phases.len() as i64, at.phase as i64) as usize;
    let phase = phases.swap_remove(at.phase);
    let by_bank = matches!(report, Report::Banks(_))
        && sheet.choice("by", "Colour", &["thread", "bank"], 0) == 1;

    let all = global.is_none() && names.len() <= SIDE_BY_SIDE;
    let shown = traffic.accesses.iter().enumerate().filter(|&(index, _)| all || index == chosen);
    let shown =
        shown.map(|(index, access)| (traffic.tensor.clone(), access.map.clone(), Some(index)));
    let mut tiles = Vec::new();
    for (tensor, map, access) in
        global.map(|(tensor, map)| (tensor, map, None)).into_iter().chain(shown)
    {
        let grid = Holders::new(map, target, Coloring::Warp);
        let mut plane = Plane::new(tensor, target)?;
        plane.fold = grid.fold.clone();
        if let (Report::Banks(banks), Some(access)) = (&report, access) {
            plane.banks = Some(banks.rules[access].banks);
        }
        let mut panel = grid.panel(access.map_or("global", |access| names[access]));
        let element = plane.tensor.element().map(|element| element.to_string()).unwrap_or_default();
        panel.caption = format!("{element} {}", plane.tensor.without_iter());
        if let Some(instruction) = grid.map.instruction.as_ref().filter(|_| access.is_some()) {
            panel.caption += &format!(" by {instruction}");
        }
        panel.wide = true;
        if by_bank {
            panel.run = [1, 1];
        }
        sheet.add(panel);
        tiles.push(Tile { plane, grid, access });
    }
    let current = tiles.iter().position(|tile| tile.access == Some(chosen)).unwrap_or(0);
    let strip = match &report {
        Report::Banks(banks) => bank_strip::panel(sheet, banks, chosen, &phase),
        Report::Sectors(_) => sector_strip::panel(target, &phase.lanes),
    };
    sheet.add(Panel { wide: true, ..strip });
    let held = context.origin.and_then(|origin| in_registers(origin, access));
    let held = Holders::new(held.unwrap_or_else(|| access.map.clone()), target, Coloring::Warp);
    sheet.add(registers::panel(&[&held]));
    if by_bank {
        let run = phase.banks.len() as i64 / 8;
        let entry = |eighth: i64| {
            (
                vec![Ink::member(eighth, 2, 7)],
                format!(
                    "{}{}–{}",
                    if eighth == 0 { "banks " } else { "" },
                    eighth * run,
                    eighth * run + run - 1
                ),
            )
        };
        sheet.legend.extend((0..8).map(entry));
    } else {
        tiles[current].grid.legend(sheet);
    }
    if let Some(&swizzle) = traffic.tensor.swizzles().last() {
        let note = super::swizzle::units(sheet, &traffic.tensor, swizzle);
        sheet.notes.push(note);
    }
    Ok(Box::new(Accesses { report, tiles, held, current, at, phase, by_bank }))
}

/// The accesses that a call such as `banks(tensor, load, store, operand)` names: at their end in
/// memory, or else at their other end.
pub(super) fn named(
    origin: &Origin,
    shape: &[i64],
    in_memory: bool,
) -> Option<Vec<(Direction, ThreadMap)>> {
    let operand = origin.operands.get(3).and_then(|value| Operand::from_value(value).ok()?);
    let (ways, mut all) = ([Direction::Load, Direction::Store], Vec::new());
    for (way, value) in origin.operands.iter().skip(1).take(2).enumerate() {
        let operand = operand.or((way == 1).then_some(Operand::C));
        all.extend(ops::accesses(value, ways[way ^ usize::from(!in_memory)], operand, shape).ok()?);
    }
    Some(all)
}

/// For ldmatrix and its kin, the lanes that get a value are not those that address it.
fn in_registers(origin: &Origin, access: &Access) -> Option<ThreadMap> {
    let shape = access.map.shape();
    let is_it = |(_, map): &(_, ThreadMap)| map.over(shape).is_ok_and(|map| map == access.map);
    let index = named(origin, shape, true)?.iter().position(is_it)?;
    named(origin, shape, false)?
        .get(index)?
        .1
        .over(shape)
        .ok()
        .filter(|map| map.registers.is_some())
}

impl Accesses {
    /// The registers are those of the access that is shown, whichever tile is pointed at.
    fn registers(&self, focus: Focus) -> Registers<'_> {
        let first = self.phase.lanes.first().map(|lane| Spot::Thread(lane.owner.thread));
        let thread = thread_in_focus(&vec![&self.held; self.tiles.len()], focus.or(first));
        Registers { grid: &self.held, panel: self.current, thread, cell: focus.cell() }
    }

    /// The instruction and phase in which a value moves.
    fn moment(&self, access: usize, owner: Owner) -> analysis::Spot {
        let at = self.report.traffic().spot_of(access, owner);
        let serves =
            |phase: &Phase| phase.lanes.iter().any(|lane| lane.owner.thread == owner.thread);
        let phase = self.report.phases(at).ok().and_then(|phases| phases.iter().position(serves));
        analysis::Spot { phase: phase.unwrap_or(0), ..at }
    }

    /// Of a cell's owners, one in the warp that is shown if there is one.
    fn owner(&self, panel: usize, cell: [i64; 2]) -> Option<Owner> {
        let (owners, wave) =
            (self.tiles[panel].grid.owners(cell), self.report.traffic().wave_size());
        owners.iter().find(|owner| owner.thread / wave == self.at.wave).or(owners.first()).copied()
    }

    /// Frames the elements that the phase moves.
    fn frames(&self) -> Vec<Shape> {
        let vector = self.report.traffic().accesses[self.at.access].vector;
        let threads: Vec<_> = self.phase.lanes.iter().map(|lane| lane.owner.thread).collect();
        let first = self.at.instruction * vector;
        self.tiles[self.current].grid.frames(&threads, first..first + vector, true)
    }
}

impl Subject for Accesses {
    fn painter(&self, panel: usize, selected: Option<Spot>) -> Painter<'_> {
        let Tile { plane, grid, .. } = &self.tiles[panel];
        let threads = match selected {
            Some(Spot::Cell(_, cell)) => grid.painter(grid.threads(cell)),
            Some(Spot::Thread(thread)) => grid.painter(vec![thread]),
            _ => grid.favouring(
                (0..grid.wave).map(|lane| self.at.wave * grid.wave + lane).collect(),
                false,
            ),
        };
        // A global tile has no banks of its own, so it shows which of its elements end up in one.
        let banked = if plane.banks.is_some() { plane } else { &self.tiles[self.current].plane };
        Box::new(move |cell| {
            let mut paint = threads(cell);
            if self.by_bank {
                paint = Paint::from(banked.bank_ink(cell)).faded(paint.faded);
            }
            match selected {
                Some(Spot::Bank(bank)) => paint.faded(banked.bank(cell) != Some(bank)),
                _ => paint,
            }
        })
    }

    fn label(&self, panel: usize, cell: [i64; 2], detail: usize) -> String {
        let Tile { plane, grid, .. } = &self.tiles[panel];
        plane
            .bank(cell)
            .filter(|_| self.by_bank)
            .map_or_else(|| grid.label(cell, detail), |bank| bank.to_string())
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let (cell, tile) = (focus.cell(), &self.tiles[self.current]);
        let lit = cell.map_or(threads_at(&[], focus.current()), |cell| tile.grid.threads(cell));
        match (panel.checked_sub(self.tiles.len()), &self.report) {
            (None, _) => {
                let frames = if panel == self.current { self.frames() } else { Vec::new() };
                frames.into_iter().chain(cell.map(|cell| Shape::ring(cell, true))).collect()
            }
            (Some(0), Report::Banks(report)) => {
                let bank =
                    if let Some(Spot::Bank(bank)) = focus.current() { Some(bank) } else { None };
                let (bank, ways) =
                    (bank.or_else(|| tile.plane.bank(cell?)), report.costs[self.at.access].ways);
                bank_strip::shapes(ways, &self.phase, (self.current, tile), bank, &lit)
            }
            (Some(0), Report::Sectors(report)) => sector_strip::shapes(
                report.traffic.target,
                &self.phase.lanes,
                (self.current, tile),
                &lit,
            ),
            _ => self.registers(focus).shapes(),
        }
    }

    fn caption(&self, panel: usize, focus: Focus) -> Option<String> {
        (panel == self.tiles.len() + 1).then(|| self.registers(focus).caption())
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let grid = &self.tiles[self.current].grid;
        match spot {
            Spot::Cell(panel, cell) => {
                let tile = &self.tiles[panel];
                if panel == self.current && self.held.map.layout() != tile.grid.map.layout() {
                    self.held.describe(cell, answer);
                    answer.say(
                        "addressed by",
                        joined(
                            tile.grid.threads(cell).iter().map(|thread| format!("T{thread}")),
                            ", ",
                        ),
                    );
                } else {
                    tile.grid.describe(cell, answer);
                }
                tile.plane.describe(cell, answer);
                if let Some((access, owner)) = tile.access.zip(self.owner(panel, cell)) {
                    answer.say(
                        "instruction",
                        self.report.traffic().spot_of(access, owner).instruction,
                    );
                }
            }
            Spot::Thread(thread) if grid.describe_thread(thread, answer) => {
                answer.say("moves", grid.share(thread))
            }
            Spot::Bank(bank) => {
                let Some(words) =
                    usize::try_from(bank).ok().and_then(|bank| self.phase.banks.get(bank))
                else {
                    return;
                };
                answer.say_bank(bank);
                answer.say("in this phase", counted(words.len() as i64, "word"));
                let lanes = LaneSet(words.iter().fold(0, |all, word| all | word.lanes.0));
                if !words.is_empty() {
                    answer.say("for lanes", lanes);
                }
            }
            _ => {}
        }
    }

    fn follow(&self, spot: Spot) -> Vec<(&'static str, i64)> {
        let vector = self.report.traffic().accesses[self.at.access].vector;
        let (access, owner) = match spot {
            Spot::Cell(panel, cell) => {
                let panel = if self.tiles[panel].access.is_some() { panel } else { self.current };
                (self.tiles[panel].access, self.owner(panel, cell))
            }
            Spot::Thread(thread) => {
                (Some(self.at.access), Some(Owner { thread, value: self.at.instruction * vector }))
            }
            _ => (None, None),
        };
        let Some(at) = access.zip(owner).map(|(access, owner)| self.moment(access, owner)) else {
            return Vec::new();
        };
        vec![
            ("access", at.access as i64),
            ("warp", at.wave),
            ("instruction", at.instruction),
            ("phase", at.phase as i64),
        ]
    }

    fn find_offset(&self, offset: i64) -> Option<Spot> {
        Some(Spot::Cell(self.current, *self.tiles[self.current].plane.cells_with(offset).first()?))
    }
}
