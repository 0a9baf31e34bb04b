//! Times library calls for `benchmarks/algebra`.
//!
//! Each line of standard input is an op and its operands as Fly types, separated by tabs. Each
//! line of output is the nanoseconds of one call, law check included, and its result.

use std::hint::black_box;
use std::time::Instant;

use tilescope_core::algebra::{self, Layout, Tile};
use tilescope_core::diagnostic::Result;
use tilescope_core::ops::{FromValue, Value};
use tilescope_core::syntax::read_type;

const CALLS: u32 = 2000;
const ROUNDS: usize = 9;

fn time(call: impl Fn() -> Result<Layout>) -> Result<()> {
    let round = |_| {
        let start = Instant::now();
        (0..CALLS).for_each(|_| drop(black_box(call())));
        start.elapsed() / CALLS
    };
    let best = (0..ROUNDS).map(round).min().unwrap_or_default();
    println!("{}\t{}", best.as_nanos(), Value::from(call()?));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let (op, types) = line.split_once('\t').ok_or("a line lacks its operands")?;
        let values =
            types.split('\t').map(|text| read_type(text, "n")).collect::<Result<Vec<_>>>()?;
        let a = &Layout::from_value(&values[0])?.ok_or("the first operand is no layout")?;
        let last = &values[values.len() - 1];
        let b = &Tile::from_value(last)?.ok_or("the last operand is no tiler")?;
        let bound = algebra::Int::from_value(last)?;
        match op {
            "composition" => time(|| algebra::composition(black_box(a), b)),
            "complement" => time(|| algebra::complement(black_box(a), bound.as_ref())),
            "logical_divide" => time(|| algebra::logical_divide(black_box(a), b)),
            "zipped_divide" => time(|| algebra::zipped_divide(black_box(a), b)),
            "tiled_divide" => time(|| algebra::tiled_divide(black_box(a), b)),
            "flat_divide" => time(|| algebra::flat_divide(black_box(a), b)),
            "right_inverse" => time(|| algebra::right_inverse(black_box(a))),
            "left_inverse" => time(|| algebra::left_inverse(black_box(a))),
            _ => return Err(format!("no such op: {op}").into()),
        }?;
    }
    Ok(())
}
