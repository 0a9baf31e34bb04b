//! Every instruction in one list, to search by vendor, architecture, type and shape.

use super::fly::{self, CopyFamily};
use super::{CopyAtom, CopyOp, Instruction, MmaAtom, Operand, Side, Target, Vendor, amd, nvidia};
use crate::algebra::{self, Element, Layout};
use crate::diagnostic::{Result, error};

/// The N of the warpgroup and SM100 instructions that are listed unless a search names another.
const USUAL_WIDTHS: [i64; 3] = [64, 128, 256];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mma,
    Copy,
    /// A layout of shared memory.
    Smem,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub kind: Kind,
    /// CuTe's, FlyDSL's or AMD's name.
    pub name: String,
    /// The instruction's mnemonic or wave size, where the name does not give it.
    pub detail: String,
    /// Empty for what runs anywhere.
    pub targets: Vec<Target>,
    /// An MMA's types of A, B and C.
    pub types: Vec<Element>,
    /// An MMA's M, N and K.
    pub shape: Option<[i64; 3]>,
    /// One statement that draws it, on any of its targets.
    pub source: String,
}

/// What to look for; an absent field matches all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Words that must each occur in the name, vendor, architectures, types or shape.
    pub text: String,
    pub kind: Option<Kind>,
    pub vendor: Option<Vendor>,
    pub target: Option<Target>,
    pub element: Option<Element>,
    pub shape: Option<[i64; 3]>,
}

impl Entry {
    fn new(kind: Kind, instruction: &Instruction, source: String) -> Self {
        let (name, detail) = match instruction.script.split_once("\", wave=") {
            Some((_, wave)) => {
                (instruction.mnemonic.clone(), format!("wave{}", wave.trim_end_matches(')')))
            }
            None => (instruction.script.clone(), instruction.mnemonic.clone()),
        };
        Self {
            kind,
            name,
            detail,
            targets: instruction.targets.clone(),
            types: Vec::new(),
            shape: None,
            source,
        }
    }

    pub fn vendor(&self) -> Option<Vendor> {
        self.targets.first().map(|target| target.vendor())
    }

    fn text(&self) -> String {
        let mut words = vec![self.name.clone(), self.detail.clone(), format!("{:?}", self.kind)];
        words.extend(
            self.targets
                .iter()
                .map(|target| format!("{} {target} {}", target.vendor(), target.architecture())),
        );
        words.extend(
            self.types.iter().map(|element| format!("{element} {}", element.python_name())),
        );
        words.extend(self.shape.map(|[m, n, k]| format!("{m}x{n}x{k} m{m}n{n}k{k}")));
        words.join(" ").to_lowercase()
    }
}

fn mma_atoms(widths: &[i64]) -> Vec<MmaAtom> {
    let mut atoms = nvidia::mma_atoms(widths);
    for form in amd::FORMS.iter() {
        let target = form.usual_target();
        atoms.extend(
            form.waves().iter().map(|&wave| form.atom(target, form.types_on(target), wave)),
        );
    }
    atoms.push(fly::universal_fma([Element::F32; 3]));
    atoms
}

/// Each copy instruction, with a type that suits it.
fn copy_ops() -> Vec<(CopyOp, Element)> {
    let vectors = CopyFamily::ALL.into_iter().flat_map(|family| {
        family.widths().iter().flat_map(move |&bits| fly::vector_copy(family, bits, &[]))
    });
    let typed = |op: CopyOp| {
        let bytes =
            op.instruction.mnemonic.contains(".b8") || op.transfer == super::Transfer::Vector(8);
        (op, if bytes { Element::I8 } else { Element::F16 })
    };
    let transposes =
        [(Element::F16, 64), (Element::I8, 64), (Element::F6E2M3FN, 96), (Element::F4E2M1FN, 64)]
            .into_iter()
            .flat_map(|(element, bits)| {
                fly::lds_read_transpose(i64::from(element.bits()), bits).map(|op| (op, element))
            });
    vectors.chain(nvidia::copy_ops()).map(typed).chain(transposes).collect()
}

