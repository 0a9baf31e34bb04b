//! FlyDSL's MLIR types, read straight into values. A dump has one on every line, so no tree is built.

use std::rc::Rc;

use crate::algebra::{
    Axis, Builder, Element, Inner, Int, IntTuple, Iter, Layout, Leaf, Pointer, Space, Swizzle,
    Tensor, TileMode,
};
use crate::diagnostic::{Error, Result, Span, error, nearest};
use crate::hardware::Target;
use crate::ops::{self, Context, Library, Value};

use super::reader::{MAX_NESTING, too_deep};

const FLY_TYPES: [&str; 12] = [
    "fly.int_tuple",
    "fly.layout",
    "fly.composed_layout",
    "fly.swizzle",
    "fly.tile",
    "fly.coord_tensor",
    "fly.ptr",
    "fly.memref",
    "fly.mma_atom",
    "fly.copy_atom",
    "fly.tiled_mma",
    "fly.tiled_copy",
];

/// Names each `?` after what holds it and its place there: `a.1`, `a.2` and so on.
pub struct Symbols<'a> {
    prefix: &'a str,
    count: usize,
}

impl<'a> Symbols<'a> {
    pub fn new(prefix: &'a str) -> Self {
        Self { prefix, count: 0 }
    }

    pub fn fresh(&mut self, divisibility: i64, wide: bool) -> Int {
        self.count += 1;
        Int::symbol(format!("{}.{}", self.prefix, self.count), divisibility, wide)
    }

    /// [`read_type`], going on with this numbering.
    pub fn read_type(&mut self, text: &str) -> Result<Value> {
        let mut reader = TypeReader { text, at: 0, depth: 0, symbols: self };
        let value = reader.type_or_print().map_err(|error| error.at(Span::new(0, text.len())))?;
        if reader.peek() == 0 { Ok(value) } else { Err(reader.expected("the end of the type")) }
    }
}

/// The value that a `!fly.*` or `!fly_rocdl.*` type stands for. An error's span is within `text`.
pub fn read_type(text: &str, symbol_prefix: &str) -> Result<Value> {
    Symbols::new(symbol_prefix).read_type(text)
}

struct TypeReader<'t, 's, 'p> {
    text: &'t str,
    at: usize,
    depth: usize,
    symbols: &'s mut Symbols<'p>,
}

