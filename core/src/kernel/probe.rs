//! Kernels that find an adapter's ceilings, for the roofline.

use super::ir::{Axis, Expr, Intrinsic, Kernel, LoopKind, Memory, Scalar, Stmt, THREAD, bytes_of};
use super::plan::{CopyOptions, Plan, view};
use super::problem::Elements;
use crate::algebra::{Dim, Element, Int, Layout, Space};
use crate::diagnostic::Result;

/// A plain copy of f32 elements.
pub fn stream(elements: i64) -> Result<Plan> {
    let tensor = view(Element::F32, Space::Global, Layout::leaf(Dim::new(elements, 1)));
    Plan::copy(&tensor, &tensor, CopyOptions::default())
}

/// Independent chains of `x = x * 1 + 1` in registers. The ones and the first values come from
/// memory, so that no compiler can fold the loop or merge the chains.
pub struct FmaLoop {
    pub kernel: Kernel,
    pub buffers: [Elements; 2],
    /// The output.
    pub expected: Elements,
    pub flops: f64,
}

const THREADS: i64 = 128;
const CHAINS: i64 = 8;
const ROUNDS: i64 = 128;
const UNROLL: i64 = 8;

impl FmaLoop {
    pub fn new(workgroups: i64) -> Result<Self> {
        let (mut kernel, threads) = (Kernel::new("peak"), workgroups * THREADS);
        let input =
            kernel.declare("start", Memory::Input, Scalar::F32, 2 + (CHAINS * THREADS) as u32);
        let output = kernel.declare("total", Memory::Output, Scalar::F32, threads as u32);
        let x = kernel.declare("x", Memory::Register, Scalar::F32, CHAINS as u32 + 2);
        let (block, thread, chain) = (
            Axis::new("group", workgroups),
            Axis::new(THREAD, THREADS),
            Axis::new("chain", CHAINS),
        );
        let each_chain = |value| {
            chain.clone().repeat(LoopKind::Unrolled, vec![Stmt::store(x, chain.variable(), value)])
        };
        let own = Expr::load(x, chain.variable());

        let mut body = vec![Stmt::Alloc(x)];
        body.extend([0, 1].map(|one| {
            Stmt::store(
                x,
                Int::from(CHAINS + one),
                Expr::load(input, Int::from(CHAINS * THREADS + one)),
            )
        }));
        body.push(each_chain(Expr::load(
            input,
            chain.variable().times(&THREADS.into())?.plus(&thread.variable())?,
        )));
        let step = Expr::Call(
            Intrinsic::Fma,
            vec![own.clone(), Expr::load(x, CHAINS.into()), Expr::load(x, (CHAINS + 1).into())],
        );
        let round = Axis::new("repeat", UNROLL).repeat(LoopKind::Unrolled, vec![each_chain(step)]);
        body.push(Axis::new("turn", ROUNDS).repeat(LoopKind::Serial, vec![round]));
        let total =
            Expr::Reduce(chain, LoopKind::Unrolled, Box::new([Expr::Zero(Scalar::F32), own]));
        body.push(Stmt::store(
            output,
            block.variable().times(&THREADS.into())?.plus(&thread.variable())?,
            total,
        ));
        kernel.body =
            vec![block.repeat(LoopKind::Blocks, vec![thread.repeat(LoopKind::Threads, body)])];

        let filled = |len: i64, number: i64| {
            let mut elements =
                Elements::new(Scalar::F32, vec![0; bytes_of(Scalar::F32, len as u32) as usize]);
            (0..len as usize).for_each(|element| elements.set(element, (number as f32).to_bits()));
            elements
        };
        Ok(Self {
            kernel: kernel.optimised()?,
            buffers: [filled(2 + CHAINS * THREADS, 1), filled(threads, 0)],
            expected: filled(threads, CHAINS * (1 + ROUNDS * UNROLL)),
            flops: (2 * CHAINS * ROUNDS * UNROLL * threads) as f64,
        })
    }
}
