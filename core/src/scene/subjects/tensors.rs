//! Chooses the picture of a layout or tensor, by the op that made it.

use std::rc::Rc;

use super::partition::{Partition, share};
use super::traffic::{Report, accesses, named};
use super::{Context, derivation, inside, layout, mma, swizzle, tilings};
use crate::algebra::{Int, Tensor, right_inverse};
use crate::analysis::banks;
use crate::diagnostic::Result;
use crate::hardware::Operand;
use crate::ops::{self, FromValue, Value};
use crate::partition::{ThreadMap, extents};
use crate::program::Origin;
use crate::scene::sheet::Sheet;
use crate::scene::stand_in::StandIns;
use crate::scene::subject::Subject;

pub(super) fn choose(
    sheet: &mut Sheet,
    context: Context,
    tensor: &Tensor,
) -> Result<Box<dyn Subject>> {
    let origin = context.origin;
    if let Some(origin) = origin {
        if let Some(subject) = derivation::derivation(sheet, context, origin, tensor)? {
            return Ok(subject);
        }
        if let Some((map, whole, thread)) = partitioned(origin).transpose()? {
            return partition(sheet, context, origin, map, [&whole, tensor], &thread);
        }
        if let Some(report) = cured(context, tensor, origin) {
            return accesses(sheet, context, report, None);
        }
    }
    let tensor = StandIns::fill(sheet, tensor)?;
    let size = tensor.layout.static_size()?;
    let whole = tensor.parent.as_deref().filter(|whole| {
        whole.element() == tensor.element() && whole.stages.len() == tensor.stages.len()
    });
    if let Some(whole) =
        whole.filter(|whole| whole.layout.static_size().is_ok_and(|whole| whole > size))
        && sheet.choice("alone", "Show", &["in the whole", "alone"], 0) == 0
    {
        return inside::inside(sheet, context, tensor.clone(), whole.clone());
    }
    if tensor.is_plain() && tensor.layout.rank() == 2 && !tensor.layout.has_basis() {
        let is_tv = origin.is_some_and(|origin| origin.op.contains("tv"));
        if sheet.choice("tv", "Read as", &["offsets", "(thread, value)"], usize::from(is_tv)) == 1 {
            let cells = tensor.layout.cosize()?.require_static("the cosize")?.max(1);
            let rows = sheet.number(
                "rows",
                "Tile rows",
                1..=cells,
                tile_rows(origin).unwrap_or(1 << cells.ilog2().div_ceil(2)),
            );
            let map = ThreadMap::new(&tensor.layout, &[rows, (cells - 1) / rows + 1])?;
            return Ok(Box::new(Partition::new(sheet, context, vec![("tile", map)])));
        }
    }
    self::whole(sheet, context, tensor)
}

/// A static tensor on its own.
pub(super) fn whole(
    sheet: &mut Sheet,
    context: Context,
    tensor: Tensor,
) -> Result<Box<dyn Subject>> {
    match tensor.swizzles().last() {
        Some(&last) if !tensor.layout.has_basis() => {
            swizzle::swizzled(sheet, context, tensor, last)
        }
        _ => layout::offsets(sheet, context, tensor),
    }
}

/// The rows of the tile that a member such as `tv_layout_B_tiled` maps into.
fn tile_rows(origin: Option<&Origin>) -> Option<i64> {
    let origin = origin?;
    let operand = origin.op.split('_').find_map(Operand::from_name).unwrap_or(Operand::C);
    Some(tilings::sole_map(origin.operands.first()?, operand)?.ok()?.tile()[0])
}

/// The thread map, the tensor and the thread of any op that gives a thread its share.
fn partitioned(origin: &Origin) -> Option<Result<(ThreadMap, Tensor, Int)>> {
    let (
        "local_partition",
        [tensor, Value::Layout(threads), Value::Tuple(thread)]
        | [tensor, Value::Layout(threads), Value::Tuple(thread), Value::None],
    ) = (origin.op.as_str(), &origin.operands[..])
    else {
        return ops::partitioned(&origin.op, &origin.operands);
    };
    let (places, tile) = (right_inverse(threads).ok()?, extents(threads).ok()?);
    let map = ThreadMap::new(&crate::algebra::Layout::list([places]), &tile)
        .ok()
        .filter(|map| map.even_copies() == Some(1))?;
    Some(Ok((map, Tensor::from_value(tensor).ok()??, thread.int().ok()?.clone())))
}

fn partition(
    sheet: &mut Sheet,
    context: Context,
    origin: &Origin,
    map: ThreadMap,
    tensors: [&Tensor; 2],
    thread: &Int,
) -> Result<Box<dyn Subject>> {
    let mut stand_ins = StandIns::default();
    stand_ins.add(sheet, thread, 0..=map.threads() - 1, 0);
    stand_ins.cover(sheet, &tensors);
    let (whole, part) = (stand_ins.bind(tensors[0])?, stand_ins.bind(tensors[1])?);
    let operand = origin.operands.iter().find_map(|value| Operand::from_value(value).ok()?);
    let operand = operand.or_else(|| Operand::from_name(origin.op.strip_prefix("partition_")?));
    if let (Some(operand), Some(tiled)) =
        (operand, origin.operands.iter().find_map(tilings::mma_of))
    {
        sheet.notes.push(mma::explain(&tiled?, operand, &whole.layout)?);
    }
    let (map, number) = (map.over(&extents(&whole.layout)?)?, stand_ins.int(thread).unwrap_or(0));
    share(sheet, context, map, [whole, part], number, thread.as_static().is_none())
}

/// The banks of the tensor that `find_swizzle` gave, under the accesses that it was asked to serve.
fn cured(context: Context, tensor: &Tensor, origin: &Origin) -> Option<Report> {
    let origin = Some(origin).filter(|origin| origin.op == "find_swizzle")?;
    let requests = named(origin, &extents(&tensor.layout).ok()?, true)?;
    Some(Report::Banks(Rc::new(banks(tensor, &requests, context.target).ok()?)))
}
