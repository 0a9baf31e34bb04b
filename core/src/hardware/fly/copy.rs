//! FlyDSL's copy instructions.

use super::{Options, Setting, dtype, settle};
use crate::algebra::Element;
use crate::diagnostic::{Result, ensure};
use crate::hardware::instruction::{mode, targets, tv};
use crate::hardware::{CopyOp, Instruction, Side, Target, Transfer};

/// The most bits that one thread's copy, or one tensor copy, may move.
const MAX_BITS: i64 = 1 << 30;

fn instruction(mnemonic: String, mlir: String, call: String, targets: Vec<Target>) -> Instruction {
    let script = call.replace("fx.", "");
    Instruction {
        mnemonic,
        mlir,
        script,
        fly_python: Some(call),
        targets,
        ..Instruction::default()
    }
}

fn all_amd() -> Vec<Target> {
    targets(Target::Gfx908, Target::Gfx1250)
}

/// The instructions in which each lane moves one vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyFamily {
    Universal,
    Buffer,
    BufferToLds,
    BufferAsync,
    GlobalAsync,
}

impl CopyFamily {
    pub const ALL: [Self; 5] =
        [Self::Universal, Self::Buffer, Self::BufferToLds, Self::BufferAsync, Self::GlobalAsync];

    /// The Python constructor and the type's name.
    pub const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Universal => ("UniversalCopy", "fly.universal_copy"),
            Self::Buffer => ("rocdl.BufferCopy", "fly_rocdl.cdna3.buffer_copy"),
            Self::BufferToLds => ("rocdl.BufferCopyLDS", "fly_rocdl.cdna3.buffer_copy_lds"),
            Self::BufferAsync => {
                ("rocdl.cdna4.BufferLoadAsyncLDS", "fly_rocdl.cdna4.buffer_load_async_lds")
            }
            Self::GlobalAsync => {
                ("rocdl.cdna4.GlobalLoadAsyncLDS", "fly_rocdl.cdna4.global_load_async_lds")
            }
        }
    }

    /// The widths in bits; a universal copy may have any other too.
    pub const fn widths(self) -> &'static [i64] {
        match self {
            Self::Universal => &[8, 16, 32, 64, 128],
            Self::Buffer => &[8, 16, 32, 64, 96, 128],
            Self::BufferToLds => &[32, 128],
            Self::BufferAsync | Self::GlobalAsync => &[32, 96, 128],
        }
    }
}

pub fn vector_copy(family: CopyFamily, bits: i64, options: &Options) -> Result<CopyOp> {
    const CACHE: &[Setting] = &[Setting::number("cache_modifier", "cache", &[])];
    let (python, type_name) = family.names();
    let universal = family == CopyFamily::Universal;
    ensure!(
        universal || family.widths().contains(&bits),
        "{python} moves one of {:?} bits, not {bits}",
        family.widths()
    );
    ensure!((1..=MAX_BITS).contains(&bits), "a copy moves from 1 to {MAX_BITS} bits, not {bits}");
    let (values, keywords) =
        settle(if family == CopyFamily::Buffer { CACHE } else { &[] }, options)?;
    let cache = if keywords.is_empty() { String::new() } else { CACHE[0].in_mlir(values[0]) };
    let on = match family {
        CopyFamily::Universal => Vec::new(),
        CopyFamily::Buffer => all_amd(),
        CopyFamily::BufferToLds if bits == 32 => targets(Target::Gfx908, Target::Gfx950),
        _ => vec![Target::Gfx950],
    };
    let mnemonic = format!("{}{bits}b", python.rsplit('.').next().unwrap_or(python));
    let mut names = instruction(
        mnemonic,
        format!("!{type_name}<{bits}{cache}>"),
        format!("fx.{python}({bits}{keywords})"),
        on,
    );
    if universal {
        let word = if family.widths().contains(&bits) {
            format!("uint{bits}_t")
        } else {
            format!("uint_bit_t<{bits}>")
        };
        names.cute_cpp = Some(format!("UniversalCopy<{word}>"));
        names.cute_dsl = Some("cute.nvgpu.CopyUniversalOp()".to_owned());
    }
    Ok(CopyOp::vector(names, bits))
}

