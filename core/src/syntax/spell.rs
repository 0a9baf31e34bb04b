//! Writes a value as source in each library's spelling. What it writes reads back to the same value.

use crate::algebra::{
    Dim, Element, Inner, Int, IntTuple, Iter, Layout, Leaf, Part, Space, Stage, Swizzle, Tensor,
    TileMode,
};
use crate::diagnostic::{Result, error};
use crate::ops::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The notation that both libraries print, which is the shortest in a script.
    Notation,
    Fly,
    Dsl,
    Cpp,
    Mlir,
}

impl Spelling {
    /// What Copy out offers.
    pub const ALL: [Self; 4] = [Self::Fly, Self::Dsl, Self::Cpp, Self::Mlir];

    pub const fn name(self) -> &'static str {
        ["Notation", "FlyDSL Python", "CuTe DSL", "CuTe C++", "MLIR"][self as usize]
    }
}

/// `value` as text for a kernel. A run-time int gets a name and a line of its own, for the user to fill in.
///
/// Python and C++ have no text for a pointer, so for a memref they give its layout.
pub fn spell(value: &Value, spelling: Spelling) -> Result<String> {
    let mut speller = Speller { spelling, inputs: Some(Vec::new()), remarks: Vec::new() };
    let text = match value {
        Value::Tensor(tensor) if tensor.pointer().is_some() && !speller.is_literal() => {
            speller.value(&layout_of(tensor)?.into())?
        }
        _ => speller.value(value)?,
    };
    let (auto, end, comment) =
        if spelling == Spelling::Cpp { ("auto ", ";", "//") } else { ("", "", "#") };
    let remarks = speller.remarks.iter().map(|remark| format!("{comment} {remark}\n"));
    let inputs = speller.inputs.iter().flatten().enumerate();
    let inputs = inputs.map(|(index, int)| {
        format!("{auto}n{} = {int}{end}  {comment} known at run time\n", index + 1)
    });
    Ok(remarks.chain(inputs).chain([text]).collect())
}

/// `value` as one expression for a script.
pub fn spell_inline(value: &Value, spelling: Spelling) -> Result<String> {
    Speller { spelling, inputs: None, remarks: Vec::new() }.value(value)
}

/// The layout that gives a memref's offsets from its pointer, with a swizzle on the pointer moved into it.
fn layout_of(tensor: &Tensor) -> Result<Tensor> {
    let layout = tensor.without_iter();
    let Some((pointer, Some(swizzle))) = tensor.pointer().map(|pointer| (pointer, pointer.swizzle))
    else {
        return Ok(layout);
    };
    let swizzle = swizzle.recast(8, pointer.element.bits().into())?;
    Tensor::composed(Inner::Swizzle(swizzle), pointer.offset.clone().into(), &layout)
}

pub(super) struct Speller {
    pub spelling: Spelling,
    /// The run-time ints named so far; `None` where they are written in place.
    inputs: Option<Vec<Int>>,
    /// What the reader of the text must be told.
    pub remarks: Vec<String>,
}

impl Speller {
    fn is_literal(&self) -> bool {
        matches!(self.spelling, Spelling::Notation | Spelling::Mlir)
    }

    /// `name(operands)` with the library's prefix.
    pub fn call(&self, name: &str, operands: &[String]) -> String {
        let prefix = match self.spelling {
            Spelling::Fly => "fx.",
            Spelling::Dsl => "cute.",
            _ => "",
        };
        format!("{prefix}{name}({})", operands.join(", "))
    }

    pub fn value(&mut self, value: &Value) -> Result<String> {
        let has_basis = match value {
            Value::Layout(layout) => layout.has_basis() && layout.is_static(),
            Value::Tuple(tuple) => {
                tuple.leaves().any(|leaf| matches!(leaf, Leaf::Basis(..))) && tuple.is_static()
            }
            _ => false,
        };
        Ok(match (value, self.spelling) {
            (Value::Element(element), Spelling::Notation) => element.python_name().into(),
            (Value::Element(element), Spelling::Fly) => format!("fx.{}", element.python_name()),
            (Value::Element(element), Spelling::Dsl) => {
                format!("cutlass.{}", element.python_name())
            }
            (Value::Element(element), Spelling::Cpp) => {
                element.cpp_name().unwrap_or(element.python_name()).into()
            }
            (Value::List(items), _) if self.spelling != Spelling::Cpp => {
                let items =
                    items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>>>()?;
                format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
            }
            (
                Value::Tuple(_)
                | Value::Layout(_)
                | Value::Tensor(_)
                | Value::Tile(_)
                | Value::Swizzle(_)
                | Value::Pointer(_),
                Spelling::Mlir,
            ) => value.to_string(),
            // FlyDSL's Python has no literal for a basis.
            (_, Spelling::Fly) if has_basis => format!("fx.static(ir.Type.parse(\"{value}\"))"),
            (Value::Tuple(tuple), _) => self.tuple(tuple, "Shape", "make_shape"),
            (Value::Layout(layout), _) => self.layout(layout),
            (Value::Tensor(tensor), _) => self.tensor(tensor)?,
            (Value::Tile(tile), _) => self.tile(tile.part())?,
            (Value::Swizzle(swizzle), _) => self.swizzle(*swizzle),
            (Value::Pointer(_), Spelling::Notation) => value.to_string(),
            (Value::Linear(layout), _) => {
                let none = || {
                    error!(
                        "no CuTe layout is the same function, since its bases XOR into each other"
                    )
                };
                self.value(&layout.to_cute().ok_or_else(none)?.into())?
            }
            (Value::None, _) => self.leaf(&Leaf::Keep),
            _ => self.hardware(value)?,
        })
    }

