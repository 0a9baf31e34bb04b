//! The instructions that take operands from shared memory: SM90's `wgmma` and SM100's `tcgen05.mma`.

use super::{FP8, Parameters, SMALL_FLOATS, combinations, cutlass, instruction, ptx_types, word};
use crate::algebra::Element::{self, BF16, F4E2M1FN, F16, F32, I8, I32, TF32, U8};
use crate::algebra::Layout;
use crate::diagnostic::{Result, bail, ensure, error};
use crate::hardware::instruction::{in_cpp, mode, pruned_tv, tv};
use crate::hardware::{MmaAtom, Target};

/// Where an instruction finds A and B.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    /// A is in registers (SM90) or tensor memory (SM100), not in shared memory.
    pub a_nearby: bool,
    /// Whether A and B are contiguous along M and N instead of K. No layout depends on it.
    pub mn_major: [bool; 2],
}

impl Feed {
    fn majors(self, prefix: &str) -> [String; 2] {
        self.mn_major.map(|mn| format!("{prefix}{}", if mn { "MN" } else { "K" }))
    }

    /// The last arguments of an op of the CuTe DSL.
    fn in_dsl(self, module: &str, nearby: &str) -> String {
        let source = if self.a_nearby { nearby } else { "SMEM" };
        format!(
            "cute.nvgpu.{module}.OperandSource.{source}, {}",
            self.majors("cute.nvgpu.OperandMajorMode.").join(", ")
        )
    }
}

/// The operand's rows are dealt out to `owners` in equal blocks; with a stride of 0 each sees all.
fn blocks(rows: i64, columns: i64, owners: i64, shared: bool) -> Layout {
    let each = if shared { rows } else { rows / owners };
    tv(&[(owners, if shared || owners == 1 { 0 } else { each })], &[(each, 1), (columns, rows)])
}

fn wgmma_types() -> impl Iterator<Item = [Element; 3]> {
    let wide = [[F16, F16, F32], [F16, F16, F16], [BF16, BF16, F32], [TF32, TF32, F32]];
    wide.into_iter().chain(combinations(&FP8, &[F32, F16])).chain(combinations(&[I8, U8], &[I32]))
}

pub fn wgmma(shape: [i64; 3], types: [Element; 3], feed: Feed) -> Result<MmaAtom> {
    let ([m, n, k], [a, b, c]) = (shape, types);
    ensure!(
        wgmma_types().any(|known| known == types),
        "wgmma does not multiply {a} by {b} into {c}"
    );
    let depth = 256 / i64::from(a.bits());
    ensure!(m == 64 && k == depth, "a wgmma on {a} is 64xNx{depth}, not {m}x{n}x{k}");
    let step = if c == I32 && n > 24 { 16 } else { 8 };
    ensure!(
        (8..=256).contains(&n) && n % step == 0,
        "this wgmma's N is a multiple of {step} up to 256, not {n}"
    );
    let transposes = a.bits() == 16;
    ensure!(transposes || feed.mn_major == [false; 2], "wgmma takes {a} operands only K-major");
    ensure!(!(feed.a_nearby && feed.mn_major[0]), "wgmma takes A from registers only K-major");

    let (source, suffix) =
        (if feed.a_nearby { "RS" } else { "SS" }, if transposes { "" } else { "_TN" });
    let name = format!("SM90_64x{n}x{k}_{}{}{}_{source}{suffix}", word(c), word(a), word(b));
    let majors = feed.majors("GMMA::Major::");
    let mnemonic = format!("wgmma.m64n{n}k{k}{}", ptx_types(&[c, a, b]));
    let mut names =
        instruction(mnemonic, &name, if transposes { &majors } else { &[] }, vec![Target::Sm90]);
    if feed.mn_major == [false; 2] {
        names.script.clone_from(&name);
    }
    if !transposes && c != I32 {
        names.cute_cpp = Some(format!("{name}<>"));
    }
    let class = match a.bits() {
        16 => Some(format!("MmaF16BF16Op({}", cutlass(a))),
        8 => Some(format!(
            "Mma{}8Op({}, {}",
            if c == I32 { 'I' } else { 'F' },
            cutlass(a),
            cutlass(b)
        )),
        _ => None,
    };
    let last = feed.in_dsl("warpgroup", "RMEM");
    names.cute_dsl = class.map(|class| {
        format!("cute.nvgpu.warpgroup.{class}, {}, (64, {n}, {k}), {last})", cutlass(c))
    });

    // In registers, each of the four warps holds 16 rows as it would for `mma.sync`.
    let warps = |run: i64| [(4, 64 * run), (8, 1), (4, 16)];
    let run = k / 8;
    let of_a = match feed.a_nearby {
        true => pruned_tv(&warps(run), &[(run, 64), (2, 8), (2, 256 * run)]),
        false => blocks(m, k, 128, true),
    };
    let layouts = [of_a, blocks(n, k, 128, true), tv(&warps(2), &[(2, 64), (2, 8), (n / 8, 512)])];
    let mut atom = MmaAtom::new(names, shape, types, mode(&[(128, 1)]), layouts);
    atom.slot_bits[..2].copy_from_slice(&[feed.a_nearby.then_some(i64::from(a.bits())), None]);
    Ok(atom)
}

