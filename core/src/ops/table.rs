//! The table of operations, and look-ups by each kind of name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::call::Library;
use super::op::Op;

/// The sections of the reference, in order.
static GROUPS: &[(&str, &[Op])] = &[
    ("Constructors", super::constructors::OPS),
    ("Extractors", super::extractors::OPS),
    ("Arithmetic", super::arithmetic::OPS),
    ("From Python and C++", super::builtins::OPS),
    ("Modes", super::modes::OPS),
    ("Sizes and coordinates", super::coordinates::OPS),
    ("Predicates", super::predicates::OPS),
    ("Layout algebra", super::layouts::OPS),
    ("Pointers and tensors", super::memory::OPS),
    ("Declaring memory", super::pointers::OPS),
    ("Views of a tensor", super::views::OPS),
    ("Atoms", super::atoms::OPS),
    ("FlyDSL's and AMD's instructions", super::atoms::FLY_OPS),
    ("The CuTe DSL's instructions", super::atoms::CUTE_OPS),
    ("Tiled copies", super::tiled::COPY_OPS),
    ("Tiled MMAs", super::tiled::MMA_OPS),
    ("Executing atoms", super::atoms::CALL_OPS),
    ("Owners", super::ownership::OPS),
    ("Banks and coalescing", super::analysis::OPS),
    ("Subsets", super::subsets::OPS),
    ("Kernels", super::kernels::OPS),
    ("Pipelines", super::pipeline::OPS),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Function,
    Member,
    Mlir,
}

type Index = FxHashMap<(Kind, &'static str), Vec<&'static Op>>;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for op in all() {
        let functions = op.names().map(|name| (Kind::Function, name));
        let members = op.member_names().map(|name| (Kind::Member, name));
        for key in functions.chain(members).chain(op.mlir.map(|name| (Kind::Mlir, name))) {
            index.entry(key).or_default().push(op);
        }
    }
    index
});

/// Each section's title and operations.
pub fn groups() -> &'static [(&'static str, &'static [Op])] {
    GROUPS
}

pub fn all() -> impl Iterator<Item = &'static Op> {
    GROUPS.iter().flat_map(|(_, ops)| *ops)
}

fn named(kind: Kind, name: &str) -> Option<&[&'static Op]> {
    let index: &FxHashMap<(Kind, &str), _> = &INDEX;
    index.get(&(kind, name)).map(Vec::as_slice)
}

/// The op of this name in `library`, or else in the other one.
pub fn find(name: &str, library: Library) -> Option<&'static Op> {
    let ops = named(Kind::Function, name)?;
    let rank = |op: &&&Op| op.library.map_or(1, |own| if own == library { 0 } else { 2 });
    ops.iter().min_by_key(rank).copied()
}

/// The op behind `x.name` or `x.name(..)`.
pub fn find_member(name: &str) -> Option<&'static Op> {
    named(Kind::Member, name)?.first().copied()
}

/// The op with this full MLIR name, such as `fly.slice`.
pub fn find_mlir(name: &str) -> Option<&'static Op> {
    named(Kind::Mlir, name)?.first().copied()
}
