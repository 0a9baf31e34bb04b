//! A thread map on a grid: who holds each cell.

use super::fold::Fold;
use super::geometry::Rect;
use super::palette::Ink;
use super::panel::{Paint, Panel, Shape};
use super::sheet::Sheet;
use super::subject::{Answer, Painter};
use super::words::{by, counted, digits, joined};
use crate::diagnostic::budget;
use crate::hardware::{Target, Transfer};
use crate::partition::{Owner, ThreadMap};

/// The steps that listing one cell's owners may take.
const EFFORT: u64 = 100_000;
/// The most cells of one thread that are framed under the pointer.
const MAX_RINGS: usize = 1024;
/// The most neighbours of one thread, along a side, that share a label.
const MAX_RUN: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coloring {
    /// Hue by warp, shade by lane.
    Warp,
    Thread,
    Value,
}

impl Coloring {
    pub fn choose(sheet: &mut Sheet, target: Target) -> Self {
        let warp = format!("{} and lane", target.wave_word());
        [Self::Warp, Self::Thread, Self::Value]
            [sheet.choice("colour", "Colour", &[&warp, "thread", "value"], 0)]
    }
}

pub(super) struct Holders {
    pub map: ThreadMap,
    pub fold: Fold,
    pub wave: i64,
    wave_word: &'static str,
    coloring: Coloring,
    /// Where all elements have equally many owners, how far each is from the first.
    copies: Option<Vec<i64>>,
}

impl Holders {
    pub fn new(map: ThreadMap, target: Target, coloring: Coloring) -> Self {
        let (fold, wave) = (Fold::flat(map.shape()), map.wave_size(target));
        let mut holders =
            Self { map, fold, wave, wave_word: target.wave_word(), coloring, copies: None };
        holders.wave_word = if wave == 64 { "wave" } else { holders.wave_word };
        let first = holders.owners([0, 0]);
        holders.copies =
            holders.map.even_copies().map(|_| first.iter().map(|owner| owner.thread).collect());
        holders
    }

    pub fn transposed(self) -> Self {
        Self { fold: self.fold.transposed(), ..self }
    }

    /// Whether every thread sees every element, as with an operand in shared memory.
    pub fn is_common(&self) -> bool {
        self.map.threads() > 1
            && self.map.even_copies() == Some(self.map.threads())
            && self.map.registers.is_none()
    }

    pub fn panel(&self, name: impl Into<String>) -> Panel {
        let (thread, value) = (digits(self.map.threads() - 1), digits(self.map.values() - 1));
        let tall = thread.max(value) + 1;
        let mut panel = self.fold.panel(name).caption(by(self.map.shape()));
        let shared = self.copies.as_ref().is_none_or(|copies| copies.len() > 1);
        let fullest = if shared { tall.max(2 * thread + 3) } else { tall };
        panel = panel.label(thread, 1).label(thread + 1, 1).label(fullest, 2);
        panel.run_labels = 2;
        if self.coloring != Coloring::Value && self.copies.is_some() {
            let thread = |cell| self.first_owner(cell).map(|owner| owner.thread);
            let same = |d: usize, at: i64| {
                let tile = self.map.tile().get(1 - d).filter(|_| self.map.shape().len() == 2);
                let within = tile.is_none_or(|&tile| at < tile.max(8));
                within
                    && at < panel.axes[d].extent
                    && thread([[0, at], [at, 0]][d]) == thread([0, 0])
            };
            panel.run = [0, 1].map(|d| (1..MAX_RUN).find(|&at| !same(d, at)).unwrap_or(MAX_RUN));
        }
        if let Some(last) =
            self.fold.cell(&self.map.tile().iter().map(|extent| extent - 1).collect::<Vec<_>>())
            && self.map.shape().len() > 1
        {
            (0..2).for_each(|d| panel.axes[d].divide(last[1 - d] + 1, 2));
        }
        panel
    }

