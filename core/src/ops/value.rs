//! What a statement can evaluate to.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::convert::FromValue;
use crate::algebra::{Element, Int, IntTuple, Layout, Pointer, Swizzle, Tensor, Tile};
use crate::diagnostic::{Result, ensure};

/// The most leaves and tuples, counted together, in one value.
pub const MAX_NODES: usize = 4096;
/// The deepest nesting of one value.
pub const MAX_DEPTH: usize = 32;

/// Declares [`Value`]. Each line gives a variant, its type, what messages call it, and the text
/// around the type's own `Display`; it also gets `From` and [`FromValue`] for `Rc` of the type.
macro_rules! values {
    ($($variant:ident($type:ty) $noun:literal $format:literal,)*) => {
        /// Cheap to clone. It prints as its MLIR type, where it has one.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Value {
            /// Python's `None`, which is also the `*` of a slice.
            None,
            Bool(bool),
            Text(Rc<str>),
            /// A Python list, several results, or a tuple that holds more than ints.
            List(Rc<[Value]>),
            /// An int, or a tuple of them.
            Tuple(Rc<IntTuple>),
            Layout(Rc<Layout>),
            /// A composed layout, a memref or a coordinate tensor; never a plain layout.
            Tensor(Rc<Tensor>),
            Tile(Rc<Tile>),
            Swizzle(Swizzle),
            Element(Element),
            $($variant(Rc<$type>),)*
        }

        $(
            impl From<$type> for Value {
                fn from(value: $type) -> Self {
                    Self::$variant(Rc::new(value))
                }
            }

            impl FromValue for Rc<$type> {
                const NOUN: &str = $noun;

                fn from_value(value: &Value) -> Result<Option<Self>> {
                    Ok(if let Value::$variant(value) = value { Some(value.clone()) } else { None })
                }
            }
        )*

        impl Value {
            /// What a message calls it, such as "a layout".
            pub fn noun(&self) -> &'static str {
                match self {
                    Self::None => "None",
                    Self::Bool(_) => "a truth value",
                    Self::Text(_) => "a text",
                    Self::List(_) => "a list",
                    Self::Tuple(tuple) if tuple.as_leaf().is_some() => "an int",
                    Self::Tuple(_) => "an int tuple",
                    Self::Layout(_) => "a layout",
                    Self::Tensor(tensor) => match tensor.type_name() {
                        "memref" => "a memref",
                        "coord_tensor" => "a coordinate tensor",
                        _ => "a composed layout",
                    },
                    Self::Tile(_) => "a tile",
                    Self::Swizzle(_) => "a swizzle",
                    Self::Element(_) => "an element type",
                    $(Self::$variant(_) => $noun,)*
                }
            }
        }

        impl fmt::Display for Value {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self::None => f.write_str("None"),
                    Self::Bool(truth) => f.write_str(if *truth { "True" } else { "False" }),
                    Self::Text(text) => write!(f, "{text:?}"),
                    Self::List(items) => write_list(items, f),
                    Self::Tuple(tuple) => write!(f, "!fly.int_tuple<{tuple}>"),
                    Self::Layout(layout) => write!(f, "!fly.layout<{layout}>"),
                    Self::Tensor(tensor) => write!(f, "!fly.{}<{tensor}>", tensor.type_name()),
                    Self::Tile(tile) => write!(f, "!fly.tile<{tile}>"),
                    Self::Swizzle(swizzle) => write!(f, "!fly.swizzle<{swizzle}>"),
                    Self::Element(element) => element.fmt(f),
                    $(Self::$variant(value) => write!(f, $format, value),)*
                }
            }
        }
    };
}

