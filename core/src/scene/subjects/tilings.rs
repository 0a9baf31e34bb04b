//! Chooses the picture of an atom, a tiled copy or MMA, a Triton layout or a kernel.

use std::rc::Rc;

use super::mma::Product;
use super::partition::Partition;
use super::traffic::{Report, accesses};
use super::{Context, tensors};
use crate::algebra::{self, Int, IntTuple, LinearLayout, Tensor, Tile};
use crate::diagnostic::{Result, error};
use crate::hardware::{CopyAtom, Operand, Side};
use crate::kernel::Plan;
use crate::ops::{self, Value};
use crate::partition::{ThreadMap, TiledCopy, TiledMma, extents};
use crate::scene::sheet::Sheet;
use crate::scene::subject::{Spot, Subject};
use crate::scene::words::{joined, place};

/// The MMA that a value is or holds.
pub(super) fn mma_of(value: &Value) -> Option<Result<TiledMma>> {
    match value {
        Value::MmaOp(op) => Some(TiledMma::single(op.0.clone())),
        Value::MmaAtom(atom) => Some(TiledMma::single((**atom).clone())),
        Value::TiledMma(mma) => Some(Ok((*mma).as_ref().clone())),
        Value::ThrMma(slice) => Some(Ok(TiledMma::clone(&slice.tiling))),
        _ => None,
    }
}

/// The tiled copy that a value is or holds.
pub(super) fn copy_of(value: &Value) -> Option<Result<TiledCopy>> {
    match value {
        Value::CopyAtom(atom) => Some(alone(atom)),
        Value::TiledCopy(copy) => Some(Ok(TiledCopy::clone(copy))),
        Value::ThrCopy(slice) => Some(Ok(TiledCopy::clone(&slice.tiling))),
        _ => None,
    }
}

/// The one thread map that best stands for a value: for an MMA, that of `operand`.
pub(super) fn sole_map(value: &Value, operand: Operand) -> Option<Result<ThreadMap>> {
    match value {
        Value::Coverage(coverage) => Some(Ok(coverage.map.clone())),
        Value::Layout(_) => None,
        // A list may hold a tile and a layout for other reasons.
        Value::List(_) => ops::thread_map(value, Some(operand), None, None).ok()?.map(Ok),
        _ => ops::thread_map(value, Some(operand), None, None).transpose(),
    }
}

fn thread(thread: &Int) -> Option<Spot> {
    thread.as_static().map(Spot::Thread)
}

/// `None` for a value that is none of these.
pub(super) fn choose(
    sheet: &mut Sheet,
    context: Context,
    value: &Value,
) -> Result<Option<Box<dyn Subject>>> {
    if let Some(mma) = mma_of(value) {
        let mut product = Product::new(
            sheet,
            context,
            &mma?,
            matches!(value, Value::MmaOp(_) | Value::MmaAtom(_)),
        )?;
        if let Value::ThrMma(slice) = value {
            product.preset = thread(&slice.thread);
        }
        return Ok(Some(Box::new(product)));
    }
    Ok(Some(match value {
        Value::CopyOp(op) => {
            let widths = [4, 8, 16, 32, 64]
                .into_iter()
                .filter_map(|bits| CopyAtom::new((**op).clone(), bits).ok());
            let mut atoms: Vec<_> = widths.collect();
            let names: Vec<_> = atoms.iter().map(|atom| atom.value_bits.to_string()).collect();
            let usual = atoms
                .iter()
                .position(|atom| atom.value_bits >= 16)
                .ok_or_else(|| error!("it needs an element type"))?;
            let chosen = sheet.choice(
                "bits",
                "Element bits",
                &names.iter().map(String::as_str).collect::<Vec<_>>(),
                usual,
            );
            Box::new(copy(sheet, context, &alone(&atoms.swap_remove(chosen))?)?)
        }
        Value::CopyAtom(atom) => Box::new(copy(sheet, context, &alone(atom)?)?),
        Value::TiledCopy(tiled) => Box::new(copy(sheet, context, tiled)?),
        Value::ThrCopy(slice) => {
            let mut partition = copy(sheet, context, &slice.tiling)?;
            partition.preset = thread(&slice.thread);
            Box::new(partition)
        }
        Value::Owners(found) => {
            let name = found.operand.map_or("tile".into(), |operand| operand.to_string());
            let mut partition = Partition::new(sheet, context, vec![(&name, found.map.clone())]);
            partition.preset = sheet.panels[0]
                .fold
                .as_ref()
                .and_then(|fold| fold.cell(&found.coordinate))
                .map(|cell| Spot::Cell(0, cell));
            sheet.sentence = format!("{name}{} is held by {found}", place(&found.coordinate));
            Box::new(partition)
        }
        Value::Linear(linear) => triton(sheet, context, value, linear)?,
        Value::Kernel(plan) => kernel(sheet, context, plan)?,
        _ => {
            let Some(map) = sole_map(value, Operand::C) else { return Ok(None) };
            Box::new(Partition::new(sheet, context, vec![("tile", map?)]))
        }
    }))
}

