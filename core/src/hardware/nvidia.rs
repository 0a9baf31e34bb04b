//! NVIDIA's instructions and shared-memory atoms, under CuTe's names.

mod copy;
mod mma_sync;
mod smem;
mod warpgroup;

pub use copy::{CP_ASYNC, cp_async, matrix_copy, widest_copy};
pub use mma_sync::mma_sync;
pub use smem::{SMEM_KINDS, smem_atom};
pub use warpgroup::{Feed, select_wgmma, umma, wgmma};

use std::sync::LazyLock;

use super::fly::{self, CopyFamily};
use super::{CopyOp, Instruction, MmaAtom, Target};
use crate::algebra::Element;
use crate::diagnostic::{Result, error, nearest};

/// An argument of a C++ template.
#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    Int(i64),
    Element(Element),
    /// The last word of an enum's case, such as `MN`.
    Word(String),
}

/// A template's arguments by kind, each kind in its order.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub ints: Vec<i64>,
    pub elements: Vec<Element>,
    pub words: Vec<String>,
}

impl FromIterator<Parameter> for Parameters {
    fn from_iter<I: IntoIterator<Item = Parameter>>(parameters: I) -> Self {
        let mut sorted = Self::default();
        for parameter in parameters {
            match parameter {
                Parameter::Int(int) => sorted.ints.push(int),
                Parameter::Element(element) => sorted.elements.push(element),
                Parameter::Word(word) => sorted.words.push(word),
            }
        }
        sorted
    }
}

impl Parameters {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|other| other == word)
    }

    /// Whether A and B are MN-major.
    pub fn mn_major(&self) -> [bool; 2] {
        let mut majors = self.words.iter().filter(|word| matches!(word.as_str(), "K" | "MN"));
        [(); 2].map(|()| majors.next().is_some_and(|major| major == "MN"))
    }
}

/// What a CuTe name stands for.
pub enum Named {
    Mma(Box<MmaAtom>),
    Copy(Box<CopyOp>),
}

/// The instruction that CuTe calls `name`; `None` if the name does not look like one.
pub fn named(name: &str, parameters: &Parameters) -> Option<Result<Named>> {
    let width = || {
        let bits = parameters
            .elements
            .first()
            .map(|element| i64::from(element.bits()))
            .or(parameters.ints.first().copied());
        bits.ok_or_else(|| error!("{name} needs the type that it moves, as in {name}<uint128_t>"))
    };
    let copy = match name {
        "UniversalCopy" if width().is_ok() => {
            width().and_then(|bits| fly::vector_copy(CopyFamily::Universal, bits, &[]))
        }
        "DefaultCopy" => widest_copy(8),
        "AutoVectorizingCopy" | "AutoCopyAsync" | "AutoVectorizingCopyWithAssumedAlignment" => {
            widest_copy(width().unwrap_or(128))
        }
        _ if CP_ASYNC.contains(&name) => width().and_then(|bits| cp_async(name, bits)),
        _ if sm_of(name).is_none() && !name.starts_with("MMA_64x") => return None,
        _ => match copy::matrix_copies().find(|op| op.instruction.script == name) {
            Some(op) => Ok(op),
            None => return Some(named_mma(name, parameters).map(Box::new).map(Named::Mma)),
        },
    };
    Some(copy.map(Box::new).map(Named::Copy))
}

fn named_mma(name: &str, parameters: &Parameters) -> Result<MmaAtom> {
    let found = mma_sync::named(name, parameters).or_else(|| warpgroup::named(name, parameters));
    found.unwrap_or_else(|| {
        let unsupported = [
            ("SPARSE", "sparse MMA"),
            ("TMA", "TMA"),
            ("BULK", "bulk copy"),
            ("TMEM", "tensor-memory copy"),
        ];
        if let Some((_, kind)) = unsupported.into_iter().find(|(mark, _)| name.contains(mark)) {
            return Err(error!("{name} is a {kind} instruction, and those are not supported"));
        }
        let (mmas, copies) = (mma_atoms(&[64, 128, 256]), copy_ops());
        let known = mmas
            .iter()
            .map(|atom| &atom.instruction)
            .chain(copies.iter().map(|op| &op.instruction));
        let hint =
            nearest(name, known.filter_map(|instruction| instruction.script.split('<').next()));
        let hint = hint.map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
        Err(error!("no NVIDIA instruction is known as `{name}`{hint}"))
    })
}