    fn int(&mut self, int: &Int) -> String {
        match (int.as_static(), &mut self.inputs) {
            (Some(int), _) if self.spelling == Spelling::Cpp => format!("{}{{}}", cpp_int(int)),
            (Some(int), _) => int.to_string(),
            (None, Some(_)) if self.spelling == Spelling::Notation => int.to_string(),
            (None, Some(inputs)) => {
                let index = inputs.iter().position(|input| input == int).unwrap_or(inputs.len());
                if index == inputs.len() {
                    inputs.push(int.clone());
                }
                format!("n{}", index + 1)
            }
            // A symbol without a dot is a variable of the script.
            (None, None) => Some(int.formula())
                .filter(|name| !name.contains(['.', '#', ' ']))
                .unwrap_or_else(|| int.to_string()),
        }
    }

    fn leaf(&mut self, leaf: &Leaf) -> String {
        match (leaf, self.spelling) {
            (Leaf::Int(int), _) => self.int(int),
            (Leaf::Keep, Spelling::Cpp) => "_".into(),
            (Leaf::Keep, _) => "None".into(),
            (Leaf::Basis(..), Spelling::Notation | Spelling::Mlir) => leaf.to_string(),
            (Leaf::Basis(scale, axis), spelling) => {
                let (scale, path) = (
                    self.int(scale),
                    axis.path().map(|index| index.to_string()).collect::<Vec<_>>().join(", "),
                );
                match spelling {
                    Spelling::Cpp => format!("{scale} * E<{path}>{{}}"),
                    _ => format!("cute.ScaledBasis({scale}, [{path}])"),
                }
            }
        }
    }

    /// In C++, a static tuple is the type `template` and any other a call of `maker`.
    fn tuple(&mut self, tuple: &IntTuple, template: &str, maker: &str) -> String {
        match cpp_type(tuple.part(), template).filter(|_| self.spelling == Spelling::Cpp) {
            Some(name) => format!("{name}{{}}"),
            None => self.modes(tuple.part(), maker),
        }
    }

    fn modes(&mut self, tuple: Part<Leaf>, maker: &str) -> String {
        if let Some(leaf) = tuple.as_leaf() {
            return self.leaf(leaf);
        }
        let modes: Vec<_> = tuple.modes().map(|mode| self.modes(mode, maker)).collect();
        match self.spelling {
            Spelling::Cpp => self.call(maker, &modes),
            _ => format!(
                "({}{})",
                modes.join(if self.is_literal() { "," } else { ", " }),
                if modes.len() == 1 { "," } else { "" }
            ),
        }
    }

    pub fn layout(&mut self, layout: &Layout) -> String {
        if let Some(name) = cpp_layout_type(layout).filter(|_| self.spelling == Spelling::Cpp) {
            return format!("{name}{{}}");
        }
        let shape = self.tuple(&layout.shape(), "Shape", "make_shape");
        let stride = self.tuple(&layout.map(Dim::step), "Stride", "make_stride");
        match self.spelling {
            Spelling::Notation | Spelling::Mlir => format!("{shape}:{stride}"),
            Spelling::Dsl => self.call("make_layout", &[shape, format!("stride={stride}")]),
            _ => self.call("make_layout", &[shape, stride]),
        }
    }

    fn swizzle(&self, swizzle: Swizzle) -> String {
        let Swizzle { bits, base, shift } = swizzle;
        match self.spelling {
            Spelling::Notation | Spelling::Mlir => swizzle.to_string(),
            Spelling::Fly => format!("fx.static(fx.SwizzleType.get({bits}, {base}, {shift}))"),
            Spelling::Dsl => format!("cute.make_swizzle({bits}, {base}, {shift})"),
            Spelling::Cpp => format!("Swizzle<{bits},{base},{shift}>{{}}"),
        }
    }