/// What CuTe's `ss_op_selector` and `rs_op_selector` pick for these types of A, B and C and this
/// tile: the widest of its default instructions that divides the tile's N.
pub fn select_wgmma(parameters: &Parameters, a_nearby: bool) -> Result<MmaAtom> {
    let (&[a, b, c], &[m, n, k]) = (&parameters.elements[..], &parameters.ints[..]) else {
        bail!("the selector takes the types of A, B and C, and a tile of M, N and K");
    };
    let depth = (256 / i64::from(a.bits())).max(1);
    let width = [256, 192, 128, 96, 64, 32, 16, 8].into_iter().find(|width| n % width == 0);
    let Some(width) = width.filter(|_| m % 64 == 0 && k % depth == 0) else {
        bail!("a tile for wgmma is a multiple of 64x8x{depth}, unlike {m}x{n}x{k}");
    };
    wgmma([64, width, depth], [a, b, c], Feed { a_nearby, mn_major: parameters.mn_major() })
}

/// Each kind of `tcgen05.mma`: CuTe's word, PTX's, K, and the types of the inputs.
const UMMA_KINDS: [(&str, &str, i64, &[Element]); 6] = [
    ("F16BF16", "f16", 16, &[F16, BF16]),
    ("TF32", "tf32", 8, &[TF32]),
    ("S8", "i8", 32, &[I8, U8]),
    ("F8F6F4", "f8f6f4", 32, &SMALL_FLOATS),
    ("MXF8F6F4", "mxf8f6f4", 32, &SMALL_FLOATS),
    ("MXF4", "mxf4nvf4", 64, &[F4E2M1FN]),
];