/// The entries that match, NVIDIA's MMAs first.
pub fn search(filter: &Filter) -> Vec<Entry> {
    let text = filter.text.to_lowercase();
    let mut widths = USUAL_WIDTHS.to_vec();
    // In `64x40x16` or `m64n40k16`, the N.
    let typed = text
        .split(['x', 'n'])
        .skip(1)
        .filter_map(|rest| rest.split(['k', '_', ' ']).next()?.parse().ok());
    widths.extend(typed.take(1).chain(filter.shape.map(|[_, n, _]| n)));
    widths.sort_unstable();
    widths.dedup();

    let mmas = mma_atoms(&widths).into_iter().map(|atom| Entry {
        types: atom.types.to_vec(),
        shape: Some(atom.shape),
        ..Entry::new(
            Kind::Mma,
            &atom.instruction,
            format!("make_mma_atom({})", atom.instruction.script),
        )
    });
    let copies = copy_ops().into_iter().map(|(op, element)| {
        let source =
            format!("make_copy_atom({}, {})", op.instruction.script, element.python_name());
        Entry::new(Kind::Copy, &op.instruction, source)
    });
    let layouts = nvidia::SMEM_KINDS.into_iter().map(|kind| {
        let since_hopper = !kind.ends_with("32B");
        let (family, targets) = if since_hopper {
            ("GMMA", vec![Target::Sm90, Target::Sm100])
        } else {
            ("UMMA", vec![Target::Sm100])
        };
        let script = format!("{family}::Layout_{kind}_Atom");
        let source = format!("{script}<{}>{{}}", if since_hopper { "half_t" } else { "float" });
        Entry::new(Kind::Smem, &Instruction { script, targets, ..Instruction::default() }, source)
    });
    let matches = |entry: &Entry| {
        filter.kind.is_none_or(|kind| kind == entry.kind)
            && filter.vendor.is_none_or(|vendor| entry.vendor() == Some(vendor))
            && filter
                .target
                .is_none_or(|target| entry.targets.is_empty() || entry.targets.contains(&target))
            && filter.element.is_none_or(|element| entry.types.contains(&element))
            && filter.shape.is_none_or(|shape| entry.shape == Some(shape))
            && (text.is_empty() || {
                let all = entry.text();
                text.split_whitespace().all(|word| all.contains(word))
            })
    };
    mmas.chain(copies).chain(layouts).filter(matches).collect()
}

/// Whether two layouts are equal as functions, mode by mode.
fn same(a: &Layout, b: &Layout) -> bool {
    let simplest =
        |layout: &Layout| Layout::list(layout.modes().map(|mode| algebra::coalesce(&mode))).tidy();
    simplest(a) == simplest(b)
}

/// The first MMA with the layouts of a printout, which does not show the types.
pub fn mma_with(shape: [i64; 3], tv: &[Layout; 3]) -> Result<MmaAtom> {
    let fits = |atom: &MmaAtom| {
        atom.shape == shape
            && Operand::ALL.iter().zip(tv).all(|(&operand, tv)| same(atom.tv(operand), tv))
    };
    let [m, n, k] = shape;
    mma_atoms(&[n])
        .into_iter()
        .find(fits)
        .ok_or_else(|| error!("no known {m}x{n}x{k} instruction has these layouts"))
}

/// The first copy atom with the layouts of a printout, in values of `value_bits`.
pub fn copy_with(src: &Layout, dst: &Layout, value_bits: i64) -> Result<CopyAtom> {
    let vector = fly::vector_copy(
        CopyFamily::Universal,
        src.size()?.require_static("a copy's size")?.saturating_mul(value_bits),
        &[],
    );
    let ops = vector.into_iter().chain(copy_ops().into_iter().map(|(op, _)| op));
    let mut atoms = ops.flat_map(|op| CopyAtom::new(op, value_bits));
    atoms
        .find(|atom| same(atom.tv(Side::Src), src) && same(atom.tv(Side::Dst), dst))
        .ok_or_else(|| error!("no known copy instruction moves {src} to {dst}"))
}

impl Target {
    /// The target that a word of a program implies: part of a path, a string, or a type.
    pub fn named_by(word: &str) -> Option<Self> {
        let family = word.strip_prefix("!fly_rocdl.").and_then(|name| name.split('.').next());
        if let Some(name) = word.strip_prefix("!cute.") {
            return Self::named_by(name);
        }
        if let Some(name) = word.strip_prefix("!amdgcn.") {
            return name.split(['<', ',']).nth(1)?.trim().parse().ok();
        }
        Some(match family.unwrap_or(word) {
            "MFMA" | "cdna3" => Self::Gfx942,
            "cdna4" | "MFMA_Scale" | "MFMAScale" => Self::Gfx950,
            "gfx11" => Self::Gfx1100,
            "WMMA" | "gfx120x" => Self::Gfx1201,
            "cdna5" | "WMMAScale" | "TDM" => Self::Gfx1250,
            "gfx1250" if family.is_some() => Self::Gfx1250,
            "GMMA" | "warpgroup" | "StMatrix8x8x16bOp" => Self::Sm90,
            "UMMA" | "tcgen05" | "LdMatrix16x16x8bOp" | "StMatrix16x8x8bOp" => Self::Sm100,
            word if word.starts_with("LDSReadTrans") || word.contains("LoadAsyncLDS") => {
                Self::Gfx950
            }
            word if word.starts_with("BufferCopy") || word.starts_with("BufferAtomic") => {
                Self::Gfx942
            }
            word if word.starts_with("v_") || word.starts_with("V_") => {
                return amd::target_of(word);
            }
            word => return nvidia::sm_of(word),
        })
    }
}
