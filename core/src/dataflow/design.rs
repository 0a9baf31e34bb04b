//! Processes, operators and regions as they were written.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::number::Scalar;
use crate::diagnostic::{Error, Result, Span, ensure, error};

/// The most elements in one token.
const MAX_ELEMENTS: usize = 1 << 16;

/// A scalar with a static shape, which is empty for a lone scalar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    pub shape: Vec<usize>,
    pub scalar: Scalar,
}

/// An end of a channel, named from the channel's side: one writes its input and reads its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Input,
    Output,
}

/// A value's name with the type that is written for it; `end` is `None` for a plain value.
#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    pub end: Option<End>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Process,
    Operator,
    Region,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub role: Role,
    /// With its `@`.
    pub name: String,
    pub span: Span,
    /// With its body.
    pub extent: Span,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// Tokens per firing, for each port. It is a hint for back ends and changes no behaviour.
    pub multiplicity: Vec<i64>,
    pub is_root: bool,
    pub at_module_level: bool,
    /// `None` for an external process or operator.
    pub body: Option<Vec<Statement>>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub op: String,
    pub span: Span,
    pub extent: Span,
    pub results: Vec<String>,
    pub kind: Kind,
    pub body: Vec<Statement>,
}

/// A pull or a push: of one element at `indices`, or of the whole shape where there are none.
#[derive(Clone, Debug)]
pub struct Use {
    pub port: Port,
    pub indices: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Pull(Use),
    Push(String, Use),
    Loop {
        inputs: Vec<Port>,
        outputs: Vec<Port>,
    },
    Output(Vec<Port>),
    /// A capacity of 0 is unbounded.
    Channel {
        capacity: i64,
        ty: Type,
    },
    /// `instantiate` or `embed`.
    Instance {
        callee: String,
        inputs: Vec<Port>,
        outputs: Vec<Port>,
    },
    /// An op of another dialect: its values, its other words, and those of its types that fit a token.
    Other {
        operands: Vec<String>,
        words: Vec<String>,
        types: Vec<Type>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub definitions: Vec<Definition>,
}

impl Type {
    /// Reads `f32` or `4x8xf32`.
    pub fn read(text: &str) -> Result<Self> {
        let (mut shape, mut rest) = (Vec::new(), text.trim());
        while let Some((extent, after)) = rest.split_once('x')
            && let Ok(extent @ 1..) = extent.parse::<usize>()
        {
            shape.push(extent);
            rest = after;
        }
        let scalar = Scalar::read(rest).ok_or_else(|| {
            error!("`{text}` is not supported: a token is i1 to i64, index, f16, bf16, f32 or f64, with an optional static shape, such as 4x8xf32")
        })?;
        let count = shape.iter().fold(1usize, |count, extent| count.saturating_mul(*extent));
        ensure!(count <= MAX_ELEMENTS, "a token has at most {MAX_ELEMENTS} elements");
        Ok(Self { shape, scalar })
    }

    pub fn elements(&self) -> usize {
        self.shape.iter().product()
    }

    /// The type of one element.
    #[must_use]
    pub fn element(&self) -> Self {
        self.scalar.into()
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self { shape: Vec::new(), scalar }
    }
}

impl Definition {
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn statements(&self) -> &[Statement] {
        self.body.as_deref().unwrap_or_default()
    }
}

impl Statement {
    /// An error in MLIR's wording, which points at this op.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        self.blame(error!("{message}"))
    }

    pub fn blame(&self, error: Error) -> Error {
        error.of_op(&self.op, self.span)
    }

    /// What it instantiates or embeds.
    pub fn callee(&self) -> Option<&str> {
        if let Kind::Instance { callee, .. } = &self.kind { Some(callee) } else { None }
    }
}

impl Design {
    pub fn find(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// Whether some region instantiates or embeds `name`.
    pub fn uses(&self, name: &str) -> bool {
        self.definitions.iter().flat_map(Definition::statements).any(|s| s.callee() == Some(name))
    }

    /// What runs: the marked region, else `@main`, else the last region, else the last definition.
    pub fn root(&self) -> Option<&Definition> {
        self.definitions.iter().max_by_key(|definition| {
            let Definition { is_root, name, role, .. } = definition;
            (*is_root, name == "@main", *role == Role::Region, !self.uses(name))
        })
    }

    /// The two canonicalisations, as the text to put in place of each extent: processes and
    /// operators that nothing instantiates go, and a region's channels come before its instances.
    pub fn canonical_moves(&self) -> Vec<(Span, Option<Span>)> {
        let mut moves = Vec::new();
        for definition in &self.definitions {
            if definition.role == Role::Region {
                let slots = definition.statements();
                let mut sorted: Vec<_> = slots.iter().collect();
                sorted.sort_by_key(|statement| !matches!(statement.kind, Kind::Channel { .. }));
                let moved =
                    slots.iter().zip(sorted).filter(|(slot, new)| slot.extent != new.extent);
                moves.extend(moved.map(|(slot, new)| (slot.extent, Some(new.extent))));
            } else if !self.uses(&definition.name) {
                moves.push((definition.extent, None));
            }
        }
        moves
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shape.iter().try_for_each(|extent| write!(f, "{extent}x"))?;
        self.scalar.fmt(f)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["process", "operator", "region"][*self as usize])
    }
}

/// Its written type.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.end {
            Some(End::Input) => write!(f, "!dfg.input<{}>", self.ty),
            Some(End::Output) => write!(f, "!dfg.output<{}>", self.ty),
            None => self.ty.fmt(f),
        }
    }
}
