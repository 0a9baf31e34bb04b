//! What an access costs in shared and in global memory.

use std::rc::Rc;

use super::tiled::accesses;
use super::{Call, Op, Value};
use crate::algebra::{Inputs, Int, Iter, LinearLayout, Pointer, Space, Symbol, Tensor};
use crate::analysis::{self, BankReport, Candidates, Change, Traffic};
use crate::diagnostic::{Error, Result, Severity, ensure, error};
use crate::hardware::{Direction, Operand, SharedOp, Vendor};
use crate::kernel::Plan;
use crate::partition::{ThreadMap, extents};

/// A source that goes on from 8 lanes `rows` that each read 16 bytes of one row.
macro_rules! with_rows {
    ($last:literal) => {
        concat!("rows = make_tiled_copy_tv(make_copy_atom(UniversalCopy128b(), Float16), (8,1):(1,0), (1,8):(0,1))\n", $last)
    };
}

pub const OPS: &[Op] = &[
    Op::new("wavefronts", "addresses, bytes=, op=, matrices=", wavefronts)
        .help("The passes that one instruction takes, from each lane's byte address; `op` is ld, st, ldmatrix or stmatrix.")
        .example("wavefronts([0, 128, 256, 4], bytes=4, op=\"ld\")", "!fly.int_tuple<3>"),
    Op::new("banks", "tensor, load=, store=, operand=", banks)
        .help("The worst bank conflict of these accesses to a tile in shared memory, or of all those of a kernel.")
        .example(
            with_rows!("banks(smem(Float16, (8,64):(64,1)), load=rows)"),
            "8-way conflict: these 8 rows are 128 bytes apart, so all use banks 0-3",
        ),
    Op::new("find_swizzle", "tensor, load=, store=, operand=", find_swizzle)
        .help("The cheapest swizzled or padded tensor that serves all these accesses best.")
        .example(
            with_rows!("find_swizzle(smem(Float16, (8,64):(64,1)), load=rows)"),
            "!fly.memref<f16, shared, S<3,3,3> o 0 o (8,64):(64,1), align<1024>>",
        ),
    Op::new("coalescing", "tensor, load=, store=, operand=", coalescing)
        .help("The sectors or cache lines touched against those needed, and the widest legal vector.")
        .example(
            with_rows!("coalescing(gmem(Float16, (8,64):(64,1)), load=rows)"),
            "Not coalesced: an instruction touches 8 sectors where 4 would do; the widest legal vector is 16 bytes",
        ),
];

fn wavefronts(call: &mut Call) -> Result<Value> {
    let (direction, in_matrices) = match call.opt::<Rc<str>>(2)?.as_deref().unwrap_or("ld") {
        "ld" => (Direction::Load, false),
        "st" => (Direction::Store, false),
        "ldmatrix" => (Direction::Load, true),
        "stmatrix" => (Direction::Store, true),
        _ => return Err(call.mismatch(2, "\"ld\", \"st\", \"ldmatrix\" or \"stmatrix\"")),
    };
    let matrices = call.opt(3)?;
    ensure!(in_matrices || matrices.is_none(), "only ldmatrix and stmatrix have `matrices`");
    let bytes = call.opt(1)?.unwrap_or(if in_matrices { 16 } else { 4 });
    let op = SharedOp { direction, bytes, matrices: in_matrices.then(|| matrices.unwrap_or(4)) };
    let addresses = match call.value(0) {
        Some(Value::Layout(_) | Value::Tensor(_)) => {
            let by_lane = call.get::<Tensor>(0)?.compile()?;
            ensure!(
                by_lane.size() <= 64,
                "a wave has at most 64 lanes, but this layout has {}",
                by_lane.size()
            );
            (0..by_lane.size()).map(|lane| by_lane.at(lane)).collect()
        }
        _ => call.get::<Vec<i64>>(0)?,
    };
    let count = analysis::wavefronts(call.target, op, &addresses)?;
    call.note(format!("the bank rule of {} is {}", call.target, call.target.bank_rule(op).basis));
    Ok(count.into())
}

