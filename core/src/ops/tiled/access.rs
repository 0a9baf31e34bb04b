//! What can stand for an access, and the [`ThreadMap`] that each becomes.

use super::{Whole, thread_of};
use crate::algebra::{Inputs, Int, IntTuple, Tensor};
use crate::diagnostic::{Result, bail, ensure, error};
use crate::hardware::{Direction, Operand, Registers, Side, Transfer};
use crate::ops::{FromValue, Value};
use crate::partition::{Coord, ThreadMap, TiledCopy, TiledMma, extents};

/// The extents of a shape, a tile, a layout or a tensor.
pub fn shape_of(value: &Value) -> Result<Coord> {
    let shape = match value {
        Value::Layout(layout) => return extents(layout),
        Value::Tensor(tensor) => return extents(&tensor.layout),
        Value::Linear(linear) => return Ok(linear.shape[..].into()),
        Value::Tile(tile) => tile.sizes()?,
        _ => IntTuple::from_value(value)?
            .ok_or_else(|| error!("this must be a shape or a tensor, not {}", value.noun()))?,
    };
    Ok(shape.product_each()?.static_leaves()?.into())
}

/// The map of one tiling. `side` picks a copy's end, by default the one in registers; a bare
/// thread/value layout indexes `shape`. `None` if the value is no tiling.
pub fn thread_map(
    value: &Value,
    operand: Option<Operand>,
    side: Option<Side>,
    shape: Option<&[i64]>,
) -> Result<Option<ThreadMap>> {
    if let Some(Whole::<TiledCopy>(copy)) = Whole::from_value(value)? {
        return copy.thread_map(side.unwrap_or(copy.atom.op.reference)).map(Some);
    }
    if let Some(Whole::<TiledMma>(mma)) = Whole::from_value(value)? {
        let operand = operand
            .ok_or_else(|| error!("an MMA has three operands: say which, as in MmaOperand.A"))?;
        return mma.thread_map(operand).map(Some);
    }
    match value {
        Value::Layout(tv) => {
            let shape = shape.ok_or_else(|| {
                error!("a thread/value layout needs its tile: write (layout, shape)")
            })?;
            ThreadMap::new(tv, shape).map(Some)
        }
        Value::Linear(linear) => {
            let Inputs::Distributed { register, lane, .. } = &linear.inputs else {
                return Ok(None);
            };
            let mut map = ThreadMap::linear(
                &linear.shape,
                &linear.thread_bases(),
                register,
                1 << lane.len().min(61),
            )?;
            let bits = linear.element.map(|element| element.bits().into());
            map.registers = bits.map(|bits| Registers { vendor: None, bits, slot_bits: bits });
            Ok(Some(map))
        }
        Value::List(pair) => match &pair[..] {
            [mma, which @ Value::Text(_)] | [which @ Value::Text(_), mma] => {
                thread_map(mma, Operand::from_value(which)?, side, shape)
            }
            [Value::Layout(tv), tile @ (Value::Tuple(_) | Value::Tile(_))]
            | [tile @ (Value::Tuple(_) | Value::Tile(_)), Value::Layout(tv)] => {
                ThreadMap::new(tv, &shape_of(tile)?).map(Some)
            }
            _ => Ok(None),
        },
        _ => Ok(None),
    }
}

/// The accesses that a `load=` or `store=` stands for, to a tensor of `shape`.
pub fn accesses(
    value: &Value,
    direction: Direction,
    operand: Option<Operand>,
    shape: &[i64],
) -> Result<Vec<(Direction, ThreadMap)>> {
    if let Some(map) = thread_map(value, operand, Some(direction.into()), Some(shape))? {
        let by_lanes = map.registers.is_some() || !matches!(map.transfer, Transfer::Widest(_));
        if let Some(instruction) = map.instruction.as_ref().filter(|_| !by_lanes) {
            bail!("{instruction} takes this operand from memory by itself, so no lane accesses it");
        }
        return Ok(vec![(direction, map)]);
    }
    let items = match value {
        Value::None => return Ok(Vec::new()),
        Value::List(items) => items,
        _ => bail!(
            "a {direction} is a tiled copy, (tiled_mma, MmaOperand.A), a thread/value or Triton layout, or a list of those, not {}",
            value.noun()
        ),
    };
    ensure!(items.len() <= MAX_ACCESSES, "an analysis takes at most {MAX_ACCESSES} {direction}s");
    let each = items.iter().map(|item| accesses(item, direction, operand, shape));
    Ok(each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

const MAX_ACCESSES: usize = 64;

/// For a call of a partition op: the tiling's map, the whole tensor, and the thread. The map is
/// over the tensor's shape, or over one tile if that is dynamic.
pub fn partitioned(op: &str, operands: &[Value]) -> Option<Result<(ThreadMap, Tensor, Int)>> {
    let (operand, side, operands) = match op {
        "tiled_copy_partition_src" => (None, Some(Side::Src), operands),
        "tiled_copy_partition_dst" => (None, Some(Side::Dst), operands),
        "tiled_mma_partition" => {
            (Operand::from_value(operands.first()?).ok()?, None, &operands[1..])
        }
        _ => (Some(Operand::from_name(op.strip_prefix("partition_")?)?), None, operands),
    };
    let (tensor, thread) = (
        Tensor::from_value(operands.get(1)?).ok()??,
        thread_of(operands.first(), operands.get(2))?,
    );
    let map = thread_map(&operands[0], operand, side, None).transpose()?;
    let over_tensor =
        |map: ThreadMap| extents(&tensor.layout).map_or(Ok(map.clone()), |shape| map.over(&shape));
    Some(map.and_then(over_tensor).map(|map| (map, tensor, thread)))
}
