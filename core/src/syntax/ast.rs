//! What the script reader makes of every spelling.

use crate::diagnostic::{Result, Span};

/// The language of a statement, which decides what `/`, `//` and a bare name mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    Cpp,
}

#[derive(Clone, Debug)]
pub struct Statement<'a> {
    pub span: Span,
    pub line: usize,
    pub language: Language,
    /// What it binds; `a = b = 1` has two targets.
    pub targets: Vec<Pattern>,
    pub value: Result<Expr<'a>>,
    pub notes: Vec<String>,
    /// The innermost struct or namespace around it.
    pub owner: Option<Owner<'a>>,
    /// Whether it is a parameter in a heading, which is passed over if it has no value.
    pub is_parameter: bool,
}

/// A C++ struct or namespace.
#[derive(Clone, Copy, Debug)]
pub struct Owner<'a> {
    pub name: &'a str,
    /// The offset of its closing brace.
    pub end: usize,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// A name, which may be dotted: `self.tile`.
    Name(String),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Clone, Debug)]
pub struct Expr<'a> {
    pub form: Form<'a>,
    pub span: Span,
    /// The longest way down to a leaf. The parser bounds it, so that recursion over a tree is safe.
    pub(super) height: usize,
}

type Child<'a> = Box<Expr<'a>>;

#[derive(Clone, Debug)]
pub enum Form<'a> {
    Int(i64),
    Text(&'a str),
    /// `*`, or `:` as an index.
    Keep,
    /// `?{i64 div=8}`
    Dynamic {
        divisibility: i64,
        wide: bool,
    },
    /// `2E1E0` or `2@0@1`, with the axes in FlyDSL's order.
    Basis(Child<'a>, Vec<usize>),
    /// `!fly.layout<..>`
    Type(&'a str),
    Name(&'a str),
    /// `a.b` or `a::b`, and the span of `b`.
    Member(Child<'a>, &'a str, Span),
    /// `a<b, c>`
    Template(Child<'a>, Vec<Expr<'a>>),
    /// `a(b, c=d)`, or `a{b}` with something in the braces.
    Call(Child<'a>, Vec<Argument<'a>>),
    /// `a[b]`; several indices are one tuple.
    Index(Child<'a>, Child<'a>),
    /// `a:b` as an index.
    Range(Option<Child<'a>>, Option<Child<'a>>),
    /// `*a` among operands or items.
    Spread(Child<'a>),
    /// `(a)`
    Group(Child<'a>),
    Tuple(Vec<Expr<'a>>),
    List(Vec<Expr<'a>>),
    /// `[item for name in items]`
    Each {
        item: Child<'a>,
        name: &'a str,
        items: Child<'a>,
    },
    /// `[a|b]`
    Tile(Vec<Expr<'a>>),
    /// `shape:stride`
    Layout(Child<'a>, Child<'a>),
    /// `a o b o c`
    Compose(Vec<Expr<'a>>),
    /// `smem_ptr[16b](0x..)` as CuTe prints it; it is `unset` inside a layout.
    Pointer {
        name: &'a str,
        bits: i64,
        unset: bool,
    },
    /// The lines that CuTe prints for an atom or a tiling, by label in lower case without spaces.
    Printout(Vec<(String, Expr<'a>)>),
    Unary(&'static str, Child<'a>),
    /// The operator, where it stands, and its operands.
    Binary(&'static str, Span, Child<'a>, Child<'a>),
    /// The condition and the two choices.
    Choice(Child<'a>, Child<'a>, Child<'a>),
}

#[derive(Clone, Debug)]
pub struct Argument<'a> {
    pub keyword: Option<(&'a str, Span)>,
    pub value: Expr<'a>,
}

impl<'a> Form<'a> {
    pub fn for_each_child<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr<'a>)) {
        match self {
            Self::Int(_) | Self::Text(_) | Self::Keep | Self::Dynamic { .. } => {}
            Self::Type(_) | Self::Name(_) | Self::Pointer { .. } => {}
            Self::Basis(a, _)
            | Self::Member(a, ..)
            | Self::Spread(a)
            | Self::Group(a)
            | Self::Unary(_, a) => visit(a),
            Self::Index(a, b)
            | Self::Layout(a, b)
            | Self::Binary(_, _, a, b)
            | Self::Each { item: a, items: b, .. } => {
                visit(a);
                visit(b);
            }
            Self::Choice(a, b, c) => [a, b, c].into_iter().for_each(|child| visit(child)),
            Self::Range(a, b) => a.iter().chain(b).for_each(|child| visit(child)),
            Self::Tuple(items) | Self::List(items) | Self::Tile(items) | Self::Compose(items) => {
                items.iter().for_each(visit);
            }
            Self::Template(head, items) => std::iter::once(&**head).chain(items).for_each(visit),
            Self::Call(head, arguments) => {
                std::iter::once(&**head)
                    .chain(arguments.iter().map(|argument| &argument.value))
                    .for_each(visit);
            }
            Self::Printout(fields) => fields.iter().for_each(|(_, value)| visit(value)),
        }
    }
}

impl<'a> Expr<'a> {
    /// The segments of `a.b.c` or `a::b::c`, if that is all it is.
    pub fn path(&self) -> Option<Vec<&'a str>> {
        match &self.form {
            Form::Name(name) => Some(vec![name]),
            Form::Member(head, name, _) => head.path().map(|mut path| {
                path.push(name);
                path
            }),
            _ => None,
        }
    }

    /// The last name of `a`, `x.a` or `x.a<b>`.
    pub fn last_name(&self) -> Option<&'a str> {
        match &self.form {
            Form::Name(name) | Form::Member(_, name, _) => Some(name),
            Form::Template(head, _) => head.last_name(),
            _ => None,
        }
    }
}

impl Pattern {
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name(name) => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}