/// Every `mma.sync`, and the warpgroup and SM100 instructions with each of these N.
pub(super) fn mma_atoms(widths: &[i64]) -> Vec<MmaAtom> {
    mma_sync::atoms().chain(warpgroup::atoms(widths)).collect()
}

pub(super) fn copy_ops() -> Vec<CopyOp> {
    let asynchronous =
        CP_ASYNC.into_iter().flat_map(|name| [32, 64, 128].map(|bits| cp_async(name, bits)));
    copy::matrix_copies().chain(asynchronous.flatten()).collect()
}

/// The names that need no template arguments, but for wgmma's, which are too many to offer.
pub fn plain_names() -> impl Iterator<Item = &'static str> {
    static COPIES: LazyLock<Vec<String>> =
        LazyLock::new(|| copy::matrix_copies().map(|op| op.instruction.script).collect());
    mma_sync::names().chain(COPIES.iter().map(String::as_str))
}

/// The architecture that a name such as `SM80_16x8x8_..` begins with.
pub(super) fn sm_of(name: &str) -> Option<Target> {
    let (number, _) = name.strip_prefix("SM")?.split_once('_').unwrap_or((&name[2..], ""));
    Target::ALL.into_iter().find(|target| target.name().strip_prefix("sm") == Some(number))
}

/// The names of `name<arguments>`.
fn instruction(
    mnemonic: String,
    name: &str,
    arguments: &[String],
    targets: Vec<Target>,
) -> Instruction {
    let with = |arguments: Vec<&str>| match arguments.is_empty() {
        true => name.to_owned(),
        false => format!("{name}<{}>", arguments.join(", ")),
    };
    let cpp = with(arguments.iter().map(String::as_str).collect());
    let mlir = with(arguments.iter().filter_map(|argument| argument.rsplit("::").next()).collect());
    Instruction {
        mnemonic,
        mlir: format!("!cute.{mlir}"),
        script: cpp.clone(),
        cute_cpp: Some(cpp),
        targets,
        ..Instruction::default()
    }
}

/// Element types as CuTe's names and PTX spell them.
const WORDS: [(&str, Element); 16] = [
    ("F64", Element::F64),
    ("F32", Element::F32),
    ("TF32", Element::TF32),
    ("F16", Element::F16),
    ("BF16", Element::BF16),
    ("E4M3", Element::F8E4M3FN),
    ("E5M2", Element::F8E5M2),
    ("E2M3", Element::F6E2M3FN),
    ("E3M2", Element::F6E3M2FN),
    ("E2M1", Element::F4E2M1FN),
    ("S32", Element::I32),
    ("S8", Element::I8),
    ("U8", Element::U8),
    ("S4", Element::I4),
    ("U4", Element::U4),
    ("U1", Element::I1),
];
const FP8: [Element; 2] = [Element::F8E4M3FN, Element::F8E5M2];
const SMALL_FLOATS: [Element; 5] =
    [FP8[0], FP8[1], Element::F6E2M3FN, Element::F6E3M2FN, Element::F4E2M1FN];

fn word(element: Element) -> &'static str {
    WORDS.iter().find(|&&(_, other)| other == element).map_or("?", |&(word, _)| word)
}

/// PTX's suffixes for these types.
fn ptx_types(types: &[Element]) -> String {
    types
        .iter()
        .map(|&element| format!(".{}", word(element).to_lowercase().replace("u1", "b1")))
        .collect()
}

/// Each pair of `inputs` as A and B, with each of `sums` as C.
fn combinations<'a>(
    inputs: &'a [Element],
    sums: &'a [Element],
) -> impl Iterator<Item = [Element; 3]> + 'a {
    sums.iter().flat_map(move |&c| {
        inputs.iter().flat_map(move |&a| inputs.iter().map(move |&b| [a, b, c]))
    })
}

fn cutlass(element: Element) -> String {
    format!("cutlass.{}", element.python_name())
}
