//! Between values and the Rust types that operations work on.

use std::rc::Rc;

use super::value::Value;
use crate::algebra::{Element, Int, IntTuple, Layout, Leaf, Nest, Swizzle, Tensor, Tile, TileMode};
use crate::diagnostic::{Result, ensure};

/// A type that an operand can be read as.
pub trait FromValue: Sized {
    /// What a message calls the expected operand.
    const NOUN: &str;

    /// `None` for a value of another kind; an error for one of the right kind that will not do.
    fn from_value(value: &Value) -> Result<Option<Self>>;
}

/// Implements [`FromValue`] from the arms of a match.
macro_rules! readable {
    ($type:ty, $noun:literal, $($pattern:pat $(if $guard:expr)? => $result:expr),+ $(,)?) => {
        impl FromValue for $type {
            const NOUN: &str = $noun;

            fn from_value(value: &Value) -> Result<Option<Self>> {
                Ok(match value {
                    $($pattern $(if $guard)? => $result,)+
                    _ => None,
                })
            }
        }
    };
}

readable!(bool, "True or False",
    Value::Bool(truth) => Some(*truth),
    int @ Value::Tuple(_) => i64::from_value(int)?.map(|int| int != 0),
);
readable!(Rc<str>, "a text", Value::Text(text) => Some(text.clone()));
readable!(Swizzle, "a swizzle", Value::Swizzle(swizzle) => Some(*swizzle));
readable!(Element, "an element type, such as Float16", Value::Element(element) => Some(*element));
readable!(Layout, "a layout", Value::Layout(layout) => Some(Layout::clone(layout)));
readable!(Rc<Layout>, "a layout", Value::Layout(layout) => Some(layout.clone()));
readable!(Tensor, "a layout or a tensor",
    Value::Layout(layout) => Some(Layout::clone(layout).into()),
    Value::Tensor(tensor) => Some(Tensor::clone(tensor)),
);
readable!(IntTuple, "an int or a tuple of ints",
    Value::Tuple(tuple) => Some(IntTuple::clone(tuple)),
    Value::None => Some(IntTuple::keep()),
    Value::Scalar(scalar) => scalar.int.clone().map(Into::into),
    list @ Value::List(_) => Vec::from_value(list)?.map(Nest::list),
);
readable!(Int, "an int",
    Value::Tuple(tuple) => tuple.int().ok().cloned(),
    Value::Scalar(scalar) => scalar.int.clone(),
    Value::Bool(truth) => Some(i64::from(*truth).into()),
);
readable!(Tile, "a layout, a tile or a shape",
    Value::Tile(tile) => Some(Tile::clone(tile)),
    Value::Layout(layout) => Some(Nest::leaf(TileMode::Layout(layout.clone()))),
    Value::Tuple(shape) => Some(Tile::from_shape(shape)?),
    Value::None => Some(Nest::leaf(TileMode::Keep)),
    list @ Value::List(_) => Vec::from_value(list)?.map(Nest::list),
);

impl FromValue for i64 {
    const NOUN: &str = "a static int";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Int::from_value(value)?.map(|int| int.require_static("this int")).transpose()
    }
}

impl FromValue for usize {
    const NOUN: &str = "a static int";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        let Some(index) = i64::from_value(value)? else { return Ok(None) };
        ensure!(u32::try_from(index).is_ok(), "{index} is not an index or a count");
        Ok(Some(index as usize))
    }
}

impl FromValue for Value {
    const NOUN: &str = "a value";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(Some(value.clone()))
    }
}

/// The items of a list or the modes of a tuple; anything else is a list of one.
impl<T: FromValue> FromValue for Vec<T> {
    const NOUN: &str = T::NOUN;

    fn from_value(value: &Value) -> Result<Option<Self>> {
        value.items().iter().map(T::from_value).collect()
    }
}

impl Value {
    /// The items of a list or the modes of a tuple; anything else is its own only item.
    pub fn items(&self) -> Vec<Self> {
        match self {
            Self::List(items) => items.to_vec(),
            Self::Tuple(tuple) => tuple.modes().map(Self::from).collect(),
            _ => vec![self.clone()],
        }
    }
}

macro_rules! into_value {
    ($($type:ty => |$name:ident| $value:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($name: $type) -> Self {
                $value
            }
        }
    )*};
}

into_value! {
    bool => |truth| Self::Bool(truth),
    &str => |text| Self::Text(text.into()),
    i64 => |int| IntTuple::from(int).into(),
    Int => |int| IntTuple::from(int).into(),
    Leaf => |leaf| IntTuple::leaf(leaf).into(),
    IntTuple => |tuple| Self::Tuple(Rc::new(tuple)),
    Layout => |layout| Self::Layout(Rc::new(layout)),
    Tile => |tile| Self::Tile(Rc::new(tile)),
    Swizzle => |swizzle| Self::Swizzle(swizzle),
    Element => |element| Self::Element(element),
    Vec<Value> => |items| Self::List(items.into()),
    Tensor => |tensor| match tensor.is_plain() {
        true => tensor.layout.into(),
        false => Self::Tensor(Rc::new(tensor)),
    },
}
