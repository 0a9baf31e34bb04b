//! The libraries' own ways to declare a pointer or a tensor, and to change how it is addressed.

use std::rc::Rc;

use super::{Call, Library, Op, Trait, Value};
use crate::algebra::{Element, Inner, Int, Iter, Pointer, Space, Tensor};
use crate::diagnostic::{Result, ensure};

pub const OPS: &[Op] = &[
    Op::new("PointerType.get", "elem_ty, address_space=, alignment=", |call| {
        Ok(declared(call, 1, Space::Global)?.into())
    })
    .help("FlyDSL's type of a pointer; `alignment` is in bytes.")
    .example(
        "fx.PointerType.get(Float16, AddressSpace.Shared, 16)",
        "!fly.ptr<f16, shared, align<16>>",
    ),
    Op::new("MemRefType.get", "elem_ty, layout, address_space=, alignment=", |call| {
        Ok(call
            .get::<Tensor>(1)?
            .with_iter(Iter::Pointer(declared(call, 2, Space::Register)?))
            .into())
    })
    .help("FlyDSL's type of a memref.")
    .example(
        "fx.MemRefType.get(Float32, 4:1, AddressSpace.Register)",
        "!fly.memref<f32, register, 4:1>",
    ),
    Op::new("make_ptr", "result_type, args=", |call| Ok(Value::Pointer(call.get(0)?)))
        .help("A pointer of this type.")
        .example("fx.make_ptr(!fly.ptr<f32, shared>, [])", "!fly.ptr<f32, shared>"),
    Op::new("make_ptr", "dtype, pointer|value, mem_space=, assumed_align=", |call| {
        Ok(declared(call, 2, Space::Generic)?.into())
    })
    .library(Library::Cute)
    .help("The CuTe DSL's pointer to an address, which counts as 0.")
    .example(
        "cute.make_ptr(Float16, 0, cute.AddressSpace.gmem, assumed_align=16)",
        "!fly.ptr<f16, global, align<16>>",
    ),
    Op::new("memref_alloca", "memref_type, layout", |call| {
        Ok(call.get::<Tensor>(1)?.with_iter(call.get::<Tensor>(0)?.iter).into())
    })
    .traits(&[Trait::Memref(0), Trait::NoTensor(1)])
    .help("A new tensor of this type and layout.")
    .example(
        "memref_alloca(!fly.memref<f32, register, 4:1>, 4:1)",
        "!fly.memref<f32, register, 4:1>",
    ),
    Op::new("make_buffer_tensor", "tensor, max_size=, num_records_bytes=", buffer_tensor)
        .help("A global tensor, behind an AMD buffer descriptor.")
        .example(
            "fx.rocdl.make_buffer_tensor(!fly.memref<f32, global, 8:1>)",
            "!fly.memref<f32, #fly_rocdl.buffer_desc, 8:1>",
        ),
    Op::new("as_position_independent_swizzle_tensor", "tensor", swizzle_in_layout)
        .traits(&[Trait::Memref(0)])
        .help("The same addresses, with the pointer's swizzle moved into the layout.")
        .example(
            "as_position_independent_swizzle_tensor(!fly.memref<f16, shared, 512:1, S<3,4,3>>)",
            "!fly.memref<f16, shared, S<3,3,3> o 0 o 512:1>",
        ),
    Op::new("size_in_bytes", "dtype, layout", size_in_bytes)
        .help("The bytes that a layout of such elements spans.")
        .example("cute.size_in_bytes(Float16, (4,8):(9,1))", "!fly.int_tuple<70>"),
];

/// A pointer to operand 0, with its space at operand `at` and its alignment after that.
fn declared(call: &Call, at: usize, usual: Space) -> Result<Pointer> {
    let space = match call.opt::<Rc<str>>(at)?.as_deref() {
        None => usual,
        Some("Global" | "gmem") => Space::Global,
        Some("Shared" | "smem") => Space::Shared,
        Some("Register" | "rmem") => Space::Register,
        Some("Generic" | "generic" | "tmem") => Space::Generic,
        Some(_) => return Err(call.mismatch(at, "an AddressSpace")),
    };
    let pointer = Pointer::new(call.get(0)?, space);
    match call.opt(at + 1)?.unwrap_or(pointer.align) {
        align @ 1.. => Ok(pointer.aligned(align)),
        _ => Err(call.mismatch(at + 1, "positive")),
    }
}

fn buffer_tensor(call: &mut Call) -> Result<Value> {
    let mut tensor: Tensor = call.get(0)?;
    match &mut tensor.iter {
        Iter::Pointer(pointer) if pointer.space == Space::Global => {
            pointer.space = Space::BufferDesc
        }
        _ => return Err(call.mismatch(0, "a tensor in global memory")),
    }
    Ok(tensor.into())
}

fn swizzle_in_layout(call: &mut Call) -> Result<Value> {
    let mut tensor: Tensor = call.get(0)?;
    if let Some(pointer) = tensor.pointer()
        && let Some(swizzle) = pointer.element_swizzle()?
    {
        let start = Pointer { swizzle: None, offset: Int::ZERO, ..pointer.clone() };
        let layout = Tensor::composed(
            Inner::Swizzle(swizzle),
            pointer.offset.clone().into(),
            &tensor.without_iter(),
        )?;
        tensor = layout.with_iter(Iter::Pointer(start));
    }
    tensor.stages.iter_mut().for_each(|stage| stage.on_bytes = None);
    Ok(tensor.into())
}

fn size_in_bytes(call: &mut Call) -> Result<Value> {
    let (bits, tensor) = (i64::from(call.get::<Element>(0)?.bits()), call.get::<Tensor>(1)?);
    ensure!(!tensor.layout.has_basis(), "{tensor} yields coordinates, and memory needs offsets");
    Ok(tensor.layout.cosize()?.times(&bits.into())?.ceil_over(&8.into())?.into())
}
