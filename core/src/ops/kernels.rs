//! Kernels that can be emitted and run.

use std::rc::Rc;

use super::{Call, MmaOp, Op, Value};
use crate::algebra::{IntTuple, Tensor};
use crate::diagnostic::{Result, error};
use crate::hardware::cooperative_matrix;
use crate::kernel::{CopyOptions, GemmOptions, Plan};
use crate::partition::{TiledCopy, TiledMma};

pub const OPS: &[Op] = &[
    Op::new("copy_kernel", "src, dst, load=, store=, through=", copy_kernel)
        .help("A kernel for `dst[c] = src[c]`: `load` reads `src`, into `through` if given, and `store` writes `dst`.")
        .example(
            "copy_kernel(gmem(Float32, (256,256):(256,1)), gmem(Float32, (256,256):(1,256)))",
            "copy_kernel<256x256 f32, 64x32 tile, 128 threads, no staging>",
        ),
    Op::new("gemm_kernel", "a, b, c, mma=, tile=, load_a=, load_b=, smem_a=, smem_b=, read_a=, read_b=, stages=", gemm_kernel)
        .help("A kernel for `c(M,N) = a(M,K) * b(N,K)^T`; `stages=0` uses no shared memory.")
        .example(
            "gemm_kernel(gmem(Float32, (128,32)), gmem(Float32, (64,32)), gmem(Float32, (128,64)))",
            "gemm_kernel<128x64x32 f32, 64x64x16 tile, 64 threads, 2 stages>",
        ),
    Op::new("CooperativeMatrix", "side, dtype, lanes=", cooperative)
        .help("wgpu's matrix instruction, which a native adapter may have: `side` cubed, with sums in f32.")
        .example("CooperativeMatrix(16, Float16)", "!wgpu.coop_mat<16, f16, 32>"),
];

fn cooperative(call: &mut Call) -> Result<Value> {
    let lanes = call.opt(2)?.unwrap_or(32);
    Ok(MmaOp(cooperative_matrix(call.get(0)?, call.get(1)?, lanes)?).into())
}

fn tiled_copy(call: &Call, index: usize) -> Result<Option<TiledCopy>> {
    Ok(call.opt::<Rc<TiledCopy>>(index)?.map(Rc::unwrap_or_clone))
}

fn copy_kernel(call: &mut Call) -> Result<Value> {
    let options = CopyOptions {
        load: tiled_copy(call, 2)?,
        store: tiled_copy(call, 3)?,
        through: call.opt(4)?,
    };
    let plan = Plan::copy(&call.get::<Tensor>(0)?, &call.get::<Tensor>(1)?, options)?;
    answer(call, plan)
}

fn gemm_kernel(call: &mut Call) -> Result<Value> {
    let tile = |tile: IntTuple| {
        let extents = tile.product_each()?.static_leaves()?;
        extents.try_into().map_err(|_| error!("tile must be (M, N, K), not {tile}"))
    };
    let options = GemmOptions {
        mma: call.opt::<Rc<TiledMma>>(3)?.map(Rc::unwrap_or_clone),
        tile: call.opt(4)?.map(tile).transpose().map_err(|error| error.blame(4))?,
        load: [tiled_copy(call, 5)?, tiled_copy(call, 6)?],
        smem: [call.opt(7)?, call.opt(8)?],
        read: [tiled_copy(call, 9)?, tiled_copy(call, 10)?],
        stages: call.opt(11)?,
    };
    let plan = Plan::gemm(
        &call.get::<Tensor>(0)?,
        &call.get::<Tensor>(1)?,
        &call.get::<Tensor>(2)?,
        options,
    )?;
    answer(call, plan)
}

fn answer(call: &mut Call, plan: Plan) -> Result<Value> {
    plan.notes()?.into_iter().for_each(|note| call.note(note));
    Ok(plan.into())
}
