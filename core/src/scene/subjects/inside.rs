//! A slice or tile beside the tensor that it was cut from.

use super::Context;
use crate::algebra::{Dim, IndexMap, Iter, Layout, Tensor};
use crate::diagnostic::Result;
use crate::scene::geometry::Rect;
use crate::scene::palette::Ink;
use crate::scene::panel::{Paint, Shape};
use crate::scene::plane::Plane;
use crate::scene::preimage::Preimage;
use crate::scene::sheet::Sheet;
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{by, counted, place};

struct Inside {
    /// The whole, then the part.
    planes: [Plane; 2],
    /// Both layouts as numbers, before any swizzle, with where each starts.
    lines: [Line; 2],
}

struct Line {
    at: IndexMap,
    preimage: Preimage,
    start: i64,
}

impl Line {
    /// A coordinate becomes one number, in which each axis has `RADIX` values.
    fn new(tensor: &Tensor) -> Result<Self> {
        const RADIX: i64 = 1 << 20;
        let weight = |axis: usize| RADIX.pow(axis.min(2) as u32);
        let layout: Layout = tensor.layout.try_map(|dim| {
            let scale = dim.axis.path().next().map_or(1, weight);
            Ok(Dim::new(dim.extent.clone(), dim.stride.times(&scale.into())?))
        })?;
        let start = match (tensor.stages.first(), &tensor.iter) {
            (Some(stage), _) => stage.offset.static_leaves()?,
            (None, Iter::Coord(base)) => base.static_leaves()?,
            (None, Iter::Pointer(pointer)) => vec![pointer.offset.require_static("the offset")?],
            (None, Iter::Bare) => Vec::new(),
        };
        let start = start
            .iter()
            .enumerate()
            .fold(0_i64, |sum, (axis, at)| sum.wrapping_add(at.wrapping_mul(weight(axis))));
        Ok(Self { at: layout.compile()?, preimage: Preimage::new(&layout), start })
    }
}

pub(super) fn inside(
    sheet: &mut Sheet,
    context: Context,
    part: Tensor,
    whole: Tensor,
) -> Result<Box<dyn Subject>> {
    let lines = [Line::new(&whole)?, Line::new(&part)?];
    let planes = [Plane::new(whole, context.target)?, Plane::new(part, context.target)?];
    let [whole, part] = &planes;
    sheet.sentence = format!(
        "{} of the {} tensor, starting at {}{}",
        counted(part.fold.size(), "element"),
        by(whole.fold.sizes()),
        if part.offset(0).is_some() { "offset " } else { "" },
        part.text(0)
    );
    sheet.add(whole.panel("whole"));
    sheet.add(part.panel(context.name).group(1));
    Ok(Box::new(Inside { planes, lines }))
}

impl Inside {
    /// The cell of the other panel that is the same element.
    fn twin(&self, panel: usize, cell: [i64; 2]) -> Option<[i64; 2]> {
        let (from, to) = (&self.lines[panel], &self.lines[1 - panel]);
        let offset = from
            .at
            .at(self.planes[panel].fold.index(cell)?)
            .wrapping_add(from.start)
            .wrapping_sub(to.start);
        self.planes[1 - panel].fold.cell_at(to.preimage.first(offset)?)
    }
}

impl Subject for Inside {
    fn painter(&self, panel: usize, _: Option<Spot>) -> Painter<'_> {
        Box::new(move |cell| match if panel == 1 { Some(cell) } else { self.twin(0, cell) } {
            Some(cell) => self.planes[1].ink(cell).into(),
            None => Paint::from(Ink::Rule).faded(true),
        })
    }

    fn label(&self, panel: usize, cell: [i64; 2], _: usize) -> String {
        self.planes[panel].label(cell)
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let mut shapes = Vec::new();
        // A frame from the first element to the last finds a small part in a large tensor.
        let corner = |index: i64| self.twin(1, self.planes[1].fold.cell_at(index)?);
        if let (0, Some(a), Some(b)) = (panel, corner(0), corner(self.planes[1].fold.size() - 1)) {
            let [(top, rows), (left, columns)] =
                [0, 1].map(|d| (a[d].min(b[d]), (a[d] - b[d]).abs() + 1));
            shapes.push(Shape::outline(Rect::cells(top, left, rows, columns), Ink::Accent));
        }
        if let Some(Spot::Cell(other, cell)) = focus.current().filter(|spot| !spot.is_in(panel)) {
            shapes.extend(self.twin(other, cell).map(|twin| Shape::ring(twin, true)));
        }
        shapes
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let Spot::Cell(panel, cell) = spot else { return };
        let twin =
            self.twin(panel, cell).and_then(|twin| self.planes[1 - panel].fold.coordinate(twin));
        let there = twin.map_or("no".into(), |twin| place(&twin));
        answer.say(["in the part", "in the whole"][panel], there);
        self.planes[panel].describe(cell, answer);
    }

    fn find_offset(&self, offset: i64) -> Option<Spot> {
        Some(Spot::Cell(0, *self.planes[0].cells_with(offset).first()?))
    }
}
