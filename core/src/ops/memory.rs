//! Operations on pointers, memrefs and coordinate tensors.

use std::rc::Rc;

use super::{Call, Library, Op, Scalar, Trait, Value, Vector};
use crate::algebra::{Element, Int, IntTuple, Iter, Layout, Leaf, Pointer, Space, Tensor};
use crate::diagnostic::{Result, ensure, error};

/// In bytes: what `cudaMalloc` and `hipMalloc` promise, and what FlyDSL gives dynamic shared memory.
const GLOBAL_ALIGN: i64 = 256;
const SHARED_ALIGN: i64 = 1024;

pub const OPS: &[Op] = &[
    Op::new("smem", "dtype, layout, align=", |call| allocate(call, Space::Shared, SHARED_ALIGN))
        .traits(&[Trait::NoTensor(1)])
        .help("A tensor in shared memory; `align` is in bytes.")
        .example(
            "smem(Float16, (8,8):(8,1))",
            "!fly.memref<f16, shared, (8,8):(8,1), align<1024>>",
        ),
    Op::new("gmem", "dtype, layout, align=", |call| allocate(call, Space::Global, GLOBAL_ALIGN))
        .traits(&[Trait::NoTensor(1)])
        .help("A tensor in global memory; `align` is in bytes.")
        .example("gmem(Float32, 64:1)", "!fly.memref<f32, global, 64:1, align<256>>"),
    Op::new("make_view", "iter|iterator, layout, stride=", make_view)
        .aliases(&["make_tensor"])
        .mlir("fly.make_view")
        .traits(&[Trait::NoTensor(1)])
        .help("A memref from a pointer, or a coordinate tensor from a base coordinate.")
        .example("make_view(!fly.ptr<f16, global>, 8:1)", "!fly.memref<f16, global, 8:1>"),
    Op::new("make_identity_tensor", "shape", make_identity_tensor)
        .help("The tensor that holds each coordinate at that coordinate.")
        .example("make_identity_tensor((4,8))", "!fly.coord_tensor<(0,0), (4,8):(1E0,1E1)>"),
    Op::new("make_fragment_layout_like", "x", |call| Ok(fragment_layout(call)?.into()))
        .mlir("fly.make_fragment_layout_like")
        .help("The register layout for a partition: mode 0 compact, the rest in stride order.")
        .example("make_fragment_layout_like((4,2,2):(8,100,50))", "!fly.layout<(4,2,2):(1,8,4)>"),
    Op::new("make_fragment_like", "x, dtype=", make_fragment_like)
        .aliases(&["make_rmem_tensor_like"])
        .mlir("fly.make_fragment_like")
        .help("Registers for a partition, of its element type or of `dtype`.")
        .example("make_fragment_like(4:8, Float32)", "!fly.memref<f32, register, 4:1>"),
    Op::new("make_tensor_like", "x, dtype=", |call| {
        registers_like(call, layout_or_shape(call, 0)?.layout.like()?)
    })
    .help("Registers with the compact layout whose leaves are in the order of these strides.")
    .example("make_tensor_like((8,8):(16,1), Float32)", "!fly.memref<f32, register, (8,8):(8,1)>"),
    Op::new("make_rmem_tensor", "layout, dtype", make_rmem_tensor)
        .aliases(&["make_fragment"])
        .traits(&[Trait::Static(0)])
        .help("A tensor in registers, with this layout or shape.")
        .example("make_rmem_tensor((2,4), Float32)", "!fly.memref<f32, register, (2,4):(1,2)>"),
    Op::new("make_gmem_ptr", "pointer", |call| in_space(call, Space::Global))
        .help("The pointer, as one into global memory.")
        .example("make_gmem_ptr(!fly.ptr<f16, generic>)", "!fly.ptr<f16, global>"),
    Op::new("make_smem_ptr", "pointer, swizzle=", |call| in_space(call, Space::Shared))
        .help("The pointer, as one into shared memory.")
        .example("make_smem_ptr(!fly.ptr<f16, generic>)", "!fly.ptr<f16, shared>"),
    Op::new("get_dyn_shared", "dtype=", get_dyn_shared)
        .mlir("fly.get_dyn_shared")
        .help("The start of dynamic shared memory.")
        .example("get_dyn_shared(Float16)", "!fly.ptr<f16, shared, align<1024>>"),
    Op::new("add_offset", "pointer, offset", add_offset)
        .mlir("fly.add_offset")
        .help("Moves a pointer by so many elements, or a base coordinate.")
        .example("add_offset(get_dyn_shared(Float16), 4)", "!fly.ptr<f16, shared, align<8>>"),
    Op::new("apply_swizzle", "pointer, swizzle", |call| {
        Ok(swizzled(call, pointer(call, 0)?, 1)?.into())
    })
    .mlir("fly.apply_swizzle")
    .help("A pointer whose byte addresses pass through a swizzle.")
    .example(
        "apply_swizzle(get_dyn_shared(), S<3,4,3>)",
        "!fly.ptr<i8, shared, align<16>, S<3,4,3>>",
    ),
    Op::new("recast_iter", "dtype, pointer", |call| {
        Ok(recast_pointer(call, 1, Some(call.get(0)?))?.into())
    })
    .help("The same address, as a pointer to another element type.")
    .example("recast_iter(Float16, get_dyn_shared())", "!fly.ptr<f16, shared, align<1024>>"),
    Op::new("recast_ptr", "pointer, swizzle|swizzle_=, dtype=", recast_ptr)
        .help("CuTe DSL's way to give a pointer a swizzle on bytes, another element type, or both.")
        .example("recast_ptr(get_dyn_shared(), dtype=Int32)", "!fly.ptr<i32, shared, align<1024>>"),
    Op::new("recast_tensor", "memref, dtype", recast_tensor)
        .aliases(&["recast"])
        .traits(&[Trait::Memref(0)])
        .help("The same bytes, as a tensor of another element type.")
        .example(
            "recast_tensor(gmem(Float16, 8:1), Int32)",
            "!fly.memref<i32, global, 4:1, align<256>>",
        ),
    Op::new("ptrtoint", "pointer", ptrtoint)
        .mlir("fly.ptrtoint")
        .help("The address: 32 bits in shared memory, 64 in global memory.")
        .example("ptrtoint(get_dyn_shared())", "i32"),
    Op::new("decomposition", "tensor", |call| Ok(call.get::<Tensor>(0)?.decompose()?.into()))
        .mlir("fly.decomposition")
        .traits(&[Trait::Tensor(0)])
        .help("Moves a composed layout's offset into the pointer, and leaves the plain layout.")
        .example(
            "decomposition(smem(Float16, S<3,3,3> o 64 o 8:1))",
            "!fly.memref<f16, shared, 8:1, align<16>>",
        ),
    Op::new("memref_load", "tensor, coord", |call| load(call, &call.get(0)?, &call.get(1)?))
        .mlir("fly.memref.load")
        .traits(&[Trait::Tensor(0)])
        .help("A memref's element, or a coordinate tensor's coordinate.")
        .example("memref_load(make_identity_tensor((4,8)), 9)", "!fly.int_tuple<(1,2)>"),
    Op::new("memref_load_vec", "tensor", load_vec)
        .mlir("fly.memref.load_vec")
        .member("load")
        .traits(&[Trait::Tensor(0)])
        .help("All elements of a tensor of static size, as one vector.")
        .example("memref_load_vec(gmem(Float32, (2,4):(1,2)))", "vector<8xf32>"),
];

