//! `mma.sync`: the instructions of one warp, from SM70 to SM120.

use std::sync::LazyLock;

use super::{FP8, Parameters, SMALL_FLOATS, combinations, cutlass, instruction, ptx_types, word};
use crate::algebra::Element::{self, BF16, F4E2M1FN, F16, F32, F64, I1, I4, I8, I32, TF32, U4, U8};
use crate::algebra::Layout;
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::instruction::{in_cpp, mode, pruned_tv, targets, tv};
use crate::hardware::{MmaAtom, Target};

/// An instruction that CuTe names without a template.
struct Form {
    name: String,
    since: Target,
    shape: [i64; 3],
    types: [Element; 3],
    /// `T` or `N` for A and B, then any operation.
    suffix: &'static str,
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    use Target::{Sm70, Sm75, Sm80, Sm89, Sm90};
    let mut forms = Vec::new();
    let mut add = |since: Target,
                   sizes: &[(i64, i64)],
                   inputs: &[Element],
                   sums: &[Element],
                   suffixes: &[&'static str]| {
        for (&(m, k), types) in
            sizes.iter().flat_map(|size| combinations(inputs, sums).map(move |types| (size, types)))
        {
            let ([a, b, c], sm) = (types.map(word), since.name().to_uppercase());
            forms.extend(suffixes.iter().map(|&suffix| Form {
                name: format!("{sm}_{m}x8x{k}_{c}{a}{b}{c}_{suffix}"),
                since,
                shape: [m, 8, k],
                types,
                suffix,
            }));
        }
    };
    let (plain, saturating) = (&["TN"], &["TN", "TN_SATURATE"]);
    add(Sm80, &[(16, 16), (16, 8)], &[F16], &[F32, F16], plain);
    add(Sm80, &[(16, 16), (16, 8)], &[BF16], &[F32], plain);
    add(Sm80, &[(16, 8), (16, 4)], &[TF32], &[F32], plain);
    add(Sm80, &[(8, 4)], &[F64], &[F64], plain);
    add(Sm80, &[(8, 16), (16, 16), (16, 32)], &[I8, U8], &[I32], saturating);
    add(Sm80, &[(8, 32), (16, 32), (16, 64)], &[I4, U4], &[I32], saturating);
    add(Sm80, &[(8, 128), (16, 128), (16, 256)], &[I1], &[I32], &["TN_XORPOPC", "TN_ANDPOPC"]);
    add(Sm89, &[(16, 32)], &FP8, &[F32, F16], plain);
    add(Sm90, &[(16, 4), (16, 8), (16, 16)], &[F64], &[F64], plain);
    add(Sm75, &[(16, 8)], &[F16], &[F32, F16], plain);
    add(Sm75, &[(8, 16)], &[I8], &[I32], plain);
    add(Sm70, &[(8, 4)], &[F16], &[F32, F16], &["TN", "NT", "NN", "TT"]);
    forms
});

/// Lanes 4g to 4g+3 share row g and take turns along it, `run` values each. A lane's later
/// values lie 8 rows down, and then further along.
fn quads(rows: i64, columns: i64, run: i64) -> Layout {
    pruned_tv(
        &[(4, run * rows), (8, 1)],
        &[(run, rows), (rows / 8, 8), (columns / (4 * run), 4 * run * rows)],
    )
}

/// A run of A or B fills a register; a run of C is a pair.
fn layouts([m, n, k]: [i64; 3], slot_bits: i64) -> [Layout; 3] {
    let run = (32 / slot_bits).max(1);
    [quads(m, k, run), quads(n, k, run), quads(m, n, 2)]
}

impl Form {
    fn atom(&self) -> MmaAtom {
        let ([m, n, k], [a, b, c]) = (self.shape, self.types);
        let transposed = [self.suffix.starts_with('N'), self.suffix[1..].starts_with('T')];
        let orders = [["row", "col"], ["col", "row"]];
        let [of_a, of_b] = [0, 1].map(|operand| orders[operand][usize::from(transposed[operand])]);
        let mnemonic = format!("mma.sync.m{m}n{n}k{k}.{of_a}.{of_b}{}", ptx_types(&[c, a, b, c]));
        let mut names = instruction(mnemonic, &self.name, &[], targets(self.since, Target::Sm120));
        if self.since == Target::Sm70 {
            // Volta's atom is a quad pair: lanes 0-3 and 16-19.
            let [a, b] = transposed.map(|transposed| match transposed {
                true => tv(&[(4, 8), (2, 4)], &[(4, 1)]),
                false => tv(&[(8, 1)], &[(4, 8)]),
            });
            let c = match c {
                F32 => tv(&[(2, 1), (2, 16), (2, 4)], &[(2, 8), (2, 2), (2, 32)]),
                _ => tv(&[(8, 1)], &[(8, 8)]),
            };
            return MmaAtom::new(
                names,
                self.shape,
                self.types,
                mode(&[(4, 1), (2, 16)]),
                [a, b, c],
            );
        }
        let class = match a {
            F16 | BF16 => Some("MmaF16BF16Op"),
            _ => (FP8.contains(&a) && a == b).then_some("MmaFP8Op"),
        };
        names.cute_dsl = class.map(|class| {
            format!("cute.nvgpu.warp.{class}({}, {}, ({m}, {n}, {k}))", cutlass(a), cutlass(c))
        });
        MmaAtom::new(
            names,
            self.shape,
            self.types,
            mode(&[(32, 1)]),
            layouts(self.shape, i64::from(a.bits())),
        )
    }
}