impl<'t> TypeReader<'t, '_, '_> {
    /// The next byte that is not white space, or 0 at the end.
    fn peek(&mut self) -> u8 {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                next => return next.copied().unwrap_or(0),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    fn eat_text(&mut self, text: &str) -> bool {
        self.peek();
        let found = self.text[self.at..].starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    fn expected(&self, wanted: &str) -> Error {
        let end = self.text.ceil_char_boundary(self.at + 1);
        let error = match &self.text[self.at..end] {
            "" => error!("expected {wanted}, but the type ends"),
            found => error!("expected {wanted}, found `{found}`"),
        };
        error.at(Span::new(self.at.min(end.saturating_sub(1)), end))
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(too_deep(Span::new(0, self.at)));
        }
        self.depth += 1;
        let read = rule(self);
        self.depth -= 1;
        read
    }

    fn word(&mut self) -> (&'t str, Span) {
        self.peek();
        let (start, rest) = (self.at, &self.text[self.at..]);
        self.at += rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.#".contains(byte))
            .count();
        (&self.text[start..self.at], Span::new(start, self.at))
    }

    fn integer(&mut self) -> Result<i64> {
        let negative = self.eat(b'-');
        if !self.peek().is_ascii_digit() {
            return Err(self.expected("an integer"));
        }
        let start = self.at;
        self.at += self.text[start..].bytes().take_while(u8::is_ascii_digit).count();
        let too_large =
            |_| error!("this integer does not fit in 64 bits").at(Span::new(start, self.at));
        let value: i64 = self.text[start..self.at].parse().map_err(too_large)?;
        Ok(if negative { -value } else { value })
    }

    fn leaf(&mut self) -> Result<Leaf> {
        let scale = match self.peek() {
            b'*' | b'_' | b'N' if self.eat(b'*') || self.eat(b'_') || self.eat_text("None") => {
                return Ok(Leaf::Keep);
            }
            b'?' => {
                self.at += 1;
                let (mut divisibility, mut wide) = (1, false);
                if self.eat(b'{') {
                    wide = self.eat_text("i64");
                    self.eat_text("i32");
                    if self.eat_text("div") {
                        self.expect(b'=')?;
                        divisibility = self.integer()?.abs();
                    }
                    self.expect(b'}')?;
                }
                self.symbols.fresh(divisibility, wide)
            }
            _ => self.integer()?.into(),
        };
        let mut axis = Axis::NONE;
        while self.eat(b'E') {
            axis = axis.child(self.integer()?.try_into().unwrap_or(usize::MAX))?;
        }
        // CuTe lists the axes innermost first.
        let mut path = Vec::new();
        while self.eat(b'@') {
            path.push(self.integer()?.try_into().unwrap_or(usize::MAX));
        }
        let axis = path.into_iter().rev().try_fold(axis, |axis, index| axis.child(index))?;
        Ok(if axis.is_none() { Leaf::Int(scale) } else { Leaf::Basis(scale, axis) })
    }

    fn write_tuple(&mut self, out: &mut Builder<Leaf>) -> Result<()> {
        if !self.eat(b'(') {
            out.leaf(self.leaf()?);
            return Ok(());
        }
        let list = out.open();
        while self.peek() != b')' {
            self.nested(|reader| reader.write_tuple(out))?;
            if !self.eat(b',') {
                break;
            }
        }
        out.close(list);
        self.expect(b')')
    }

    fn tuple(&mut self) -> Result<IntTuple> {
        let mut out = Builder::new();
        self.write_tuple(&mut out)?;
        Ok(out.finish())
    }

    fn layout(&mut self) -> Result<Layout> {
        let shape = self.tuple()?;
        self.expect(b':')?;
        Layout::new(&shape, &self.tuple()?)
    }

    fn swizzle(&mut self) -> Result<Swizzle> {
        if self.eat_text("CS<") {
            return Err(error!("a coordinate swizzle, `CS<..>`, is not supported"));
        }
        let mut fields = [0; 3];
        self.expect(b'S')?;
        for (field, before) in fields.iter_mut().zip(*b"<,,") {
            self.expect(before)?;
            *field = self.integer()?;
        }
        self.expect(b'>')?;
        Swizzle::new(fields[0], fields[1], fields[2])
    }

    /// A plain or composed layout.
    fn composed(&mut self) -> Result<Tensor> {
        let mut inner = match self.peek() {
            b'S' | b'C' => Inner::Swizzle(self.swizzle()?),
            _ => {
                let layout = self.layout()?.into();
                if self.peek() != b'o' {
                    return Ok(layout);
                }
                Inner::Layout(Rc::new(layout))
            }
        };
        loop {
            self.expect(b'o')?;
            let offset = self.tuple()?;
            self.expect(b'o')?;
            let outer = if self.eat(b'[') {
                let outer = self.nested(Self::composed)?;
                self.expect(b']')?;
                outer
            } else {
                self.layout()?.into()
            };
            let composed = Tensor::composed(inner, offset, &outer)?;
            if self.peek() != b'o' {
                return Ok(composed);
            }
            inner = Inner::Layout(Rc::new(composed));
        }
    }

    fn write_tile(&mut self, out: &mut Builder<TileMode>) -> Result<()> {
        if self.eat(b'[') {
            let list = out.open();
            while self.peek() != b']' {
                self.nested(|reader| reader.write_tile(out))?;
                if !self.eat(b'|') && !self.eat(b';') {
                    break;
                }
            }
            out.close(list);
            return self.expect(b']');
        }
        let shape = self.tuple()?;
        if self.eat(b':') {
            out.leaf(TileMode::Layout(Rc::new(Layout::new(&shape, &self.tuple()?)?)));
        } else {
            out.part(crate::algebra::Tile::from_shape(&shape)?.part());
        }
        Ok(())
    }

    fn element_and_space(&mut self) -> Result<Pointer> {
        let (name, span) = self.word();
        let element = Element::from_mlir(name)
            .ok_or_else(|| error!("unknown element type `{name}`").at(span))?;
        self.expect(b',')?;
        let (name, span) = self.word();
        let unknown = || {
            error!("unknown address space `{name}`; write global, shared, register or #fly_rocdl.buffer_desc").at(span)
        };
        Ok(Pointer::new(element, Space::from_mlir(name).ok_or_else(unknown)?))
    }

    fn alignment_and_swizzle(&mut self, mut pointer: Pointer) -> Result<Pointer> {
        while self.eat(b',') {
            if self.eat_text("align<") {
                pointer.align = self.integer()?;
                if pointer.align <= 0 {
                    return Err(error!("an alignment must be positive, not {}", pointer.align));
                }
                self.expect(b'>')?;
            } else {
                pointer.swizzle = Some(self.swizzle()?).filter(|swizzle| swizzle.bits > 0);
            }
        }
        Ok(pointer)
    }

    /// FlyDSL prints a value as its class, with the fields of its type.
    fn type_or_print(&mut self) -> Result<Value> {
        if !self.peek().is_ascii_uppercase() {
            return self.any_type();
        }
        let class = self.word().0;
        self.expect(b'<')?;
        // Its `repr` holds the op that made it, which ends with the type.
        if self.eat_text("Value(") {
            self.at = self
                .text
                .rfind("-> !")
                .ok_or_else(|| error!("this print does not give the value's type"))?
                + 3;
            let value = self.any_type()?;
            self.at = self.text.len();
            return Ok(value);
        }
        let is_class = |kind: &&str| kind.replace('_', "").eq_ignore_ascii_case(class);
        let kind = match class {
            "Pointer" => "ptr",
            "Tensor" if self.peek().is_ascii_alphabetic() => "memref",
            "Tensor" => "coord_tensor",
            _ => FLY_TYPES.iter().map(|name| &name["fly.".len()..]).find(is_class).unwrap_or(class),
        };
        self.fields(kind)
    }

    fn any_type(&mut self) -> Result<Value> {
        self.expect(b'!')?;
        let (name, span) = self.word();
        let cute = match name.strip_prefix("cute.") {
            Some("shape" | "stride" | "coord") => Some("int_tuple"),
            kind => kind
                .filter(|kind| FLY_TYPES[..5].iter().any(|known| known["fly.".len()..] == **kind)),
        };
        if let Some(kind) = cute {
            self.expect(b'<')?;
            self.expect(b'"')?;
            return self.fields(kind);
        }
        if !FLY_TYPES.contains(&name) {
            return self.instruction(name).map_err(|error| match nearest(name, FLY_TYPES) {
                Some(meant) => error!("unknown type `!{name}`; did you mean `!{meant}`?").at(span),
                None => error,
            });
        }
        self.expect(b'<')?;
        self.fields(&name["fly.".len()..])
    }

    /// What follows the `<` of a type of this kind. The CuTe DSL has it in quotes.
    fn fields(&mut self, kind: &str) -> Result<Value> {
        let quoted = self.text[..self.at].ends_with('"');
        let value = match kind {
            "int_tuple" => self.tuple()?.into(),
            "layout" => self.layout()?.into(),
            "composed_layout" => self.composed()?.into(),
            "swizzle" => self.swizzle()?.into(),
            "tile" => {
                let mut out = Builder::new();
                self.write_tile(&mut out)?;
                out.finish().into()
            }
            "coord_tensor" => {
                let base = self.tuple()?;
                self.expect(b',')?;
                Tensor { iter: Iter::Coord(Rc::new(base)), ..self.composed()? }.into()
            }
            "ptr" => {
                let pointer = self.element_and_space()?;
                self.alignment_and_swizzle(pointer)?.into()
            }
            "memref" => {
                let pointer = self.element_and_space()?;
                self.expect(b',')?;
                let layout = self.composed()?;
                Tensor { iter: Iter::Pointer(self.alignment_and_swizzle(pointer)?), ..layout }
                    .into()
            }
            wrapper => self.wrapper(wrapper)?,
        };
        if quoted {
            self.expect(b'"')?;
        }
        self.expect(b'>')?;
        Ok(value)
    }

    /// An atom or a tiling, whose fields are the operands of the op that makes it.
    fn wrapper(&mut self, name: &str) -> Result<Value> {
        let mut operands = vec![self.nested(Self::any_type)?];
        while self.eat(b',') {
            operands.push(match self.peek() {
                b'!' => self.nested(Self::any_type)?,
                _ => IntTuple::from(self.integer()?).into(),
            });
        }
        let library = Library::Fly;
        let maker = ops::find(&format!("make_{name}"), library)
            .ok_or_else(|| error!("unknown type `!fly.{name}`"))?;
        let context = Context { target: Target::default(), target_chosen: false, library };
        Ok(maker.call(context, &operands, &[])?.value)
    }

    /// `name<16x16x16, (f16, f16) -> f32, clamp = false>`, split at its outer commas.
    fn instruction(&mut self, name: &str) -> Result<Value> {
        let mut fields = Vec::new();
        if self.eat(b'<') {
            let (bytes, mut start, mut depth) = (self.text.as_bytes(), self.at, 1);
            while depth > 0 {
                let Some(&byte) = bytes.get(self.at) else { return Err(self.expected("`>`")) };
                match byte {
                    b'>' if bytes[self.at - 1] == b'-' => {}
                    b'<' | b'(' | b'[' => depth += 1,
                    b'>' | b')' | b']' => depth -= 1,
                    _ => {}
                }
                if depth == 0 || (depth == 1 && byte == b',') {
                    let field = &self.text[start..self.at];
                    let (key, value) = field.split_once('=').unwrap_or(("", field));
                    fields.push((key.trim(), value.trim()));
                    start = self.at + 1;
                }
                self.at += 1;
            }
        }
        ops::instruction_type(name, &fields)
    }
}