    /// Explains the colours, once for all panels that share them.
    pub fn legend(&self, sheet: &mut Sheet) {
        let (threads, word) = (self.map.threads(), self.wave_word);
        let waves = (threads - 1) / self.wave + 1;
        if self.coloring == Coloring::Warp {
            for wave in 0..waves.min(4) {
                let (first, last) = (wave * self.wave, threads.min((wave + 1) * self.wave) - 1);
                let inks = (0..4).map(|step| {
                    self.ink(Owner { thread: first + (last - first) * step / 3, value: 0 })
                });
                let text = match self.first_copy(first).map(|thread| thread / self.wave) {
                    Some(original) if original != wave => format!("repeats {word} {original}"),
                    _ => format!("T{first}–{last}"),
                };
                sheet.legend.push((inks.collect(), format!("{word} {wave}: {text}")));
            }
            if waves > 4 {
                let inks = (4..waves.min(8)).map(Ink::category).collect();
                sheet.legend.push((inks, format!("{} more", waves - 4)));
            }
        }
    }

    /// Among even copies, the first of the threads that hold the same elements as this one.
    fn first_copy(&self, thread: i64) -> Option<i64> {
        self.copies.as_ref()?;
        Some(self.first_owner(self.cell(Owner { thread, value: 0 })?)?.thread)
    }

    pub fn ink(&self, Owner { thread, value }: Owner) -> Ink {
        let threads = self.map.threads();
        match self.coloring {
            // A lone warp has every hue to itself.
            Coloring::Warp if threads <= self.wave => Ink::ramp(thread, -threads / 8, threads),
            Coloring::Warp => Ink::member(thread / self.wave, thread % self.wave, self.wave),
            Coloring::Thread => Ink::category(thread),
            Coloring::Value => Ink::category(value),
        }
    }

    pub fn first_owner(&self, cell: [i64; 2]) -> Option<Owner> {
        self.map.first_owner(&self.fold.coordinate(cell)?)
    }

    pub fn owners(&self, cell: [i64; 2]) -> Vec<Owner> {
        let all =
            self.fold.coordinate(cell).map(|at| budget::with(EFFORT, || self.map.owners(&at)));
        all.and_then(Result::ok).unwrap_or_else(|| self.first_owner(cell).into_iter().collect())
    }

    /// The distinct threads that hold a cell.
    pub fn threads(&self, cell: [i64; 2]) -> Vec<i64> {
        let mut threads: Vec<_> = self.owners(cell).iter().map(|owner| owner.thread).collect();
        threads.dedup();
        threads
    }

    pub fn cell(&self, owner: Owner) -> Option<[i64; 2]> {
        self.fold.cell(&self.map.coordinate(owner)?)
    }