/// A layout, or a shape that stands for its column-major layout.
fn layout_or_shape(call: &Call, index: usize) -> Result<Tensor> {
    match call.value(index) {
        Some(Value::Tuple(shape)) => Ok(Layout::compact(shape).map_err(|e| e.blame(index))?.into()),
        _ => call.get(index),
    }
}

fn pointer(call: &Call, index: usize) -> Result<Pointer> {
    call.get(index).map(Rc::unwrap_or_clone)
}

fn allocate(call: &Call, space: Space, align: i64) -> Result<Value> {
    let align = call.opt(2)?.unwrap_or(align);
    if align <= 0 || align.count_ones() != 1 {
        return Err(call.mismatch(2, "a power of two"));
    }
    let (pointer, layout) =
        (Pointer::new(call.get(0)?, space).aligned(align), layout_or_shape(call, 1)?);
    ensure!(!layout.layout.has_basis(), "{layout} yields coordinates, and memory needs offsets");
    Ok(layout.with_iter(Iter::Pointer(pointer)).into())
}

fn make_view(call: &mut Call) -> Result<Value> {
    let iter = match call.value(0) {
        Some(Value::Pointer(pointer)) => Iter::Pointer(Pointer::clone(pointer)),
        Some(Value::Tuple(base)) => Iter::Coord(base.clone()),
        _ => return Err(call.mismatch(0, "a pointer or a coordinate")),
    };
    let layout = match call.value(2) {
        Some(Value::Text(order)) if &**order == "LayoutRight" => {
            Layout::row_major(&call.get(1)?)?.into()
        }
        None | Some(Value::Text(_)) => layout_or_shape(call, 1)?,
        Some(_) => Layout::new(&call.get(1)?, &call.get(2)?)?.into(),
    };
    Ok(layout.with_iter(iter).into())
}

