//! A kernel as a dataflow graph.

use std::rc::Rc;

use super::{Call, Op, Value};
use crate::dataflow::{Buffer, Pipeline};
use crate::diagnostic::Result;
use crate::kernel::Plan;

pub const OPS: &[Op] = &[Op::new("pipeline", "kernel", pipeline)
    .help("A kernel's loads, shared-memory buffers and MMA as a dataflow graph, with a model of their timing.")
    .example(
        "m = gmem(Float32, (64,64):(64,1))\npipeline(gemm_kernel(m, m, m, stages=2))",
        "graph<gemm_kernel, 3 nodes, 2 channels>",
    )];

fn pipeline(call: &mut Call) -> Result<Value> {
    let plan: Rc<Plan> = call.get(0)?;
    let (mut arrays, staged) = (plan.arrays(), plan.stage_bytes());
    let result = arrays.pop().map(|array| array.name.to_string()).unwrap_or_default();
    let buffers = arrays.iter().enumerate().map(|(index, array)| {
        let bytes =
            staged.get(index).map_or(0, |&(_, bytes)| i64::try_from(bytes).unwrap_or(i64::MAX));
        Buffer { operand: array.name.to_string(), bytes }
    });
    let (name, consumer, tiles) = match &*plan {
        Plan::Copy(_) => ("copy_kernel", "store", 1),
        Plan::Gemm(_) => ("gemm_kernel", "MMA", (plan.shape()[2] - 1) / plan.tile()[2] + 1),
    };
    let (buffers, consumer, stages) = (buffers.collect(), consumer.into(), plan.stages().max(1));
    Ok(Pipeline { buffers, consumer, result, stages, tiles }.into_graph(name).into())
}