/// The first operand: a memref, or a Triton layout of shared memory.
fn tensor(call: &Call) -> Result<Tensor> {
    let of_triton = |linear: &LinearLayout| {
        let element = linear.element.filter(|_| matches!(linear.inputs, Inputs::Shared { .. }))?;
        Some(
            linear
                .to_cute()?
                .with_iter(Iter::Pointer(Pointer::new(element, Space::Shared).aligned(16))),
        )
    };
    let tensor = match call.value(0) {
        Some(Value::Linear(linear)) => of_triton(linear),
        Some(Value::Tensor(tensor)) => tensor.pointer().map(|_| Tensor::clone(tensor)),
        _ => None,
    };
    tensor.ok_or_else(|| {
        call.mismatch(0, "a tensor with an element type, such as smem(Float16, layout)")
    })
}

/// The first operand, with each dynamic int at a value that is no more aligned than it promises.
fn static_tensor(call: &mut Call) -> Result<Tensor> {
    let tensor = Tensor { parent: None, ..tensor(call)? };
    let stand_in = |(symbol, divisibility): (Symbol, i64)| {
        let odd_multiple = divisibility.max(1) * ((256 / divisibility.max(1)) | 1);
        let value = symbol.range.as_ref().map_or(odd_multiple, |range| range.start);
        (symbol, value)
    };
    let values: Vec<_> = tensor.symbols().into_iter().map(stand_in).collect();
    if !values.is_empty() {
        let numbers: Vec<_> = values.iter().map(|(_, value)| value.to_string()).collect();
        call.note(format!("counted with {} standing in for what is dynamic", numbers.join(", ")));
    }
    tensor.bind(&|symbol| {
        values.iter().find(|(known, _)| known == symbol).map(|&(_, value)| Int::from(value))
    })
}

fn requests(call: &Call, tensor: &Tensor) -> Result<Vec<(Direction, ThreadMap)>> {
    let (shape, operand, mut all) =
        (extents(&tensor.layout).map_err(|error| error.blame(0))?, call.opt(3)?, Vec::new());
    for (index, direction) in [(1, Direction::Load), (2, Direction::Store)] {
        // Nothing but the result is ever stored from an MMA.
        let operand = operand.or((direction == Direction::Store).then_some(Operand::C));
        if let Some(value) = call.value(index) {
            all.extend(
                accesses(value, direction, operand, &shape).map_err(|error| error.blame(index))?,
            );
        }
    }
    Ok(all)
}

