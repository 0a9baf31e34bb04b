//! Names that are not calls: CuTe's instructions and shared-memory atoms, and the cases of enums.

use super::MmaOp;
use crate::algebra::{Element, Layout, Swizzle, Tensor};
use crate::diagnostic::{Result, bail, error};
use crate::hardware::fly;
use crate::hardware::nvidia::{self, Named, Parameter, Parameters};
use crate::ops::{FromValue, Value};

/// Each enum's cases. A case evaluates to its name as text.
const ENUMS: [(&str, &[&str]); 15] = [
    (
        "AddressSpace",
        &["Generic", "Global", "Shared", "Register", "generic", "gmem", "smem", "rmem", "tmem"],
    ),
    ("MmaOperand", &["A", "B", "C", "D"]),
    ("AtomicOp", &["Add", "Max", "Min", "And", "Or", "Inc", "Dec"]),
    ("SyncScope", &["System", "Agent", "Workgroup", "Wavefront", "SingleThread"]),
    ("Major", &["K", "MN"]),
    ("OperandMajorMode", &["K", "MN"]),
    ("OperandSource", &["SMEM", "RMEM", "TMEM"]),
    ("CtaGroup", &["ONE", "TWO"]),
    ("ScaleIn", &["One", "Neg"]),
    ("ScaleOut", &["One", "Zero"]),
    ("Saturate", &["True", "False"]),
    ("Field", &["ACCUMULATE", "NEGATE_A", "NEGATE_B", "SFA", "SFB"]),
    ("LoadCacheMode", &["ALWAYS", "GLOBAL", "STREAMING", "LAST_USE", "NONE"]),
    ("SmemLayoutAtomKind", &nvidia::SMEM_KINDS),
    ("Side", &["Src", "Dst"]),
];

/// The value of such a name, given its parts joined by dots and any template arguments.
pub fn constant(path: &str, template: &[Value]) -> Option<Result<Value>> {
    let mut parts = path.rsplit('.');
    let (name, scope) = (parts.next()?, parts.next());
    if let Some((scope, cases)) = ENUMS.into_iter().find(|&(known, _)| Some(known) == scope) {
        return Some(match name {
            _ if !cases.contains(&name) => {
                Err(error!("{scope} has the cases {}, not `{name}`", cases.join(", ")))
            }
            // A scope is LLVM's word for it, which for the whole system is empty.
            _ if scope == "SyncScope" => {
                Ok(name.replace("System", "").to_lowercase().as_str().into())
            }
            _ => Ok(name.into()),
        });
    }
    if let Some(kind) = name.strip_prefix("Layout_").and_then(|name| name.strip_suffix("_Atom")) {
        return Some(smem_atom(name, kind, template));
    }
    match (name, template) {
        ("ss_op_selector" | "rs_op_selector", _) => {
            let given = parameters(&template.iter().flat_map(Value::items).collect::<Vec<_>>());
            let atom = given.and_then(|given| nvidia::select_wgmma(&given, name.starts_with('r')));
            return Some(atom.map(|atom| MmaOp(atom).into()));
        }
        ("ss_smem_selector", _) => return Some(widest_smem_atom(template)),
        ("uint_bit_t", [count]) => return Some(word(1, count)),
        ("uint_byte_t", [count]) => return Some(word(8, count)),
        ("AlignedArray", [Value::Element(element), count]) => {
            return Some(word(element.bits().into(), count));
        }
        _ if !name.starts_with(char::is_uppercase) => return None,
        _ => {}
    }
    // Another owner's template may take anything, so its arguments are judged only for a known name.
    let given = parameters(template);
    let found = instruction(name, given.as_ref().unwrap_or(&Parameters::default()))?;
    Some(given.and(found))
}

/// The unsigned type of `count` times `bits`, or that width itself where there is no such type.
fn word(bits: i64, count: &Value) -> Result<Value> {
    let count =
        i64::from_value(count)?.ok_or_else(|| error!("a width is an int, not {}", count.noun()))?;
    let bits = bits.saturating_mul(count);
    Ok(Element::from_name(&format!("uint{bits}_t")).map_or_else(|| bits.into(), Value::from))
}

pub(super) fn instruction(name: &str, given: &Parameters) -> Option<Result<Value>> {
    if let ("UniversalFMA", &[sum, ref inputs @ ..]) = (name, &given.elements[..]) {
        let a = inputs.first().copied().unwrap_or(sum);
        return Some(Ok(
            MmaOp(fly::universal_fma([a, inputs.get(1).copied().unwrap_or(a), sum])).into()
        ));
    }
    Some(nvidia::named(name, given)?.map(|named| match named {
        Named::Mma(atom) => MmaOp(*atom).into(),
        Named::Copy(op) => (*op).into(),
    }))
}

/// Some of the names, for completion and for hints.
pub fn constant_names() -> impl Iterator<Item = &'static str> {
    ["MmaOperand.A", "MmaOperand.B", "MmaOperand.C"].into_iter().chain(nvidia::plain_names())
}

pub(super) fn parameters(values: &[Value]) -> Result<Parameters> {
    let parameter = |value: &Value| match value {
        Value::Element(element) => Ok(Parameter::Element(*element)),
        Value::Text(word) => Ok(Parameter::Word(word.to_string())),
        _ => i64::from_value(value)?.map(Parameter::Int).ok_or_else(|| {
            error!("an instruction takes types, ints and enums, not {}", value.noun())
        }),
    };
    values.iter().map(parameter).collect()
}

fn smem_atom(name: &str, kind: &str, template: &[Value]) -> Result<Value> {
    let &[Value::Element(element)] = template else {
        bail!("{name} needs an element type, as in {name}<half_t>")
    };
    let (swizzle, layout) = nvidia::smem_atom(kind, element)?;
    Ok(byte_swizzled(swizzle, layout, element)?.into())
}

/// The atom with the widest swizzle whose lines divide the tile's contiguous extent.
fn widest_smem_atom(template: &[Value]) -> Result<Value> {
    let given = parameters(template)?;
    let (&[element], &[mn, k]) = (&given.elements[..], &given.ints[..]) else {
        bail!("ss_smem_selector takes a Major, an element type and the tile's two extents")
    };
    let (major, extent) = if given.has("MN") { ("MN", mn) } else { ("K", k) };
    let bits = extent.saturating_mul(element.bits().into());
    let kinds = [(1024, "SW128"), (512, "SW64"), (256, "SW32"), (128, "INTER")];
    match kinds.iter().find(|(line, _)| bits % line == 0) {
        Some((_, kind)) if mn % 8 == 0 && k % 8 == 0 => {
            smem_atom("", &format!("{major}_{kind}"), &[element.into()])
        }
        _ => bail!("no shared-memory atom divides a {mn} x {k} tile of {element}"),
    }
}

/// `layout` behind a swizzle that is written on bytes.
pub(super) fn byte_swizzled(swizzle: Swizzle, layout: Layout, element: Element) -> Result<Tensor> {
    let mut tensor = Tensor::swizzled(swizzle.recast(8, element.bits().into())?, layout);
    tensor.stages[0].on_bytes = Some(element.bits());
    Ok(tensor)
}
