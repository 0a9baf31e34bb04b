//! Who holds which element: `owners` and `coverage`.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::tiled::{shape_of, thread_map};
use super::{Call, Op, Value};
use crate::algebra::IntTuple;
use crate::analysis;
use crate::diagnostic::{Result, error};
use crate::hardware::{Operand, Side};
use crate::partition::{Coord, Owner, ThreadMap};

pub const OPS: &[Op] = &[
    Op::new("owners", "tiling, operand=, coord=, shape=, side=", owners)
        .help(
            "Every thread and value that holds an element of a tiled copy or of an MMA's operand.",
        )
        .example(
            "owners(make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1)), MmaOperand.A, (21,11))",
            "T53 V5, T117 V5",
        ),
    Op::new("coverage", "tiling, operand=, shape|tensor=, side=", coverage)
        .help("The elements that nobody holds, those held twice, and the values out of bounds.")
        .example("coverage((4,2):(4,1), (4,4))", "8 elements are held by nobody, such as (2,0)"),
];

/// Who holds one element.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Owners {
    pub map: ThreadMap,
    pub operand: Option<Operand>,
    pub coordinate: Coord,
    pub owners: Vec<Owner>,
}

impl fmt::Display for Owners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 16;
        for (index, Owner { thread, value }) in self.owners.iter().take(LISTED).enumerate() {
            write!(f, "{}T{thread} V{value}", if index == 0 { "" } else { ", " })?;
        }
        match self.owners.len() {
            0 => f.write_str("nobody"),
            1..=LISTED => Ok(()),
            all => write!(f, " and {} more", all - LISTED),
        }
    }
}

/// The operand of an MMA, if the second place has one, and the place of the operand after it.
fn operand_and_next(call: &Call) -> Result<(Option<Operand>, usize)> {
    match call.value(1) {
        Some(Value::Text(_)) => Ok((Some(call.get(1)?), 2)),
        Some(_) => Ok((None, 1)),
        None => Ok((None, 2)),
    }
}

/// The first operand's map, over the shape in the first of `shapes` that is given.
fn subject(
    call: &Call,
    operand: Option<Operand>,
    shapes: [usize; 2],
    side: usize,
) -> Result<ThreadMap> {
    let side = match call.opt::<Rc<str>>(side)?.map(|name| name.to_lowercase()).as_deref() {
        None => None,
        Some("src") => Some(Side::Src),
        Some("dst") => Some(Side::Dst),
        Some(_) => return Err(call.mismatch(side, "\"src\" or \"dst\"")),
    };
    let given = shapes
        .into_iter()
        .find_map(|index| Some(shape_of(call.value(index)?).map_err(|error| error.blame(index))));
    let shape = given.transpose()?;
    let map = thread_map(&call.get(0)?, operand, side, shape.as_deref())
        .map_err(|error| error.blame(0))?;
    let map = map.ok_or_else(|| {
        call.mismatch(
            0,
            "a tiled copy, a tiled MMA or a thread/value layout, before it is applied to a tensor",
        )
    })?;
    shape.map_or_else(|| Ok(map.clone()), |shape| map.over(&shape))
}

fn owners(call: &mut Call) -> Result<Value> {
    let (operand, at) = operand_and_next(call)?;
    let map = subject(call, operand, [at + 1, 3], 4)?;
    let written = call
        .value(at)
        .map_or_else(|| Err(call.mismatch(2, "a coordinate")), |_| call.get::<IntTuple>(at))?;
    let coordinate = Coord::from(written.static_leaves().map_err(|error| error.blame(at))?);
    let shape = map.shape();
    if coordinate.len() != shape.len() {
        return Err(call.mismatch(at, &format!("a coordinate of {} numbers", shape.len())));
    } else if coordinate.iter().zip(shape).any(|(at, extent)| !(0..*extent).contains(at)) {
        let shape = IntTuple::of(shape.iter().copied());
        return Err(error!(
            "{written} is not inside {shape}; give shape= to repeat the tile over a larger one"
        )
        .blame(at));
    }
    let owners = map.owners(&coordinate)?;
    if let Some((owner, register)) =
        owners.first().and_then(|owner| Some((owner, map.register(owner.value)?)))
    {
        let (lanes, wave) = (map.wave_size(call.target), call.target.wave_word());
        let (thread, number, lane) = (owner.thread, owner.thread / lanes, owner.thread % lanes);
        call.note(format!("T{thread} is {wave} {number}, lane {lane}, and has it in {register}"));
    }
    Ok(Owners { map, operand, coordinate, owners }.into())
}

fn coverage(call: &mut Call) -> Result<Value> {
    let (operand, at) = operand_and_next(call)?;
    Ok(analysis::coverage(&subject(call, operand, [at, 2], 3)?)?.into())
}