/// The instruction with this shape and these types of A, B and C.
pub fn mma_sync(shape: [i64; 3], types: [Element; 3]) -> Result<MmaAtom> {
    let ([m, n, k], [a, b, c]) = (shape, types);
    let form = FORMS.iter().find(|form| form.shape == shape && form.types == types);
    form.map(Form::atom)
        .ok_or_else(|| error!("no mma.sync of {m}x{n}x{k} multiplies {a} by {b} into {c}"))
}

/// SM120's instructions for small floats. With K = 32, each value takes 8 bits whatever its type.
fn sm120(name: &str, k: i64, parameters: &Parameters) -> Result<MmaAtom> {
    let scaled = name.ends_with("_VS");
    let (types, scale) = match (&parameters.elements[..], &parameters.ints[..]) {
        (&[a, b, c], []) if !scaled => ([a, b, c], String::new()),
        (&[a, b, c, _], &[block]) if scaled && (block == 32 || block == 16 && k == 64) => {
            ([a, b, c], format!(".block_scale.scale_vec::{}X", k / block))
        }
        _ if scaled => {
            return Err(error!(
                "{name} takes the types of A, B, C and the scales, and 32 (or, for K = 64, 16)"
            ));
        }
        _ => {
            return Err(error!(
                "{name} takes the types of A, B and C, as in {name}<float_e4m3_t, float_e4m3_t, float>"
            ));
        }
    };
    let ([a, b, c], inputs) = (types, if k == 64 { &[F4E2M1FN][..] } else { &SMALL_FLOATS });
    ensure!(
        inputs.contains(&a) && inputs.contains(&b) && (c == F32 || c == F16 && !scaled),
        "{name} does not multiply {a} by {b} into {c}"
    );
    let types_in_cpp = parameters.elements.iter().map(|element| in_cpp(*element).to_owned());
    let arguments: Vec<_> =
        types_in_cpp.chain(parameters.ints.iter().map(i64::to_string)).collect();
    let mnemonic = format!("mma.sync{scale}.m16n8k{k}.row.col{}", ptx_types(&[c, a, b, c]));
    let mut names = instruction(mnemonic, name, &arguments, vec![Target::Sm120]);
    if scaled {
        names.cute_cpp = Some(format!("SM120::BLOCKSCALED::{}", names.script));
    }
    let (shape, slot_bits) = ([16, 8, k], 256 / k);
    let mut atom = MmaAtom::new(names, shape, types, mode(&[(32, 1)]), layouts(shape, slot_bits));
    atom.slot_bits[..2].fill(Some(slot_bits));
    atom.scale_tv = scaled
        .then(|| [tv(&[(2, 8), (2, 0), (8, 1)], &[(k, 16)]), tv(&[(4, 0), (8, 1)], &[(k, 8)])]);
    Ok(atom)
}

pub(super) fn named(name: &str, parameters: &Parameters) -> Option<Result<MmaAtom>> {
    match name {
        "SM120_16x8x32_TN" | "SM120_16x8x32_TN_VS" => Some(sm120(name, 32, parameters)),
        "SM120_16x8x64_TN_VS" => Some(sm120(name, 64, parameters)),
        _ => FORMS.iter().find(|form| form.name == name).map(|form| Ok(form.atom())),
    }
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FORMS.iter().map(|form| form.name.as_str())
}

pub(super) fn atoms() -> impl Iterator<Item = MmaAtom> {
    let templates = [
        ("SM120_16x8x32_TN", None),
        ("SM120_16x8x32_TN_VS", Some(32)),
        ("SM120_16x8x64_TN_VS", Some(16)),
    ];
    let small = templates.into_iter().flat_map(|(name, block)| {
        SMALL_FLOATS.into_iter().filter_map(move |input| {
            let elements =
                [input, input, F32].into_iter().chain(block.map(|_| Element::F8E8M0FNU)).collect();
            named(name, &Parameters { ints: Vec::from_iter(block), elements, words: Vec::new() })?
                .ok()
        })
    });
    FORMS.iter().map(Form::atom).chain(small)
}