/// Notes each access that misses part of the tensor or runs past it.
fn remark_on_coverage(call: &mut Call, traffic: &Traffic) -> Result<()> {
    for access in &traffic.accesses {
        match analysis::coverage(&access.map) {
            Ok(found) if found.unheld > 0 || found.outside > 0 => {
                call.note(format!("in {}, {}", access.name, found.verdict));
                if found.unheld > 0
                    && access.map.instruction.is_none()
                    && access.map.tile() == access.map.shape()
                {
                    call.note("a bare layout indexes the whole tensor; for one that indexes a tile, write (layout, tile_shape)");
                }
            }
            Err(error) if error.severity == Severity::OverBudget => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

fn remark_on_rule(call: &mut Call, report: &BankReport) {
    if let Some(rule) = report.weakest_rule() {
        call.note(format!("the bank rule of {} is {}", call.target, rule.basis));
    }
}

/// A fault may show only at some values of a dynamic offset, such as the one that stands in for it.
fn with_dynamic_cause(call: &Call, error: Error) -> Error {
    match tensor(call).ok().filter(|given| !given.is_static()).and_then(|given| given.parent) {
        Some(whole) => error.with_note(format!(
            "this is at one value of the view's dynamic offset; look at the strides of {}",
            whole.layout
        )),
        None => error,
    }
}

fn shared_tensor(call: &mut Call) -> Result<Tensor> {
    let given = tensor(call)?;
    if !given.layout.is_static() {
        return Err(error!(
            "a tile in shared memory needs a static layout, unlike {}",
            given.layout
        )
        .blame(0));
    }
    static_tensor(call)
}

/// A view that interleaves with the rest of its tensor cannot be moved or padded on its own.
fn candidates(call: &Call) -> Result<Candidates> {
    let given = tensor(call)?;
    let interleaves = given.parent.is_some() && given.layout != given.layout.like()?;
    Ok(if interleaves { Candidates::InPlace } else { Candidates::All })
}

/// A view gets no fix: the layout to change is that of the tensor it was cut from.
fn offer(call: &mut Call, change: Change, better: Tensor) {
    if tensor(call).is_ok_and(|given| given.parent.is_none()) {
        call.suggest(change.label(), 0, better);
    } else {
        call.note(
            "this is a view, so the layout to change is that of the tensor that it was cut from",
        );
    }
}

/// The count for the kernel's worst buffer, and a note for each.
fn kernel_banks(call: &mut Call, plan: &Plan) -> Result<Value> {
    ensure!(
        (1..4).all(|index| call.value(index).is_none()),
        "a kernel brings its own loads and stores"
    );
    let mut worst = BankReport::without_accesses(plan.arrays()[0].tensor.clone(), call.target);
    for tile in plan.shared_tiles()? {
        let mut report = tile.banks(call.target)?;
        report.verdict = format!("{}: {}", tile.name, report.verdict);
        call.note(report.verdict.clone());
        if report.total.ways > 1 {
            call.note(format!("for {}: {}", tile.name, report.cure(Candidates::All)?.verdict));
        }
        if worst.costs.is_empty() || report.total.ways > worst.total.ways {
            worst = report;
        }
    }
    if worst.total.ways == 1 && !worst.costs.is_empty() {
        worst.verdict = "No conflict in any of the kernel's accesses to shared memory".to_owned();
    }
    remark_on_rule(call, &worst);
    Ok(worst.into())
}

fn banks(call: &mut Call) -> Result<Value> {
    if let Some(Value::Kernel(plan)) = call.value(0) {
        return kernel_banks(call, plan);
    }
    let tensor = shared_tensor(call)?;
    let report = analysis::banks(&tensor, &requests(call, &tensor)?, call.target)
        .map_err(|error| with_dynamic_cause(call, error))?;
    let widest = report.traffic.accesses.iter().map(|access| report.traffic.op(access).bytes).max();
    if let Some((pointer, widest)) = tensor.pointer().zip(widest)
        && pointer.align < widest
    {
        call.note(format!("this takes the tile to start at a multiple of {widest} bytes, though its type promises only {}", pointer.align));
    }
    remark_on_coverage(call, &report.traffic)?;
    if report.total.ways > 1 {
        match report.cure(candidates(call)?) {
            Ok(cure) => {
                if let Some(change) =
                    cure.change.filter(|_| cure.report.total.wavefronts < report.total.wavefronts)
                {
                    offer(call, change, cure.report.traffic.tensor);
                }
                call.note(cure.verdict);
            }
            Err(error) if error.severity == Severity::OverBudget => return Err(error),
            Err(error) => call.note(format!("no fix is offered: {error}")),
        }
    }
    remark_on_rule(call, &report);
    Ok(report.into())
}

fn find_swizzle(call: &mut Call) -> Result<Value> {
    let tensor = shared_tensor(call)?;
    let cure =
        analysis::find_swizzle(&tensor, &requests(call, &tensor)?, call.target, candidates(call)?)?;
    call.note(cure.verdict);
    remark_on_rule(call, &cure.report);
    let Some(change) = cure.change else { return call.get(0) };
    offer(call, change, cure.report.traffic.tensor.clone());
    Ok(cure.report.traffic.tensor.into())
}

fn coalescing(call: &mut Call) -> Result<Value> {
    let tensor = static_tensor(call)?;
    let report = analysis::coalescing(&tensor, &requests(call, &tensor)?, call.target)?;
    if call.target.vendor() == Vendor::Amd {
        let (unit, bytes) = call.target.memory_unit();
        call.note(format!("a {unit} of {} is assumed to have {bytes} bytes", call.target));
    }
    if report.clipped {
        call.note(format!(
            "counted on the first {} elements, which the rest repeats",
            report.traffic.tensor.layout.shape()
        ));
    }
    Ok(report.into())
}
