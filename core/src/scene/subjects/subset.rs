//! A subset, and the tiles that it was cut from, as nested highlights on their root space.

use crate::algebra::{Stretch, Subset};
use crate::diagnostic::{Result, ensure};
use crate::scene::fold::Fold;
use crate::scene::geometry::Rect;
use crate::scene::palette::Ink;
use crate::scene::panel::Shape;
use crate::scene::sheet::{Sheet, Tone};
use crate::scene::stand_in::StandIns;
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{by, joined, place};

const LARGEST: i64 = 1 << 30;
/// Stand-ins for the sizes along a chain start here and halve at each level.
const ROOT_SIZE: i64 = 64;

/// The offset, size and stride in each dimension.
struct Level(Vec<[i64; 3]>);

struct Nested {
    fold: Fold,
    /// Outermost first.
    levels: Vec<Level>,
}

impl Level {
    /// Its own index of a coordinate of the root, if it holds that.
    fn index(&self, coordinate: &[i64]) -> Option<Vec<i64>> {
        let index = |(&[offset, size, stride], at): (&[i64; 3], &i64)| {
            let steps = (at - offset).checked_div(stride).unwrap_or(0);
            ((0..size).contains(&steps) && offset + steps * stride == *at).then_some(steps)
        };
        self.0.iter().zip(coordinate).map(index).collect()
    }

    fn field(&self, field: usize) -> Vec<i64> {
        self.0.iter().map(|dim| dim[field]).collect()
    }

    fn last(&self) -> Vec<i64> {
        self.0
            .iter()
            .map(|&[offset, size, stride]| offset.saturating_add((size - 1).saturating_mul(stride)))
            .collect()
    }

    fn title(&self) -> String {
        let strided = self.field(2).iter().any(|&stride| stride != 1);
        let steps =
            if strided { format!(" in steps of {}", place(&self.field(2))) } else { String::new() };
        format!("{} at {}{steps}", by(&self.field(1)), place(&self.field(0)))
    }
}

pub(super) fn subset(sheet: &mut Sheet, subset: &Subset) -> Result<Box<dyn Subject>> {
    ensure!(!subset.root.is_empty(), "a space of no dimensions has one point and no picture");
    let chain = || subset.enclosing.iter().chain([&subset.dims]);
    let mut stand_ins = StandIns::default();
    for (depth, dims) in chain().enumerate() {
        for Stretch { offset, size, stride } in dims {
            let is_root = subset.root.contains(size);
            stand_ins.add(
                sheet,
                size,
                1..=LARGEST,
                if is_root { ROOT_SIZE } else { (ROOT_SIZE >> (depth + 2)).max(1) },
            );
            stand_ins.add(sheet, stride, 0..=LARGEST, 1);
            stand_ins.add(sheet, offset, 0..=LARGEST, 0);
        }
    }
    let level = |stand_ins: &StandIns, dims: &Vec<Stretch>| {
        let dim = |dim: &Stretch| {
            [&dim.offset, &dim.size, &dim.stride].map(|int| stand_ins.int(int).unwrap_or(0))
        };
        Level(dims.iter().map(dim).collect())
    };
    let levels: Vec<_> = chain().map(|dims| level(&stand_ins, dims)).collect();
    let mut root = Vec::new();
    for (size, last) in subset.root.iter().zip(levels[0].last()) {
        stand_ins.add(sheet, size, 1..=LARGEST, ROOT_SIZE.max(last.saturating_add(1)));
        root.push(stand_ins.int(size).unwrap_or(0));
    }
    ensure!(!root.contains(&0), "the space {} is empty", by(&root));
    let cells = root.iter().try_fold(1i64, |cells, &size| cells.checked_mul(size));
    ensure!(cells.is_some(), "the space {} has more cells than fit in 64 bits", by(&root));

    let own = &levels[levels.len() - 1];
    let what =
        if subset.is_point { format!("The point {}", place(&own.field(0))) } else { own.title() };
    sheet.sentence = format!("{what} of the {} space", by(&root));
    if levels.iter().any(|level| level.last().iter().zip(&root).any(|(last, size)| last >= size)) {
        sheet.sentence += "; with these stand-ins it runs out of bounds";
        sheet.tone = Tone::Bad;
    }
    let swatch =
        |(depth, level): (usize, &Level)| (vec![Ink::category(depth as i64)], level.title());
    sheet.legend = levels.iter().enumerate().map(swatch).collect();
    let fold = Fold::flat(&root);
    sheet.add(fold.panel("space").label(2 * root.len() + 1, 1));
    Ok(Box::new(Nested { fold, levels }))
}

impl Subject for Nested {
    fn painter(&self, _: usize, _: Option<Spot>) -> Painter<'_> {
        Box::new(|cell| {
            let at = self.fold.coordinate(cell);
            let depth =
                at.and_then(|at| self.levels.iter().rposition(|level| level.index(&at).is_some()));
            depth.map_or(Ink::Empty, |depth| Ink::category(depth as i64)).into()
        })
    }

    fn label(&self, _: usize, cell: [i64; 2], _: usize) -> String {
        let own = self.fold.coordinate(cell).and_then(|at| self.levels.last()?.index(&at));
        own.map(|index| joined(index, ",")).unwrap_or_default()
    }

    /// A frame from each level's first cell to its last finds it at any zoom.
    fn shapes(&self, _: usize, _: Focus) -> Vec<Shape> {
        let frame = |(depth, level): (usize, &Level)| {
            let (first, last) = (self.fold.cell(&level.field(0))?, self.fold.cell(&level.last())?);
            let area =
                Rect::cells(first[0], first[1], last[0] - first[0] + 1, last[1] - first[1] + 1);
            let heavy = depth + 1 == self.levels.len();
            (!level.field(1).contains(&0)).then_some(Shape::Outline {
                area,
                ink: Ink::strong(depth as i64),
                heavy,
            })
        };
        self.levels.iter().enumerate().filter_map(frame).collect()
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let Spot::Cell(_, cell) = spot else { return };
        let Some(at) = self.fold.coordinate(cell) else { return };
        for level in &self.levels {
            let index = level.index(&at).map_or("no".into(), |index| place(&index));
            answer.say(&format!("in the {}", by(&level.field(1))), index);
        }
    }
}