    pub fn tile(&mut self, tile: Part<TileMode>) -> Result<String> {
        Ok(match tile.as_leaf() {
            _ if self.spelling == Spelling::Notation && tile.rank() > 1 => tile.to_string(),
            Some(TileMode::Keep) => self.leaf(&Leaf::Keep),
            Some(TileMode::Extent(extent)) => self.int(extent),
            Some(TileMode::Layout(layout)) => self.value(&Value::Layout(layout.clone()))?,
            None => {
                let modes = tile.modes().map(|mode| self.tile(mode)).collect::<Result<Vec<_>>>()?;
                self.call("make_tile", &modes)
            }
        })
    }

    fn tensor(&mut self, tensor: &Tensor) -> Result<String> {
        let layout = self.composed(&tensor.stages, &tensor.layout)?;
        Ok(match &tensor.iter {
            Iter::Bare => layout,
            Iter::Coord(base) => {
                let base = self.tuple(base, "Coord", "make_coord");
                match self.spelling {
                    Spelling::Cpp => format!("make_tensor(make_inttuple_iter({base}), {layout})"),
                    Spelling::Dsl => self.call("make_tensor", &[base, layout]),
                    _ => self.call("make_view", &[base, layout]),
                }
            }
            Iter::Pointer(pointer) => {
                let (element, align) = (pointer.element.python_name(), pointer.align);
                match (pointer.space, pointer.swizzle) {
                    (Space::Shared, None) => format!("smem({element}, {layout}, align={align})"),
                    (Space::Global, None) => format!("gmem({element}, {layout}, align={align})"),
                    _ => Value::from(tensor.clone()).to_string(),
                }
            }
        })
    }

    fn composed(&mut self, stages: &[Stage], layout: &Layout) -> Result<String> {
        let Some((stage, before)) = stages.split_last() else {
            return self.value(&layout.clone().into());
        };
        let outer = self.composed(before, layout)?;
        let outer =
            if self.is_literal() && !before.is_empty() { format!("[{outer}]") } else { outer };
        if let (Inner::Swizzle(swizzle), Some(bits), true) =
            (&stage.inner, stage.on_bytes, stage.offset == 0.into())
        {
            let Swizzle { bits: b, base, shift } = swizzle.recast(bits.into(), 8)?;
            match (self.spelling, cpp_layout_type(layout).filter(|_| before.is_empty())) {
                (Spelling::Notation, _) => {
                    return Ok(format!(
                        "Sw<{b},{base},{shift}> o smem_ptr[{bits}b](unset) o {outer}"
                    ));
                }
                (Spelling::Cpp, Some(outer)) => {
                    return Ok(format!(
                        "ComposedLayout<Swizzle<{b},{base},{shift}>, smem_ptr_flag_bits<{bits}>, {outer}>{{}}"
                    ));
                }
                _ => {}
            }
        }
        let inner = match &stage.inner {
            Inner::Swizzle(swizzle) => self.swizzle(*swizzle),
            Inner::Layout(inner) => self.tensor(inner)?,
        };
        let offset = self.value(&stage.offset.clone().into())?;
        Ok(match self.spelling {
            Spelling::Notation | Spelling::Mlir => format!("{inner} o {offset} o {outer}"),
            Spelling::Cpp
                if matches!(stage.inner, Inner::Swizzle(_))
                    && stage.offset == 0.into()
                    && before.is_empty() =>
            {
                self.call("composition", &[inner, outer])
            }
            _ => self.call("make_composed_layout", &[inner, offset, outer]),
        })
    }
}

/// An element type to stand for a width, where a text gives nothing more.
pub fn element_of_width(bits: i64) -> Result<Element> {
    let usual = [Element::F16, Element::F32, Element::F64];
    let mut elements = usual.iter().chain(Element::ALL).copied();
    elements
        .find(|element| i64::from(element.bits()) == bits)
        .ok_or_else(|| error!("no element type has {bits} bits"))
}

/// CuTe has a short name only for some ints.
fn cpp_int(int: i64) -> String {
    if (0..=10).contains(&int) || ((16..=4096).contains(&int) && int.count_ones() == 1) {
        format!("_{int}")
    } else {
        format!("Int<{int}>")
    }
}

/// The C++ type of a tuple of static ints.
fn cpp_type(tuple: Part<Leaf>, template: &str) -> Option<String> {
    match tuple.as_leaf() {
        Some(leaf) => Some(cpp_int(leaf.int().ok()?.as_static()?)),
        None => {
            let modes =
                tuple.modes().map(|mode| cpp_type(mode, template)).collect::<Option<Vec<_>>>()?;
            Some(format!("{template}<{}>", modes.join(",")))
        }
    }
}

fn cpp_layout_type(layout: &Layout) -> Option<String> {
    let (shape, stride) =
        (cpp_type(layout.shape().part(), "Shape")?, cpp_type(layout.stride().part(), "Stride")?);
    Some(format!("Layout<{shape}, {stride}>"))
}
