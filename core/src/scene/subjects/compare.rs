//! A pinned statement beside the current one: whether they are the same function, and where not.

use super::Context;
use super::tilings::{copy_of, mma_of, sole_map};
use crate::algebra::{Tensor, coalesce};
use crate::diagnostic::{Result, bail};
use crate::hardware::{Operand, Side};
use crate::ops::{FromValue, Value};
use crate::partition::ThreadMap;
use crate::scene::fold::Fold;
use crate::scene::holders::{Coloring, Holders};
use crate::scene::palette::Ink;
use crate::scene::panel::{Paint, Shape};
use crate::scene::plane::Plane;
use crate::scene::sheet::{Sheet, Tone};
use crate::scene::stand_in::StandIns;
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{by, joined, place};

/// The most elements that are compared one by one, for offsets and for owners.
const MAX_OFFSETS: i64 = 1 << 18;
const MAX_OWNERS: i64 = 1 << 14;

enum Pair {
    Offsets(Box<[Plane; 2]>),
    Owners(Box<[Holders; 2]>),
}

struct Comparison {
    pair: Pair,
    names: [String; 2],
    same: bool,
}

/// `other` is what the value is compared with: two swizzles are shown over the longer period.
fn tensor_of(value: &Value, other: &Value) -> Option<Tensor> {
    match value {
        &Value::Swizzle(swizzle) => {
            let other = if let Value::Swizzle(other) = *other { other } else { swizzle };
            let wider = std::cmp::max_by_key(swizzle, other, |one| (one.period(), one.bits));
            Some(Tensor::swizzled(swizzle, super::swizzle::over_its_period(wider).layout))
        }
        Value::Banks(report) => Some(report.traffic.tensor.clone()),
        Value::Linear(linear) if linear.thread_bases().is_empty() => linear.to_cute(),
        Value::Layout(_) | Value::Tensor(_) => Tensor::from_value(value).ok()?,
        _ => None,
    }
}

/// The thread maps that must all agree for two tilings to be the same, each with its name.
fn aspects(values: [&Value; 2]) -> Result<Vec<(&'static str, [ThreadMap; 2])>> {
    if let [Some(a), Some(b)] = values.map(copy_of) {
        let copies = [a?, b?];
        let end = |side| Ok([copies[0].thread_map(side)?, copies[1].thread_map(side)?]);
        return [("the source", Side::Src), ("the destination", Side::Dst)]
            .into_iter()
            .map(|(name, side)| end(side).map(|maps| (name, maps)))
            .collect();
    }
    let names: &[_] =
        if values.iter().any(|value| mma_of(value).is_some()) { &["A", "B", "C"] } else { &[""] };
    let aspect = |(&name, operand)| match values.map(|value| sole_map(value, operand)) {
        [Some(a), Some(b)] => Ok((name, [a?, b?])),
        _ => bail!("{} cannot be compared with {}", values[0].noun(), values[1].noun()),
    };
    names.iter().zip(Operand::ALL).map(aspect).collect()
}

pub(super) fn compare(
    sheet: &mut Sheet,
    context: Context,
    names: [String; 2],
    values: [&Value; 2],
) -> Result<Box<dyn Subject>> {
    let of = |pair| Comparison { pair, names: names.clone(), same: false };
    let mut comparison;
    if let [Some(a), Some(b)] = [0, 1].map(|side| tensor_of(values[side], values[1 - side])) {
        let mut stand_ins = StandIns::default();
        stand_ins.cover(sheet, &[&a, &b]);
        let plane = |tensor| Plane::new(stand_ins.bind(tensor)?, context.target);
        comparison = of(Pair::Offsets(Box::new([plane(&a)?, plane(&b)?])));
        (sheet.sentence, sheet.tone) = comparison.verdict();
        if a != b && !(a.is_static() && b.is_static()) {
            sheet.sentence.insert_str(0, "With these stand-ins, ");
        }
    } else {
        let (labels, maps): (Vec<_>, Vec<_>) = aspects(values)?.into_iter().unzip();
        let holders = |map| Holders::new(map, context.target, Coloring::Warp);
        let mut all: Vec<_> =
            maps.into_iter().map(|maps| of(Pair::Owners(Box::new(maps.map(holders))))).collect();
        let mut verdicts: Vec<_> = all.iter().map(Comparison::verdict).collect();
        let doubtful = [Tone::Bad, Tone::Plain]
            .iter()
            .find_map(|tone| verdicts.iter().position(|found| found.1 == *tone));
        let shown = sheet.choice("operand", "Show", &labels, doubtful.unwrap_or(0));
        (comparison, (sheet.sentence, sheet.tone)) =
            (all.swap_remove(shown), verdicts.swap_remove(shown));
        if let [others @ .., last] = labels.as_slice()
            && !others.is_empty()
        {
            let scope = match doubtful {
                Some(_) => labels[shown].into(),
                None => format!("{} and {last}", joined(others, ", ")),
            };
            sheet.sentence.insert_str(0, &format!("In {scope}, "));
        }
    }
    let apart = usize::from(comparison.fold(0).sizes() != comparison.fold(1).sizes());
    for (side, name) in comparison.names.iter().enumerate() {
        let panel = match &comparison.pair {
            Pair::Offsets(planes) => planes[side].panel(name),
            Pair::Owners(grids) => grids[side].panel(name),
        };
        sheet.add(panel.group(side * apart));
    }
    comparison.same = sheet.tone != Tone::Bad;
    Ok(Box::new(comparison))
}

impl Comparison {
    fn fold(&self, side: usize) -> &Fold {
        match &self.pair {
            Pair::Offsets(planes) => &planes[side].fold,
            Pair::Owners(grids) => &grids[side].fold,
        }
    }