/// An atomic update of `lanes` values, universal or through a buffer descriptor.
pub fn atomic(
    buffer: bool,
    kind: &str,
    element: Element,
    lanes: i64,
    scope: &str,
) -> Result<CopyOp> {
    const KINDS: [&str; 7] = ["Add", "Max", "Min", "And", "Or", "Inc", "Dec"];
    let found = KINDS.into_iter().find(|known| known.eq_ignore_ascii_case(kind));
    let kind = found
        .ok_or_else(|| crate::diagnostic::error!("an atomic is one of {KINDS:?}, not `{kind}`"))?;
    ensure!(
        lanes == 1 || lanes == 2 && buffer && kind == "Add",
        "only a buffer's atomic add takes a pair of values"
    );
    ensure!(
        scope.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-'),
        "`{scope}` is not the name of a synchronisation scope"
    );
    let scope = if scope.is_empty() { String::new() } else { format!(", \"{scope}\"") };
    let (value, packed) =
        if lanes == 1 { (element.to_string(), "") } else { (format!("vector<2x{element}>"), "Pk") };
    let (module, family, type_name, on) = match buffer {
        true => ("rocdl.", "BufferAtomic", "fly_rocdl.cdna3.buffer_atomic", all_amd()),
        false => ("", "UniversalAtomic", "fly.universal_atomic", Vec::new()),
    };
    let call = match kind {
        "And" | "Or" | "Inc" | "Dec" if buffer => {
            format!("(fx.AtomicOp.{kind}, {})", dtype(element))
        }
        _ => format!("{packed}{kind}({}{scope})", dtype(element)),
    };
    let mlir = format!("!{type_name}<{}, {value}{scope}>", kind.to_lowercase());
    let names = instruction(
        format!("{family}{packed}{kind}"),
        mlir,
        format!("fx.{module}{family}{call}"),
        on,
    );
    let bits = lanes * i64::from(element.bits());
    Ok(CopyOp::single(names, Transfer::Atomic(bits), Some(bits)))
}

/// CDNA4's transposing read: 16 lanes each read `bits`, and receive every 16th value of `width`.
pub fn lds_read_transpose(width: i64, bits: i64) -> Result<CopyOp> {
    ensure!(
        matches!((width, bits), (4 | 8 | 16, 64) | (6, 96)),
        "LDSReadTrans reads 64 bits of 4-, 8- or 16-bit values, or 96 bits of 6-bit values, not {bits} of {width}-bit"
    );
    let names = instruction(
        format!("ds_read_b{bits}_tr_b{width}"),
        format!("!fly_rocdl.cdna4.lds_read_trans<trans = {width}b, {bits}>"),
        format!("fx.rocdl.cdna4.LDSReadTrans{width}_{bits}b()"),
        vec![Target::Gfx950],
    );
    let ends = [
        tv(&[(16, bits)], &[(bits, 1)]),
        tv(&[(16, width)], &[(width, 1), (bits / width, 16 * width)]),
    ];
    Ok(CopyOp {
        lanes: mode(&[(16, 1)]),
        reference: Side::Dst,
        bits: Some(ends),
        ..CopyOp::vector(names, bits)
    })
}

/// The tensor data mover of gfx1250, whose tile is set when it is called.
pub fn tdm(rank: i64, warps: i64, options: &Options) -> Result<CopyOp> {
    const SETTINGS: [Setting; 5] = [
        Setting::number("pad_interval", "pad", &[]),
        Setting::number("pad_amount", "", &[]),
        Setting::number("cache_modifier", "cache", &[]),
        Setting::flag("atomic_barrier", "barrier"),
        Setting::flag("early_timeout", "timeout"),
    ];
    ensure!((1..=5).contains(&rank), "a TDM copy has a rank from 1 to 5, not {rank}");
    ensure!(
        warps > 0 && warps.count_ones() == 1,
        "a TDM copy's warps are a power of two, not {warps}"
    );
    let (values, keywords) = settle(&SETTINGS, options)?;
    let tail: String = SETTINGS
        .iter()
        .zip(&values)
        .skip(2)
        .map(|(setting, &value)| setting.in_mlir(value))
        .collect();
    let names = instruction(
        "TDM".to_owned(),
        format!(
            "!fly_rocdl.gfx1250.tdm<rank = {rank}, warps = {warps}, pad = {}, {}{tail}>",
            values[0], values[1]
        ),
        format!("fx.rocdl.cdna5.TDM({rank}, {warps}{keywords})"),
        vec![Target::Gfx1250],
    );
    Ok(CopyOp::single(names, Transfer::Unaddressed, None))
}

/// A TDM copy of a fixed tile. It exists only as a type, `name<parameters>`.
pub fn tensor_copy(
    name: &str,
    shape: &[i64],
    element: Element,
    parameters: &str,
) -> Result<CopyOp> {
    let bits = shape.iter().try_fold(i64::from(element.bits()), |bits, &extent| {
        bits.checked_mul(extent).filter(|_| extent > 0)
    });
    ensure!(
        bits.is_some_and(|bits| bits <= MAX_BITS),
        "a tensor copy moves from 1 to {MAX_BITS} bits, unlike {shape:?}"
    );
    let mlir = format!("!fly_rocdl.cdna5.{name}<{parameters}>");
    let names = Instruction {
        mnemonic: name.to_owned(),
        script: mlir.clone(),
        mlir,
        targets: vec![Target::Gfx1250],
        ..Instruction::default()
    };
    Ok(CopyOp::single(names, Transfer::Unaddressed, bits))
}