fn make_identity_tensor(call: &mut Call) -> Result<Value> {
    let layout = Layout::identity(&call.get(0)?)?;
    let origin = layout.map(|_| Leaf::Int(Int::ZERO));
    Ok(Tensor::from(layout).with_iter(Iter::Coord(origin.into())).into())
}

fn fragment_layout(call: &Call) -> Result<Layout> {
    let fragment = layout_or_shape(call, 0)?.layout.fragment_like().map_err(|e| e.blame(0))?;
    // FlyDSL lifts the modes of a lone rest to the top level.
    if call.library == Library::Fly && fragment.rank() == 2 {
        fragment.ungroup(1)
    } else {
        Ok(fragment)
    }
}

fn registers(layout: Tensor, element: Element) -> Value {
    layout.with_iter(Iter::Pointer(Pointer::new(element, Space::Register))).into()
}

fn make_fragment_like(call: &mut Call) -> Result<Value> {
    registers_like(call, fragment_layout(call)?)
}

fn registers_like(call: &Call, layout: Layout) -> Result<Value> {
    let element = call.opt(1)?.or(layout_or_shape(call, 0)?.element());
    let element =
        element.ok_or_else(|| call.mismatch(1, "given, since only a memref has its own"))?;
    Ok(registers(layout.into(), element))
}

fn make_rmem_tensor(call: &mut Call) -> Result<Value> {
    Ok(registers(layout_or_shape(call, 0)?, call.get(1)?))
}

fn in_space(call: &Call, space: Space) -> Result<Value> {
    Ok(swizzled(call, Pointer { space, ..pointer(call, 0)? }, 1)?.into())
}

fn get_dyn_shared(call: &mut Call) -> Result<Value> {
    let element = call.opt(0)?.unwrap_or(Element::I8);
    Ok(Pointer::new(element, Space::Shared).aligned(SHARED_ALIGN).into())
}

pub(super) fn add_offset(call: &mut Call) -> Result<Value> {
    match call.value(0) {
        Some(Value::Tuple(base)) => Ok(base.plus(&call.get(1)?)?.into()),
        _ => Ok(pointer(call, 0)?.advance(&call.get(1)?)?.into()),
    }
}

fn swizzled(call: &Call, pointer: Pointer, swizzle: usize) -> Result<Pointer> {
    Ok(call.opt(swizzle)?.map_or_else(|| pointer.clone(), |swizzle| pointer.swizzled(swizzle)))
}

fn recast_pointer(call: &Call, index: usize, element: Option<Element>) -> Result<Pointer> {
    let old = pointer(call, index)?;
    old.recast(element.unwrap_or(old.element))
}

fn recast_ptr(call: &mut Call) -> Result<Value> {
    Ok(swizzled(call, recast_pointer(call, 0, call.opt(2)?)?, 1)?.into())
}

fn recast_tensor(call: &mut Call) -> Result<Value> {
    let (tensor, element) = (call.get::<Tensor>(0)?, call.get::<Element>(1)?);
    let old = tensor.pointer().ok_or_else(|| call.mismatch(0, "a memref"))?;
    let layout = tensor.without_iter().recast(old.element.bits().into(), element.bits().into())?;
    Ok(layout.with_iter(Iter::Pointer(old.recast(element)?)).into())
}

fn ptrtoint(call: &mut Call) -> Result<Value> {
    let element = match pointer(call, 0)?.space {
        Space::Shared => Element::I32,
        Space::Global => Element::I64,
        space => {
            return Err(error!("only global and shared pointers have an address, not {space}"));
        }
    };
    Ok(Scalar { element, int: None }.into())
}

pub(super) fn load(call: &mut Call, tensor: &Tensor, coord: &IntTuple) -> Result<Value> {
    let Some(element) = tensor.element() else { return Ok(tensor.crd2idx(coord)?.into()) };
    tensor.layout.pair_with(coord)?;
    if let Ok(offset) = tensor.crd2idx(coord)
        && offset.is_static()
    {
        call.note(format!("this is element {offset} of the buffer"));
    }
    Ok(Scalar { element, int: None }.into())
}

fn load_vec(call: &mut Call) -> Result<Value> {
    let tensor: Tensor = call.get(0)?;
    ensure!(!tensor.layout.has_basis(), "a vector holds numbers, and {tensor} holds coordinates");
    let length = tensor.layout.size()?.require_static("a vector's length")?;
    Ok(Vector { length, element: tensor.element().unwrap_or(Element::I32) }.into())
}
