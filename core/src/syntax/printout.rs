//! What CuTe prints and no language spells: pointers, and the blocks of lines for atoms and tilings.

use super::ast::{Expr, Form};
use super::expression::Stops;
use super::lexer::Kind;
use super::reader::Reader;
use crate::diagnostic::Result;

/// The headings of a block, outermost first. C++ and the DSL differ only in spaces and underscores.
const TITLES: [&[&str]; 2] =
    [&["thrmma", "tiledmma", "mmaatom"], &["thrcopy", "tiledcopy", "copyatom"]];
const LABELS: &[&str] = &[
    "thrvmnk",
    "thrlayoutvmnk",
    "permutationmnk",
    "thrid",
    "shapemnk",
    "layoutatv",
    "layoutbtv",
    "layoutctv",
    "tvlayouta",
    "tvlayoutb",
    "tvlayoutc",
    "thridx",
    "tilermn",
    "tiledlayouttv",
    "tvlayouttiled",
    "vallayoutsrc",
    "vallayoutdst",
    "vallayoutref",
    "tvlayoutsrc",
    "tvlayoutdst",
    "valuetype",
];

impl<'a> Reader<'a> {
    /// The printed pointer or block at the cursor, if there is one.
    pub(super) fn printed(&mut self) -> Option<Result<Expr<'a>>> {
        let (at, name) = (self.place.at, self.word());
        let bits =
            self.spelled(&self.ahead(2)).strip_suffix('b').and_then(|bits| bits.parse().ok());
        if let Some(bits) = bits
            .filter(|_| (name.ends_with("ptr") || name == "tmem_") && self.marks_at(at + 1, "["))
        {
            let start = self.peek().span.start;
            let unset = self.name_at(at + 5) == "unset";
            let after = self.after_brackets(at + 4).filter(|_| self.marks_at(at + 3, "]("))?;
            self.advance(after - at);
            Some(self.node(start, Form::Pointer { name, bits, unset }))
        } else if name == "raw_ptr" && self.marks_at(at + 1, "(") && self.marks_at(at + 3, ":") {
            Some(self.raw_pointer())
        } else if name == "tensor"
            && self.marks_at(at + 1, "(")
            && self.name_at(at + 2) == "raw_ptr"
        {
            Some(self.tensor_with_data())
        } else {
            self.title_at(at).map(|titles| self.block(titles))
        }
    }

    /// `raw_ptr(0x..: f16, gmem, align<16>)`, read as `ptr<f16, gmem, align<16>>`.
    fn raw_pointer(&mut self) -> Result<Expr<'a>> {
        let start = self.bump().span.start;
        let head = self.node(start, Form::Name("ptr"))?;
        self.open.push(self.peek().span);
        self.advance(3);
        let fields = self.pointer_fields()?;
        self.node(start, Form::Template(head.into(), fields))
    }

    /// `tensor(raw_ptr(..) o layout, data=[..])`, whose data is passed over.
    fn tensor_with_data(&mut self) -> Result<Expr<'a>> {
        let after = self.after_brackets(self.place.at + 1);
        self.open.push(self.ahead(1).span);
        self.advance(2);
        let tensor = self.expression(Stops::default())?;
        let after =
            after.ok_or_else(|| self.expected("`)` soon; paste the tensor without its data"))?;
        self.advance(after.saturating_sub(self.place.at));
        self.open.pop();
        Ok(tensor)
    }

    /// The few names from `index` on one line, joined in lower case, and the token after them.
    fn label_at(&self, index: usize) -> (String, usize) {
        let line = self.token(index).line;
        let names = (index..index + 3)
            .take_while(|&at| self.token(at).kind == Kind::Name && self.token(at).line == line);
        let label: String = names.clone().map(|at| self.name_at(at)).collect();
        (label.replace('_', "").to_ascii_lowercase(), index + names.count())
    }

    fn field_at(&self, index: usize) -> Option<(String, usize)> {
        let (label, colon) = self.label_at(index);
        let found = self.token(index).indent.is_some()
            && LABELS.contains(&&*label)
            && self.marks_at(colon, ":");
        found.then_some((label, colon + 1))
    }

    /// If a heading stands at `index` with a field below it, the headings that may follow it.
    pub(super) fn title_at(&self, index: usize) -> Option<&'static [&'static str]> {
        if !self.name_at(index).starts_with(['T', 'M', 'C'])
            || self.token(index + 1).kind != Kind::Name
        {
            return None;
        }
        let (title, after) = self.label_at(index);
        self.field_at(after)?;
        TITLES.iter().find_map(|titles| {
            Some(&titles[titles.iter().position(|known| *known == title)? + 1..])
        })
    }

    fn block(&mut self, mut titles: &[&str]) -> Result<Expr<'a>> {
        let start = self.peek().span.start;
        let mut fields = Vec::new();
        self.advance(self.label_at(self.place.at).1 - self.place.at);
        loop {
            let at = self.place.at;
            if let Some((label, value)) = self.field_at(at) {
                self.advance(value - at);
                fields.push((label, self.after_operator(Self::field)?));
                continue;
            }
            let (title, after) = self.label_at(at);
            match titles.iter().position(|known| *known == title) {
                Some(index) if self.title_at(at).is_some() => titles = &titles[index + 1..],
                _ => return self.node(start, Form::Printout(fields)),
            }
            self.advance(after - at);
        }
    }

    /// A value, or a width such as `16b`.
    fn field(&mut self) -> Result<Expr<'a>> {
        let token = self.peek();
        match self.spelled(&token).strip_suffix('b').filter(|_| token.kind == Kind::Number) {
            Some(bits) => {
                self.integer(bits).and_then(|bits| self.node(token.span.start, Form::Int(bits)))
            }
            None => self.expression(Stops::default()),
        }
    }
}