values! {
    Pointer(Pointer) "a pointer" "!fly.ptr<{}>",
    Scalar(Scalar) "a scalar" "{}",
    Vector(Vector) "a vector" "{}",
    Subset(crate::algebra::Subset) "a subset" "{}",
    Graph(crate::dataflow::Graph) "a dataflow graph" "{}",
    Linear(crate::algebra::LinearLayout) "a Triton layout" "{}",
    MmaOp(super::MmaOp) "an MMA instruction" "{}",
    MmaAtom(crate::hardware::MmaAtom) "an MMA atom" "{}",
    CopyOp(crate::hardware::CopyOp) "a copy instruction" "{}",
    CopyAtom(crate::hardware::CopyAtom) "a copy atom" "{}",
    TiledCopy(crate::partition::TiledCopy) "a tiled copy" "{}",
    TiledMma(crate::partition::TiledMma) "a tiled MMA" "{}",
    ThrCopy(super::Slice<crate::partition::TiledCopy>) "a thread's slice of a tiled copy" "{}",
    ThrMma(super::Slice<crate::partition::TiledMma>) "a thread's slice of a tiled MMA" "{}",
    Owners(super::Owners) "a list of owners" "{}",
    Banks(crate::analysis::BankReport) "a count of bank conflicts" "{}",
    Coalescing(crate::analysis::CoalescingReport) "a count of sectors" "{}",
    Coverage(crate::analysis::Coverage) "a coverage" "{}",
    Kernel(crate::kernel::Plan) "a kernel" "{}",
}

fn write_list(items: &[Value], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str("(")?;
    for (index, item) in items.iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(")")
}

/// A run-time number outside any tuple. It prints as its type.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scalar {
    pub element: Element,
    /// What is known of it, where it came from a tuple.
    pub int: Option<Int>,
}

impl From<&Int> for Scalar {
    fn from(int: &Int) -> Self {
        let element = if int.is_wide() { Element::I64 } else { Element::I32 };
        Self { element, int: Some(int.clone()) }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.element.fmt(f)
    }
}

/// The contents of a memref, loaded at once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vector {
    pub length: i64,
    pub element: Element,
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vector<{}x{}>", self.length, self.element)
    }
}

impl Value {
    /// A written tuple: an int tuple if it holds only ints, `*` and such tuples, else a list.
    pub fn tuple(items: Vec<Self>) -> Self {
        let mode = |item: &Self| match item {
            Self::List(_) => None,
            _ => IntTuple::from_value(item).ok()?,
        };
        match items.iter().map(mode).collect::<Option<Vec<_>>>() {
            Some(modes) => IntTuple::list(modes).into(),
            None => Self::List(items.into()),
        }
    }

    /// Refuses a value past [`MAX_NODES`] or [`MAX_DEPTH`]; else counts its nodes.
    pub fn check_size(&self) -> Result<usize> {
        let mut left = MAX_NODES;
        self.count(&mut left, MAX_DEPTH)?;
        Ok(MAX_NODES - left)
    }

    fn count(&self, left: &mut usize, levels: usize) -> Result<()> {
        let deep =
            |nodes: usize, depth: &dyn Fn() -> usize| (nodes, nodes > levels && depth() > levels);
        let (nodes, too_deep) = match self {
            Self::Tuple(tuple) => deep(tuple.node_count(), &|| tuple.depth()),
            Self::Layout(layout) => deep(layout.node_count(), &|| layout.depth()),
            Self::Tensor(tensor) => deep(tensor.layout.node_count(), &|| tensor.layout.depth()),
            Self::Tile(tile) => {
                let inside =
                    tile.leaves().filter_map(|mode| Some(mode.to_layout()?.node_count() - 1));
                deep(tile.node_count() + inside.sum::<usize>(), &|| tile.depth())
            }
            Self::List(_) => (1, levels == 0),
            _ => (1, false),
        };
        ensure!(!too_deep, "this value is nested deeper than the limit of {MAX_DEPTH}");
        ensure!(nodes <= *left, "this value has more modes than the limit of {MAX_NODES}");
        *left -= nodes;
        match self {
            Self::List(items) => items.iter().try_for_each(|item| item.count(left, levels - 1)),
            _ => Ok(()),
        }
    }
}