    /// Paints each cell as its first owner. With any threads `lit`, their cells stand out and the rest fade.
    pub fn painter(&self, lit: Vec<i64>) -> Painter<'_> {
        let fade = !lit.is_empty();
        self.favouring(lit, fade)
    }

    /// Paints each cell as its owner among `lit`, if it has one there.
    pub fn favouring(&self, lit: Vec<i64>, fade: bool) -> Painter<'_> {
        let firsts: Vec<_> = lit.iter().map(|&thread| self.first_copy(thread)).collect();
        let common = self.is_common();
        Box::new(move |cell| {
            let Some(first) = self.first_owner(cell) else {
                return if self.fold.coordinate(cell).is_some() {
                    Ink::Empty.into()
                } else {
                    Ink::Paper.into()
                };
            };
            let (shown, second) = match &self.copies {
                _ if common => return Ink::category(6).into(),
                Some(copies) if copies.len() == 1 => {
                    (lit.contains(&first.thread).then_some(first.thread), None)
                }
                Some(copies) => {
                    let shown = firsts
                        .iter()
                        .position(|&thread| thread == Some(first.thread))
                        .map(|at| lit[at]);
                    (shown, copies.get(1).map(|step| first.thread + step))
                }
                None => {
                    let owners = self.owners(cell);
                    let shown =
                        owners.iter().map(|owner| owner.thread).find(|thread| lit.contains(thread));
                    (shown, owners.get(1).map(|owner| owner.thread))
                }
            };
            let thread = shown.unwrap_or(first.thread);
            let corner = second.map(|second| {
                match if second == thread { first.thread } else { second } / self.wave {
                    _ if !self.map.replicates => Ink::Bad,
                    wave if wave == thread / self.wave => Ink::Muted,
                    wave => Ink::strong(wave),
                }
            });
            Paint {
                ink: self.ink(Owner { thread, ..first }),
                faded: fade && shown.is_none(),
                corner,
                thread: Some(thread),
            }
        })
    }

    pub fn label(&self, cell: [i64; 2], detail: usize) -> String {
        let Some(Owner { thread, value }) = self.first_owner(cell) else {
            return if self.fold.coordinate(cell).is_some() { "–" } else { "" }.into();
        };
        match detail {
            _ if self.is_common() => {
                if detail == 0 && self.map.threads() < 100 { "*" } else { "all" }.into()
            }
            0 => thread.to_string(),
            1 => format!("T{thread}"),

            _ => match self.threads(cell)[..] {
                [_, second] => format!("T{thread} T{second}\nV{value}"),
                [_, _, ref more @ ..] => format!("T{thread} +{}\nV{value}", more.len() + 1),
                _ => format!("T{thread}\nV{value}"),
            },
        }
    }

    /// Frames what some threads hold among `values`, with one frame for each block of neighbours.
    pub fn frames(&self, threads: &[i64], values: std::ops::Range<i64>, heavy: bool) -> Vec<Shape> {
        let owners = threads
            .iter()
            .flat_map(|&thread| values.clone().map(move |value| Owner { thread, value }));
        let cells = owners.take(MAX_RINGS).filter_map(|owner| self.cell(owner));
        let mut areas: Vec<Rect> = Vec::new();
        for [row, column] in cells {
            let mut area = Rect::cells(row, column, 1, 1);
            while let Some(both) = areas.last().and_then(|last| last.joined(&area)) {
                area = both;
                areas.pop();
            }
            areas.push(area);
        }
        areas.into_iter().map(|area| Shape::Outline { area, ink: Ink::Text, heavy }).collect()
    }

    /// Names every owner of a cell.
    pub fn describe(&self, cell: [i64; 2], answer: &mut Answer) {
        let owners = self.owners(cell);
        answer.threads = self.threads(cell);
        let Some(first) = owners.first() else { return answer.say("held by", "nobody") };
        if self.is_common() {
            return answer.say(
                "held by",
                format!("all {} threads, outside their registers", self.map.threads()),
            );
        }
        // A lane of ldmatrix gives a row's address, and other lanes get its elements.
        let addresses =
            self.map.registers.is_none() && matches!(self.map.transfer, Transfer::Matrices { .. });
        if addresses {
            answer.say("addressed by", runs(&answer.threads, "T"));
        } else if owners.iter().all(|owner| owner.value == first.value) {
            answer.say("held by", runs(&answer.threads, "T"));
            answer.say("value", format!("V{}", first.value));
        } else {
            let pairs = owners.iter().map(|owner| format!("T{} V{}", owner.thread, owner.value));
            answer.say("held by", joined(pairs, ", "));
        }
        self.describe_lanes(answer);
        self.map.register(first.value).inspect(|register| answer.say("register", register));
    }

    /// Names a thread's warp and lane, and says whether there is such a thread.
    pub fn describe_thread(&self, thread: i64, answer: &mut Answer) -> bool {
        let exists = (0..self.map.threads()).contains(&thread);
        if exists {
            answer.threads = vec![thread];
            answer.say("", format!("T{thread}"));
            self.describe_lanes(answer);
        }
        exists
    }

    /// How much a thread holds, and where that starts.
    pub fn share(&self, thread: i64) -> String {
        match self.map.coordinate(Owner { thread, value: 0 }) {
            Some(first) => format!(
                "{} from {}",
                counted(self.map.values(), "value"),
                super::words::place(&first)
            ),
            None => "nothing".into(),
        }
    }

    fn describe_lanes(&self, answer: &mut Answer) {
        let distinct = |part: fn(i64, i64) -> i64| {
            let mut parts: Vec<_> =
                answer.threads.iter().map(|&thread| part(thread, self.wave)).collect();
            parts.sort_unstable();
            parts.dedup();
            runs(&parts, "")
        };
        let (waves, lanes) =
            (distinct(|thread, wave| thread / wave), distinct(|thread, wave| thread % wave));
        if self.map.threads() > self.wave {
            answer.say(self.wave_word, waves);
        }
        answer.say("lane", lanes);
    }
}

/// Ascending numbers, with three or more in a row as a range.
fn runs(numbers: &[i64], prefix: &str) -> String {
    let run = |run: &[i64]| match run {
        [first, _, .., last] => format!("{prefix}{first}–{last}"),
        _ => joined(run.iter().map(|number| format!("{prefix}{number}")), ", "),
    };
    joined(numbers.chunk_by(|a, b| a + 1 == *b).map(run), ", ")
}