/// Both ends, where they differ.
fn ends(source: ThreadMap, destination: ThreadMap) -> Vec<(&'static str, ThreadMap)> {
    match source.layout() == destination.layout() {
        true => vec![("tile", destination)],
        false => vec![("source", source), ("destination", destination)],
    }
}

fn copy(sheet: &mut Sheet, context: Context, copy: &TiledCopy) -> Result<Partition> {
    let maps = ends(copy.thread_map(Side::Src)?, copy.thread_map(Side::Dst)?);
    let partition = Partition::new(sheet, context, maps);
    sheet.sentence = format!("{}: {}", copy.atom.op.instruction.mnemonic, sheet.sentence);
    Ok(partition)
}

/// An atom over the values that it moves, with a row for what each source thread gives.
fn alone(atom: &CopyAtom) -> Result<TiledCopy> {
    let reference = atom.tv(atom.op.reference);
    let (size, run) =
        (reference.cosize()?.require_static("its size")?, extents(atom.tv(Side::Src))?[1]);
    let run = if size % run == 0 { run } else { size };
    let count = size / run;
    let rows = crate::layout!(run, count; count, 1);
    let tv = algebra::composition(&rows, reference)?;
    TiledCopy::with_shape(atom.clone(), tv, &[count, run])
}

fn triton(
    sheet: &mut Sheet,
    context: Context,
    value: &Value,
    linear: &LinearLayout,
) -> Result<Box<dyn Subject>> {
    let cute = linear.to_cute();
    let subject: Box<dyn Subject> = match (sole_map(value, Operand::C), &cute) {
        (Some(map), _) => Box::new(Partition::new(sheet, context, vec![("tensor", map?)])),
        (None, Some(tensor)) => {
            let memory = linear
                .element
                .map(|element| algebra::Pointer::new(element, algebra::Space::Shared));
            tensors::whole(
                sheet,
                context,
                tensor.with_iter(memory.map_or(algebra::Iter::Bare, algebra::Iter::Pointer)),
            )?
        }
        // With no CuTe form, each offset is drawn as a thread that holds one element.
        (None, None) => {
            let map = ThreadMap::linear(&linear.shape, linear.bases()[0].1, &[], 32)?;
            let partition = Partition::new(sheet, context, vec![("tensor", map)]);
            sheet.sentence = "No CuTe layout is this function, so each element's offset is drawn as its T number".into();
            Box::new(partition)
        }
    };
    let bases = linear.bases().into_iter().filter(|(_, bases)| !bases.is_empty());
    let bases = bases.map(|(name, bases)| {
        format!("{name} {}", joined(bases.iter().map(|basis| place(basis)), " "))
    });
    sheet.notes.push(format!("Bases: {}.", joined(bases, "; ")));
    sheet.notes.push(cute.map_or("No CuTe layout is this function.".into(), |cute| {
        format!("As a CuTe layout: {cute}.")
    }));
    Ok(subject)
}

/// One block of a kernel: its MMA or its copies, or one of its tiles in shared memory.
fn kernel(sheet: &mut Sheet, context: Context, plan: &Plan) -> Result<Box<dyn Subject>> {
    let tiles = plan.shared_tiles()?;
    let first = if matches!(plan, Plan::Gemm(_)) { "MMA" } else { "threads" };
    let parts: Vec<_> =
        [first].into_iter().chain(tiles.iter().map(|tile| tile.name.as_str())).collect();
    let usual = usize::from(matches!(plan, Plan::Copy(_)) && !tiles.is_empty());
    if let Some(index) = sheet.choice("part", "Part", &parts, usual).checked_sub(1) {
        let (tile, global) = (&tiles[index], &plan.arrays()[index].tensor);
        let corner = Tile::from_shape(&IntTuple::of(extents(&tile.tensor.layout)?))?;
        let corner: Option<Tensor> = algebra::composition(&global.layout, &corner)
            .ok()
            .map(|layout| global.with_layout(layout));
        let map = tile.store.over(&extents(&tile.tensor.layout)?)?;
        let corner = corner
            .filter(|corner| extents(&corner.layout).is_ok_and(|shape| shape[..] == *map.shape()));
        return accesses(
            sheet,
            context,
            Report::Banks(Rc::new(tile.banks(context.target)?)),
            corner.map(|corner| (corner, map)),
        );
    }
    match plan {
        Plan::Gemm(gemm) => Ok(Box::new(Product::new(sheet, context, &gemm.mma, false)?)),
        Plan::Copy(copy) => {
            let load = copy.load.thread_map(Side::Src)?.over(&copy.tile)?;
            Ok(Box::new(Partition::new(
                sheet,
                context,
                ends(load, copy.store.thread_map(Side::Dst)?.over(&copy.tile)?),
            )))
        }
    }
}