    /// Elements are matched by coordinate where the ranks agree and the sizes do not, and else by index.
    fn twin(&self, side: usize, cell: [i64; 2]) -> Option<[i64; 2]> {
        let (from, to) = (self.fold(side), self.fold(1 - side));
        if from.sizes().len() == to.sizes().len() && from.size() != to.size() {
            return to.cell(&from.coordinate(cell)?);
        }
        to.cell_at(from.index(cell)?)
    }

    fn text(&self, side: usize, cell: [i64; 2]) -> String {
        match &self.pair {
            Pair::Offsets(planes) => planes[side].label(cell),
            Pair::Owners(grids) => {
                let owners = grids[side].owners(cell);
                joined(
                    owners
                        .iter()
                        .take(4)
                        .map(|owner| format!("T{} V{}", owner.thread, owner.value)),
                    ", ",
                )
            }
        }
    }

    fn differs(&self, side: usize, cell: [i64; 2]) -> bool {
        let Some(twin) = self.twin(side, cell) else { return true };
        match &self.pair {
            Pair::Offsets(planes) => {
                match (planes[side].offset_in(cell), planes[1 - side].offset_in(twin)) {
                    (None, None) => self.text(side, cell) != self.text(1 - side, twin),
                    (this, that) => this != that,
                }
            }
            Pair::Owners(grids) => match (grids[0].map.even_copies(), grids[1].map.even_copies()) {
                (Some(1), Some(1)) => {
                    grids[side].first_owner(cell) != grids[1 - side].first_owner(twin)
                }
                _ => grids[side].owners(cell) != grids[1 - side].owners(twin),
            },
        }
    }

    /// Whether both coalesce to one layout under the same stages, which proves them equal at any size.
    fn equal_by_structure(&self) -> bool {
        let Pair::Offsets(planes) = &self.pair else { return false };
        let [a, b] = &**planes;
        let [first, second] = [a, b].map(|plane| coalesce(&plane.tensor.layout));
        let wrapping =
            |plane: &Plane| (plane.tensor.stages.clone(), plane.tensor.swizzles(), plane.text(0));
        first == second && wrapping(a) == wrapping(b)
    }

    fn verdict(&self) -> (String, Tone) {
        let ([a, b], [first, second]) = (&self.names, [self.fold(0), self.fold(1)]);
        let (size, shapes) =
            (first.size(), format!("{} and {}", by(first.sizes()), by(second.sizes())));
        if size != second.size() {
            return (format!("{a} and {b} differ in size: they are {shapes}"), Tone::Bad);
        }
        let cheap = matches!(&self.pair, Pair::Offsets(planes) if planes.iter().all(|plane| plane.offset(0).is_some()));
        let (proved, checked) =
            (self.equal_by_structure(), size.min(if cheap { MAX_OFFSETS } else { MAX_OWNERS }));
        // Past what is enumerated, the powers of two meet every stride of the usual layouts.
        let far = (0..63)
            .map(|bit| 1 << bit)
            .chain([size - 1])
            .filter(|index| (checked..size).contains(index));
        let cells =
            (0..checked).chain(far).filter(|_| !proved).filter_map(|index| first.cell_at(index));
        let mut different = cells.filter(|&cell| self.differs(0, cell));
        match different.next() {
            Some(cell) => {
                let at = place(&first.coordinate(cell).unwrap_or_default());
                let (this, that) = (
                    self.text(0, cell),
                    self.twin(0, cell).map(|twin| self.text(1, twin)).unwrap_or_default(),
                );
                let count = if checked == size {
                    format!(" in {} of {size} cells", different.count() + 1)
                } else {
                    String::new()
                };
                (
                    format!(
                        "{a} and {b} differ{count}: at {at}, {a} has {this} and {b} has {that}"
                    ),
                    Tone::Bad,
                )
            }
            None if !proved && checked < size => (
                format!(
                    "{a} and {b} agree on the first {checked} of {size} elements; the rest were not compared"
                ),
                Tone::Plain,
            ),
            None if first.sizes() != second.sizes() => (
                format!("{a} and {b} are the same function of the index, in the shapes {shapes}"),
                Tone::Good,
            ),
            None => (format!("{a} and {b} are the same function"), Tone::Good),
        }
    }
}

impl Subject for Comparison {
    fn painter(&self, side: usize, _: Option<Spot>) -> Painter<'_> {
        let plain: Painter = match &self.pair {
            Pair::Offsets(planes) => Box::new(move |cell| planes[side].ink(cell).into()),
            Pair::Owners(grids) => grids[side].painter(Vec::new()),
        };
        Box::new(move |cell| match plain(cell) {
            paint if self.same || paint.ink == Ink::Paper => paint,
            paint if self.differs(side, cell) => Paint { corner: Some(Ink::Bad), ..paint },
            paint => Paint { corner: None, ..paint }.faded(true),
        })
    }

    fn label(&self, side: usize, cell: [i64; 2], detail: usize) -> String {
        match &self.pair {
            Pair::Offsets(planes) => planes[side].label(cell),
            Pair::Owners(grids) => grids[side].label(cell, detail),
        }
    }

    fn shapes(&self, side: usize, focus: Focus) -> Vec<Shape> {
        let Some(Spot::Cell(other, cell)) = focus.current().filter(|spot| !spot.is_in(side)) else {
            return Vec::new();
        };
        self.twin(other, cell).map(|twin| Shape::ring(twin, true)).into_iter().collect()
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let Spot::Cell(side, cell) = spot else { return };
        answer.say(&self.names[side], self.text(side, cell));
        let other = self.twin(side, cell).map(|twin| self.text(1 - side, twin));
        answer.say(&self.names[1 - side], other.unwrap_or("no such element".into()));
        answer.say("", if self.differs(side, cell) { "different" } else { "the same" });
    }
}
