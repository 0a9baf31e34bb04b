//! FlyDSL's MMA instructions.

use super::{Options, Setting, dtype, settle};
use crate::algebra::Element;
use crate::diagnostic::{Result, bail, ensure};
use crate::hardware::amd::{FORMS, Form, in_turns};
use crate::hardware::instruction::{in_cpp, mode, tv};
use crate::hardware::{Instruction, MmaAtom, Target};

/// One thread's scalar multiply-add, with the types of A, B and C.
pub fn universal_fma(types: [Element; 3]) -> MmaAtom {
    let [a, b, c] = types;
    let alike = a == c && b == c;
    let [python, cpp] = [Element::python_name, in_cpp].map(|name| [c, a, b].map(name).join(", "));
    let instruction = Instruction {
        mnemonic: "fma".to_owned(),
        mlir: format!("!fly.universal_fma<1x1x1, ({a}, {b}) -> {c}>"),
        script: format!("UniversalFMA({})", if alike { c.python_name() } else { &python }),
        fly_python: alike.then(|| format!("fx.UniversalFMA({})", dtype(c))),
        cute_cpp: Some(format!("UniversalFMA<{cpp}>")),
        cute_dsl: alike.then(|| format!("cute.nvgpu.MmaUniversalOp(cutlass.{})", c.python_name())),
        ..Instruction::default()
    };
    MmaAtom::new(
        instruction,
        [1; 3],
        types,
        mode(&[(1, 1)]),
        [(); 3].map(|()| tv(&[(1, 1)], &[(1, 1)])),
    )
}

/// A constructor of `rocdl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MmaFamily {
    Mfma,
    MfmaScale,
    Wmma(Target),
    WmmaScale,
}

const WMMA_SETTINGS: [Setting; 4] = [
    Setting::flag("sign_a", "signA"),
    Setting::flag("sign_b", "signB"),
    Setting::flag("clamp", "clamp"),
    Setting::number("mod_c", "modC", &[0, 1, 2, 3]),
];
const MFMA_SCALE_SETTINGS: [Setting; 2] = [
    Setting::number("opsel_a", "opselA", &[0, 1, 2, 3]),
    Setting::number("opsel_b", "opselB", &[0, 1, 2, 3]),
];
const WMMA_SCALE_SETTINGS: [Setting; 6] = [
    Setting::number("opsel_a", "opselA", &[0, 1]),
    Setting::number("opsel_b", "opselB", &[0, 1]),
    Setting::number("mod_c", "modC", &[0, 1, 2, 3]),
    Setting::flag("reuse_a", "reuseA"),
    Setting::flag("reuse_b", "reuseB"),
    Setting::number("block_size", "blockSize", &[32, 16]),
];

impl MmaFamily {
    const ALL: [Self; 6] = [
        Self::Mfma,
        Self::MfmaScale,
        Self::Wmma(Target::Gfx1100),
        Self::Wmma(Target::Gfx1201),
        Self::Wmma(Target::Gfx1250),
        Self::WmmaScale,
    ];

    /// The Python constructor, the type's name after `fly_rocdl.`, and the options.
    fn spelling(self) -> (&'static str, &'static str, &'static [Setting]) {
        match self {
            Self::Mfma => ("MFMA", "cdna3.mfma", &[]),
            Self::MfmaScale => ("cdna4.MFMA_Scale", "cdna4.mfma_scale", &MFMA_SCALE_SETTINGS),
            Self::Wmma(Target::Gfx1100) => ("WMMA", "gfx11.wmma", &WMMA_SETTINGS[..3]),
            Self::Wmma(Target::Gfx1201) => ("WMMA", "gfx120x.wmma", &WMMA_SETTINGS[..3]),
            Self::Wmma(_) => ("WMMA", "gfx1250.wmma", &WMMA_SETTINGS),
            Self::WmmaScale => ("cdna5.WMMAScale", "gfx1250.wmma_scale", &WMMA_SCALE_SETTINGS),
        }
    }

