//! Instructions read from their MLIR types.

use super::{MmaOp, names};
use crate::algebra::Element;
use crate::diagnostic::{Result, bail, error};
use crate::hardware::fly::{self, CopyFamily, MmaFamily};
use crate::hardware::nvidia::Parameter;
use crate::hardware::{Target, amd_mma, cooperative_matrix};
use crate::ops::Value;

/// The instruction `!name<parameters>`; each parameter is its key, or "", and its text.
pub fn instruction_type(name: &str, parameters: &[(&str, &str)]) -> Result<Value> {
    let fields = Fields { name, parameters };
    let rocdl = name.strip_prefix("fly_rocdl.").unwrap_or_default();
    if let Some(family) = MmaFamily::from_type_name(rocdl) {
        let (shape, types) = fields.signature()?;
        let target = Target::named_by(&format!("!{name}")).unwrap_or_default();
        return Ok(MmaOp(family.atom(shape, types, &fields.options(2)?, target)?).into());
    }
    if let Some(family) = CopyFamily::ALL.into_iter().find(|family| family.names().1 == name) {
        return Ok(fly::vector_copy(family, number(fields.at(0)?)?, &fields.options(1)?)?.into());
    }
    match name.split_once('.').unwrap_or_default() {
        ("fly", "universal_fma") => Ok(MmaOp(fly::universal_fma(fields.signature()?.1)).into()),
        ("fly", "universal_atomic") | ("fly_rocdl", "cdna3.buffer_atomic") => {
            let value = fields.at(1)?;
            let (lanes, value) =
                match value.strip_prefix("vector<").and_then(|vector| vector.split_once('x')) {
                    Some((lanes, value)) => (number(lanes)?, value.trim_end_matches('>')),
                    None => (1, value),
                };
            let scope = fields.at(2).unwrap_or_default().trim_matches('"');
            Ok(fly::atomic(!rocdl.is_empty(), fields.at(0)?, element(value)?, lanes, scope)?.into())
        }
        ("fly_rocdl", "cdna4.lds_read_trans") => Ok(fly::lds_read_transpose(
            number(fields.at(0)?.trim_end_matches('b'))?,
            number(fields.at(1)?)?,
        )?
        .into()),
        ("fly_rocdl", "gfx1250.tdm") => {
            Ok(fly::tdm(number(fields.at(0)?)?, number(fields.at(1)?)?, &fields.options(2)?)?
                .into())
        }
        ("fly_rocdl", "cdna5.tensor_load" | "cdna5.tensor_store") => {
            let shape = fields
                .at(0)?
                .trim_matches(['[', ']'])
                .split(',')
                .map(number)
                .collect::<Result<Vec<_>>>()?;
            let written = |&(key, text): &(&str, &str)| {
                if key.is_empty() { text.to_owned() } else { format!("{key} = {text}") }
            };
            let text = parameters.iter().map(written).collect::<Vec<_>>().join(", ");
            Ok(fly::tensor_copy(&rocdl["cdna5.".len()..], &shape, element(fields.at(1)?)?, &text)?
                .into())
        }
        ("wgpu", "coop_mat") => {
            let (side, input, lanes) = (fields.at(0)?, fields.at(1)?, fields.at(2)?);
            Ok(MmaOp(cooperative_matrix(number(side)?, element(input)?, number(lanes)?)?).into())
        }
        ("amdgcn", mnemonic) => {
            let keyed = |key| {
                parameters.iter().find(|parameter| parameter.0 == key).map(|parameter| parameter.1)
            };
            let inputs =
                [keyed("a").map(element).transpose()?, keyed("b").map(element).transpose()?];
            let wave = keyed("wave").map(number).transpose()?;
            Ok(MmaOp(amd_mma(mnemonic, wave, inputs, (fields.at(0)?.parse()?, true))?).into())
        }
        ("cute", op) => {
            let parameter =
                |&(_, text): &(&str, &str)| match (text.parse(), Element::from_name(text)) {
                    (Ok(int), _) => Parameter::Int(int),
                    (_, Some(element)) => Parameter::Element(element),
                    _ => Parameter::Word(text.to_owned()),
                };
            let found = names::instruction(op, &parameters.iter().map(parameter).collect());
            found.unwrap_or_else(|| Err(error!("CuTe has no instruction `{op}`")))
        }
        _ => bail!("`!{name}` is not a type that tilescope knows"),
    }
}

struct Fields<'a> {
    name: &'a str,
    parameters: &'a [(&'a str, &'a str)],
}

impl<'a> Fields<'a> {
    fn at(&self, index: usize) -> Result<&'a str> {
        let missing = || error!("`!{}` needs at least {} parameters", self.name, index + 1);
        self.parameters.get(index).map(|parameter| parameter.1).ok_or_else(missing)
    }

    fn options(&self, first: usize) -> Result<Vec<(&'a str, i64)>> {
        self.parameters.iter().skip(first).map(|&(key, text)| Ok((key, number(text)?))).collect()
    }

    /// `16x16x4, (f32, f32) -> f32`
    fn signature(&self) -> Result<([i64; 3], [Element; 3])> {
        let shape = self.at(0)?.split('x').map(number).collect::<Result<Vec<_>>>()?;
        let words = self
            .at(1)?
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let types = words.map(element).collect::<Result<Vec<_>>>()?;
        let signature = shape.try_into().ok().zip(types.try_into().ok());
        signature.ok_or_else(|| {
            error!(
                "`!{}` begins with a shape and types, as in `16x16x4, (f32, f32) -> f32`",
                self.name
            )
        })
    }
}

fn number(text: &str) -> Result<i64> {
    match text.trim() {
        "true" => Ok(1),
        "false" => Ok(0),
        text => text.parse().map_err(|_| error!("`{text}` is not a number")),
    }
}

fn element(text: &str) -> Result<Element> {
    Element::from_name(text.trim()).ok_or_else(|| error!("`{text}` is not an element type"))
}