/// SM100's MMA across one or two CTAs. `parameters` holds the types of A, B, C and any scales, then
/// M, N and any scale block.
pub fn umma(kind: &str, ctas: i64, parameters: &Parameters, feed: Feed) -> Result<MmaAtom> {
    let Some(&(_, ptx, k, inputs)) = UMMA_KINDS.iter().find(|known| known.0 == kind) else {
        bail!("SM100's MMA kinds are {}, not {kind}", UMMA_KINDS.map(|known| known.0).join(", "));
    };
    let name = format!(
        "SM100_MMA_{kind}{}_{}S",
        if ctas == 2 { "_2x1SM" } else { "" },
        if feed.a_nearby { 'T' } else { 'S' }
    );
    let (&[a, b, c, ..], &[m, n, ..]) = (&parameters.elements[..], &parameters.ints[..]) else {
        bail!("{name} takes the types of A, B and C, then M and N");
    };
    let sums: &[_] = if kind == "S8" { &[I32] } else { &[F32, F16] };
    ensure!(
        inputs.contains(&a)
            && inputs.contains(&b)
            && sums.contains(&c)
            && (a == b || a.bits() <= 8),
        "{name} does not multiply {a} by {b} into {c}"
    );
    ensure!(
        m == 64 * ctas || m == 128 * ctas,
        "{name} has an M of {} or {}, not {m}",
        64 * ctas,
        128 * ctas
    );
    ensure!(
        (8..=256).contains(&n) && n % (8 * ctas) == 0,
        "{name} has an N that is a multiple of {} up to 256, not {n}",
        8 * ctas
    );

    let types = parameters.elements.iter().map(|element| in_cpp(*element).to_owned());
    let sizes = parameters.ints.iter().map(i64::to_string);
    let arguments: Vec<_> = types.chain(sizes).chain(feed.majors("UMMA::Major::")).collect();
    let mut names = instruction(
        format!("tcgen05.mma.cta_group::{ctas}.kind::{ptx}"),
        &name,
        &arguments,
        vec![Target::Sm100],
    );
    let class = match kind {
        "F16BF16" => Some(format!("MmaF16BF16Op({}, {}, ", cutlass(a), cutlass(c))),
        "TF32" => Some("MmaTF32Op(".to_owned()),
        "S8" if a == b => Some(format!("MmaI8Op({}, ", cutlass(a))),
        "F8F6F4" if a == b && FP8.contains(&a) => {
            Some(format!("MmaFP8Op({}, {}, ", cutlass(a), cutlass(c)))
        }
        _ => None,
    };
    let (group, last) = (if ctas == 2 { "TWO" } else { "ONE" }, feed.in_dsl("tcgen05", "TMEM"));
    names.cute_dsl =
        class.map(|class| format!("cute.nvgpu.tcgen05.{class}({m}, {n}, {k}), cute.nvgpu.tcgen05.CtaGroup.{group}, {last})"));
    let layouts =
        [(m, k), (n, k), (m, n)].map(|(rows, columns)| blocks(rows, columns, ctas, false));
    let atom = MmaAtom::new(names, [m, n, k], [a, b, c], mode(&[(ctas, ctas - 1)]), layouts);
    Ok(MmaAtom { slot_bits: [None; 3], ..atom })
}

pub(super) fn named(name: &str, parameters: &Parameters) -> Option<Result<MmaAtom>> {
    let feed = |source: &str| Feed { a_nearby: source != "SS", mn_major: parameters.mn_major() };
    match name.split('_').collect::<Vec<_>>()[..] {
        ["SM100", "MMA", kind, source @ ("SS" | "TS")] => {
            Some(umma(kind, 1, parameters, feed(source)))
        }
        ["SM100", "MMA", kind, "2x1SM", source @ ("SS" | "TS")] => {
            Some(umma(kind, 2, parameters, feed(source)))
        }
        ["SM90" | "MMA", shape, words, source @ ("SS" | "RS"), ref rest @ ..]
            if matches!(rest, [] | ["TN"] | ["TN", "SATURATE"]) =>
        {
            let shape: Vec<i64> =
                shape.split('x').map(|size| size.parse().ok()).collect::<Option<_>>()?;
            let types = wgmma_types().find(|&[a, b, c]| [c, a, b].map(word).concat() == words);
            let types = types.ok_or_else(|| error!("wgmma has no form with the types {words}"));
            let shape = shape.try_into().ok()?;
            Some(types.and_then(|types| wgmma(shape, types, feed(source))))
        }
        _ => None,
    }
}

pub(super) fn atoms(widths: &[i64]) -> Vec<MmaAtom> {
    let mut atoms = Vec::new();
    for &n in widths {
        for (types, a_nearby) in wgmma_types().flat_map(|types| [(types, false), (types, true)]) {
            atoms.extend(wgmma(
                [64, n, 256 / i64::from(types[0].bits())],
                types,
                Feed { a_nearby, ..Feed::default() },
            ));
        }
        for (kind, _, k, inputs) in UMMA_KINDS {
            let scaled = kind.starts_with("MX");
            for (ctas, m) in [(1, 64), (1, 128), (2, 128), (2, 256)]
                .into_iter()
                .filter(|&(_, m)| m > 64 || !scaled)
            {
                let sum = if kind == "S8" { I32 } else { F32 };
                let elements = [inputs[0], inputs[0], sum]
                    .into_iter()
                    .chain(scaled.then_some(Element::F8E8M0FNU));
                let ints = [m, n].into_iter().chain((k == 64).then_some(32));
                let parameters = Parameters {
                    ints: ints.collect(),
                    elements: elements.collect(),
                    words: Vec::new(),
                };
                atoms.extend(umma(kind, ctas, &parameters, Feed::default()));
            }
        }
    }
    atoms
}