    pub fn from_type_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|family| family.spelling().1 == name)
    }

    fn includes(self, form: &Form) -> bool {
        let (scaled, small) = (form.name.contains("_scale_"), form.name.ends_with("f4"));
        match self {
            Self::Mfma => form.is_mfma() && !small,
            Self::MfmaScale => form.is_mfma() && scaled,
            Self::Wmma(target) => !form.is_mfma() && form.targets == [target] && !small,
            Self::WmmaScale => !form.is_mfma() && scaled,
        }
    }

    /// The instruction of this family with that shape and those types of A, B and C.
    pub fn atom(
        self,
        shape: [i64; 3],
        types: [Element; 3],
        options: &Options,
        target: Target,
    ) -> Result<MmaAtom> {
        let (python, type_name, settings) = self.spelling();
        let ([m, n, k], [a, b, c]) = (shape, types);
        let typed = || FORMS.iter().filter(|form| self.includes(form) && form.takes(types));
        let mut fitting: Vec<_> = typed().filter(|form| form.shape == shape).collect();
        // FlyDSL means the form with one block where there is one.
        let blocks = fitting.iter().map(|form| form.blocks).min();
        fitting.retain(|form| Some(form.blocks) == blocks);
        let Some(form) =
            fitting.iter().find(|form| form.targets.contains(&target)).or(fitting.first())
        else {
            ensure!(
                FORMS.iter().any(|form| self.includes(form)),
                "{target} has no WMMA: choose gfx1100, gfx1201 or gfx1250 as the target"
            );
            let mut shapes: Vec<_> =
                typed().map(|form| form.shape).map(|[m, n, k]| format!("{m}x{n}x{k}")).collect();
            shapes.dedup();
            ensure!(
                !shapes.is_empty(),
                "no {type_name} instruction multiplies {a} by {b} into {c}"
            );
            bail!(
                "{type_name} has no {m}x{n}x{k} instruction for {a}; its shapes are {}",
                shapes.join(", ")
            );
        };
        let (values, keywords) = settle(settings, options)?;
        let wmma = matches!(self, Self::Wmma(_));
        ensure!(
            !wmma || c == Element::I32 || values[..3] == [0; 3],
            "sign_a, sign_b and clamp are for integer inputs, not {a}"
        );
        let shown = settings
            .iter()
            .zip(values)
            .filter(|&(setting, value)| !(wmma && !setting.flag && value == 0));
        let in_mlir: String = shown.map(|(setting, value)| setting.in_mlir(value)).collect();
        let scaled = matches!(self, Self::MfmaScale | Self::WmmaScale);
        let in_python = [
            (c != Element::F32).then(|| format!(", {}", dtype(c))),
            (b != a).then(|| format!(", {}{}", if scaled { "" } else { "elem_ty_b=" }, dtype(b))),
        ];
        let in_python: String = in_python.into_iter().flatten().collect();
        let call = format!("fx.rocdl.{python}({m}, {n}, {k}, {}{in_python}{keywords})", dtype(a));

        let mut atom = form.atom(target, types, form.waves()[0]);
        let name = &form.name;
        let renumbered = self == Self::Wmma(Target::Gfx1201) && a.bits() == 16;
        if renumbered {
            atom.tv[..2].fill(in_turns(8, k));
        }
        let instruction = &mut atom.instruction;
        instruction.caveat = if renumbered {
            Some(format!(
                "FlyDSL gives lane 0 k = 0-7, and AMD's {name} k = 0-3 and 8-11; the product is the same"
            ))
        } else if form.blocks > 1 {
            Some(format!(
                "{name} makes {} products at once; FlyDSL's layouts take it for one",
                form.blocks
            ))
        } else if m != n {
            Some("FlyDSL's C layout, ((16,2),16):((16,16),1), overlaps itself; this one has columns 32 apart".into())
        } else {
            (c == Element::F64)
                .then(|| format!("FlyDSL rejects f64; these are the layouts of AMD's {name}"))
        };
        instruction.mlir =
            format!("!fly_rocdl.{type_name}<{m}x{n}x{k}, ({a}, {b}) -> {c}{in_mlir}>");
        instruction.targets =
            fitting.iter().flat_map(|form| form.targets.iter().copied()).collect();
        instruction.targets.sort();
        instruction.script = call.replace("fx.", "");
        instruction.fly_python = Some(call);
        Ok(atom)
    }
}
