//! AMD's dense matrix instructions, MFMA on CDNA and WMMA on RDNA and gfx1250, by name.

use std::sync::LazyLock;

use super::instruction::{mode, tv};
use super::{Instruction, MmaAtom, Target};
use crate::algebra::{Element, Layout};
use crate::diagnostic::{Result, bail, ensure, error, nearest};
use Target::{Gfx90a, Gfx908, Gfx942, Gfx950, Gfx1100, Gfx1201, Gfx1250};

const WAVE64: i64 = 64;
const FP8_PAIRS: [[&str; 2]; 4] = [["fp8", "fp8"], ["fp8", "bf8"], ["bf8", "fp8"], ["bf8", "bf8"]];
/// The input word of the instructions whose modifiers pick an 8-, 6- or 4-bit float.
const ANY_SMALL: &str = "f8f6f4";

/// One name, with the targets on which it means the same.
pub(super) struct Form {
    pub name: String,
    pub targets: Vec<Target>,
    pub shape: [i64; 3],
    pub blocks: i64,
    /// A, B and the accumulator, in the words of the mnemonics.
    words: [&'static str; 3],
}

pub(super) static FORMS: LazyLock<Vec<Form>> =
    LazyLock::new(|| mfma_forms().chain(wmma_forms()).collect());

/// An MFMA is fixed by its types, its side, and the values of A in a lane. These fill the lanes
/// along K, or else with several blocks.
fn mfma_forms() -> impl Iterator<Item = Form> {
    let mut forms = Vec::new();
    let mut add = |[a, b]: [&'static str; 2],
                   sum: &'static str,
                   (side, k, blocks),
                   first: Target,
                   last: Target| {
        let stem = format!("v_mfma_{sum}_{side}x{side}x{k}");
        // CDNA3 renamed them all, and put the number of blocks into the name.
        let old = format!(
            "{stem}{a}{}",
            if a == "bf16" && side * k * blocks == 4 * WAVE64 { "_1k" } else { "" }
        );
        let count = if blocks > 1 { format!("_{blocks}b") } else { String::new() };
        let new = format!("{stem}{count}_{}", input_words(a, b));
        let scaled = (a == ANY_SMALL).then(|| (new.replace("mfma", "mfma_scale"), first, last));
        for (name, first, last) in [(new, first.max(Gfx942), last), (old, first, last.min(Gfx90a))]
            .into_iter()
            .chain(scaled)
        {
            let targets = super::instruction::targets(first, last);
            if !targets.is_empty() {
                forms.push(Form {
                    name,
                    targets,
                    shape: [side, side, k],
                    blocks,
                    words: [a, b, sum],
                });
            }
        }
    };
    let whole = [
        ("f32", 1, Gfx908, Gfx950),
        ("xf32", 2, Gfx942, Gfx942),
        ("f16", 4, Gfx908, Gfx950),
        ("f16", 8, Gfx950, Gfx950),
        ("bf16", 2, Gfx908, Gfx90a),
        ("bf16", 4, Gfx90a, Gfx950),
        ("bf16", 8, Gfx950, Gfx950),
        ("i8", 4, Gfx908, Gfx90a),
        ("i8", 8, Gfx942, Gfx950),
        ("i8", 16, Gfx950, Gfx950),
        (ANY_SMALL, 32, Gfx950, Gfx950),
    ];
    let sum = |input: &str| if input == "i8" { "i32" } else { "f32" };
    for side in [16, 32] {
        for (input, held, first, last) in whole {
            add([input; 2], sum(input), (side, held * WAVE64 / side, 1), first, last);
        }
        for inputs in FP8_PAIRS {
            add(inputs, "f32", (side, 8 * WAVE64 / side, 1), Gfx942, Gfx950);
        }
    }
    let in_blocks = [
        ("f32", 1, Gfx908, Gfx950),
        ("f16", 4, Gfx908, Gfx950),
        ("bf16", 2, Gfx908, Gfx90a),
        ("bf16", 4, Gfx90a, Gfx950),
        ("i8", 4, Gfx908, Gfx950),
    ];
    for side in [4, 16, 32] {
        for (input, held, first, last) in in_blocks {
            add([input; 2], sum(input), (side, held, WAVE64 / side), first, last);
        }
    }
    for geometry in [(16, 4, 1), (4, 4, 4)] {
        add(["f64"; 2], "f64", geometry, Gfx90a, Gfx950);
    }
    forms.into_iter()
}

fn wmma_forms() -> impl Iterator<Item = Form> {
    let mut forms = Vec::new();
    let mut add = |target: Target, [a, b]: [&'static str; 2], sum: &'static str, m: i64, k: i64| {
        let stem = format!("{sum}_{m}x16x{k}_{}", input_words(a, b));
        for scale in
            ["", "scale_"].into_iter().take(if matches!(a, ANY_SMALL | "f4") { 2 } else { 1 })
        {
            let name = format!("v_wmma_{scale}{stem}");
            forms.push(Form {
                name,
                targets: vec![target],
                shape: [m, 16, k],
                blocks: 1,
                words: [a, b, sum],
            });
        }
    };
    for (target, k) in [(Gfx1100, 16), (Gfx1201, 16), (Gfx1250, 32)] {
        for (input, sum) in
            [("f16", "f32"), ("bf16", "f32"), ("f16", "f16"), ("bf16", "bf16"), ("iu4", "i32")]
        {
            add(target, [input; 2], sum, 16, k);
        }
        add(target, ["iu8"; 2], "i32", 16, if target == Gfx1250 { 64 } else { 16 });
    }
    for inputs in FP8_PAIRS {
        add(Gfx1201, inputs, "f32", 16, 16);
        for (sum, k) in [("f32", 64), ("f16", 64), ("f32", 128), ("f16", 128)] {
            add(Gfx1250, inputs, sum, 16, k);
        }
    }
    add(Gfx1201, ["iu4"; 2], "i32", 16, 32);
    add(Gfx1250, ["f32"; 2], "f32", 16, 4);
    add(Gfx1250, [ANY_SMALL; 2], "f32", 16, 128);
    add(Gfx1250, ["f4"; 2], "f32", 32, 128);
    forms.into_iter()
}

fn input_words(a: &str, b: &str) -> String {
    if matches!(a, "fp8" | "bf8") { format!("{a}_{b}") } else { a.to_owned() }
}

/// The element types that a mnemonic's word stands for, the usual one first.
fn elements(word: &str) -> &'static [Element] {
    use Element::*;
    match word {
        "f64" => &[F64],
        "f32" => &[F32],
        "xf32" => &[TF32],
        "f16" => &[F16],
        "bf16" => &[BF16],
        "i32" => &[I32],
        "i8" | "iu8" => &[I8, U8],
        "iu4" => &[I4, U4],
        "fp8" => &[F8E4M3FN, F8E4M3FNUZ],
        "bf8" => &[F8E5M2, F8E5M2FNUZ],
        "f4" => &[F4E2M1FN],
        _ => &[F8E4M3FN, F8E5M2, F6E2M3FN, F6E3M2FN, F4E2M1FN],
    }
}

impl Form {
    pub fn is_mfma(&self) -> bool {
        self.targets[0] <= Gfx950
    }

    pub fn takes(&self, types: [Element; 3]) -> bool {
        self.words.iter().zip(types).all(|(word, element)| elements(word).contains(&element))
    }

    /// Only CDNA3's 8-bit floats are of the FNUZ kind.
    pub fn types_on(&self, target: Target) -> [Element; 3] {
        self.words.map(|word| {
            elements(word)[usize::from(target == Gfx942 && matches!(word, "fp8" | "bf8"))]
        })
    }

    pub fn waves(&self) -> &'static [i64] {
        match self.targets[0] {
            Gfx1100 | Gfx1201 => &[32, 64],
            Gfx1250 => &[32],
            _ => &[WAVE64],
        }
    }

    /// The target that a script which names this form is for, unless it says otherwise.
    pub fn usual_target(&self) -> Target {
        if self.targets.contains(&Gfx942) { Gfx942 } else { self.targets[self.targets.len() - 1] }
    }

    pub fn atom(&self, target: Target, types: [Element; 3], wave: i64) -> MmaAtom {
        let (name, on) =
            (&self.name, if self.targets.contains(&target) { target } else { self.usual_target() });
        let (mut script, mut mlir) = (
            format!("amd_mma(\"{name}\", wave={wave}"),
            format!("!amdgcn.{name}<{on}, wave = {wave}"),
        );
        for (key, (element, usual)) in
            ["a", "b"].into_iter().zip(types.into_iter().zip(self.types_on(on)))
        {
            if element != usual {
                script += &format!(", {key}={}", element.python_name());
                mlir += &format!(", {key} = {}", element.python_name());
            }
        }
        let unchecked = self.targets[0] == Gfx950 || on == Gfx1250;
        let instruction = Instruction {
            mnemonic: name.clone(),
            mlir: mlir + ">",
            script: script + ")",
            targets: self.targets.clone(),
            caveat: unchecked.then(|| {
                format!("AMD's calculator has no {on}, so the layouts of {name} are FlyDSL's")
            }),
            ..Instruction::default()
        };
        let layouts =
            if self.is_mfma() { self.mfma_layouts() } else { self.wmma_layouts(types, wave) };
        let mut atom = MmaAtom::new(instruction, self.shape, types, mode(&[(wave, 1)]), layouts);
        atom.blocks = self.blocks;
        if on == Gfx1100 {
            atom.slot_bits[2] = Some(32);
        }
        atom
    }

    fn mfma_layouts(&self) -> [Layout; 3] {
        let ([side, _, k], blocks) = (self.shape, self.blocks);
        let (groups, area) = (WAVE64 / side, side * side);
        let held = k * blocks / groups;
        let input = tv(&[(side, 1), (groups, side * held)], &[(held, side)]);
        // A lane keeps one column of C, in runs of 4 rows; for f64, in runs of 1.
        let (input, sum) = match (self.words[0], side, blocks) {
            ("f64", 4, _) => {
                (tv(&[(4, 1), (4, 16), (4, 4)], &[(1, 0)]), tv(&[(16, 4), (4, 1)], &[(1, 0)]))
            }
            ("f64", ..) => (input, tv(&[(16, 16), (4, 1)], &[(4, 4)])),
            (_, 4, _) => (input, tv(&[(WAVE64, 4)], &[(4, 1)])),
            _ => {
                let values = [(4, 1), (area / (4 * WAVE64), 4 * groups), (blocks, area)];
                (input, tv(&[(side, side), (groups, 4)], &values[..if blocks > 1 { 3 } else { 2 }]))
            }
        };
        [input.clone(), input, sum]
    }

    fn wmma_layouts(&self, types: [Element; 3], wave: i64) -> [Layout; 3] {
        let ([m, _, k], target, groups) = (self.shape, self.targets[0], wave / 16);
        let input = |element: Element| match (target, element.bits(), wave) {
            (Gfx1100, ..) => tv(&[(16, 1), (groups, 0)], &[(16, 16)]),
            (Gfx1201, 16, 32) => in_turns(4, k),
            (Gfx1201, 16, _) => tv(&[(16, 1), (4, 64)], &[(4, 16)]),
            // With less than a register for each lane, the upper 32 lanes hold nothing.
            (Gfx1201, bits, 64) if k * i64::from(bits) >= 128 => {
                tv(&[(16, 1), (2, 8 * k), (2, 4 * k)], &[(k / 4, 16)])
            }
            (Gfx1201, ..) | (_, 32, _) => in_turns(k / 2, k),
            (_, ..8, _) if k == 128 => in_turns(32, k),
            _ => in_turns(8, k),
        };
        if m == 32 {
            return [
                tv(&[(32, 1)], &[(k, 32)]),
                input(types[1]),
                tv(&[(16, 32), (2, 16)], &[(16, 1)]),
            ];
        }
        let sum = match (target, types[2].bits(), wave) {
            (Gfx1100, ..) => tv(&[(16, 16), (groups, 1)], &[(16 / groups, groups)]),
            (Gfx1250, 16, _) => tv(&[(16, 16), (2, 8)], &[(4, 2), (2, 1)]),
            (_, _, 32) => tv(&[(16, 16), (2, 8)], &[(8, 1)]),
            _ => tv(&[(16, 16), (2, 8), (2, 4)], &[(4, 1)]),
        };
        [input(types[0]), input(types[1]), sum]
    }
}

/// Lane `l` holds row `l % 16`, and the halves of the wave take runs of K in turn.
pub(super) fn in_turns(run: i64, k: i64) -> Layout {
    super::instruction::pruned_tv(
        &[(16, 1), (2, 16 * run)],
        &[(run, 16), (k / (2 * run), 32 * run)],
    )
}

/// The target that an instruction's name implies; none if it means different things on several.
pub(super) fn target_of(name: &str) -> Option<Target> {
    let mut forms = FORMS.iter().filter(|form| form.name.eq_ignore_ascii_case(name));
    forms.next().filter(|_| forms.next().is_none()).map(Form::usual_target)
}

/// The instruction of that name. `inputs` picks the types of A and B where the name leaves a choice.
/// A name that means different things on several targets needs a target that the user has chosen.
pub fn amd_mma(
    name: &str,
    wave: Option<i64>,
    inputs: [Option<Element>; 2],
    (target, chosen): (Target, bool),
) -> Result<MmaAtom> {
    let name = &name.to_ascii_lowercase();
    let named: Vec<_> = FORMS.iter().filter(|form| form.name == *name).collect();
    let form =
        match (named.iter().find(|form| chosen && form.targets.contains(&target)), &named[..]) {
            (Some(form), _) | (None, [form]) => form,
            (None, []) if name.contains("smfmac") || name.contains("swmmac") => {
                bail!("{name} is a sparse instruction; only the dense ones are supported")
            }
            (None, []) => {
                let hint = nearest(name, FORMS.iter().map(|form| form.name.as_str()));
                let hint =
                    hint.map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
                return Err(error!("AMD has no matrix instruction `{name}`{hint}").blame(0));
            }
            (None, _) => {
                let targets: Vec<_> = named.iter().map(|form| form.targets[0].name()).collect();
                bail!(
                    "the layouts of {name} differ between {}: choose one as the target",
                    targets.join(" and ")
                )
            }
        };
    let wave = wave.unwrap_or(form.waves()[0]);
    ensure!(
        form.waves().contains(&wave),
        "{name} runs in waves of {:?} lanes, not {wave}",
        form.waves()
    );
    let usual =
        form.types_on(if form.targets.contains(&target) { target } else { form.usual_target() });
    let types = [inputs[0].unwrap_or(usual[0]), inputs[1].unwrap_or(usual[1]), usual[2]];
    ensure!(form.takes(types), "{name} does not multiply {} by {}", types[0], types[1]);
    Ok(form.atom(target, types, wave))
}
