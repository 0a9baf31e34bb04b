//! Instructions, atoms and tilings as source in each library's spelling.

use super::spell::{Speller, Spelling, element_of_width};
use crate::algebra::{Part, Tile, TileMode};
use crate::diagnostic::{Result, bail};
use crate::hardware::{CopyAtom, Instruction, Transfer};
use crate::ops::Value;
use crate::partition::{TiledCopy, TiledMma};

/// The C++ type of a value that was spelled `Type{}`.
fn type_of(value: &str) -> &str {
    value.strip_suffix("{}").unwrap_or(value)
}

impl Speller {
    pub fn hardware(&mut self, value: &Value) -> Result<String> {
        let is_cpp = self.spelling == Spelling::Cpp;
        Ok(match value {
            Value::MmaOp(_)
            | Value::MmaAtom(_)
            | Value::TiledMma(_)
            | Value::CopyOp(_)
            | Value::CopyAtom(_)
            | Value::TiledCopy(_)
                if self.spelling == Spelling::Mlir =>
            {
                value.to_string()
            }
            Value::MmaOp(op) => self.instruction(&op.0.instruction),
            Value::CopyOp(op) => self.instruction(&op.instruction),
            Value::MmaAtom(atom) if is_cpp => {
                format!("MMA_Atom<{}>{{}}", type_of(&self.instruction(&atom.instruction)))
            }
            Value::MmaAtom(atom) => {
                let op = self.instruction(&atom.instruction);
                self.call("make_mma_atom", &[op])
            }
            Value::CopyAtom(atom) => self.copy_atom(atom)?,
            Value::TiledMma(mma) => self.tiled_mma(mma)?,
            Value::TiledCopy(copy) => self.tiled_copy(copy)?,
            _ => bail!("{} cannot be written as {}", value.noun(), self.spelling.name()),
        })
    }

    /// By the library's name for it; where there is none, by tilescope's, with a remark.
    fn instruction(&mut self, instruction: &Instruction) -> String {
        let own = match self.spelling {
            Spelling::Fly => instruction.fly_python.clone(),
            Spelling::Dsl => instruction.cute_dsl.clone(),
            Spelling::Cpp => instruction.cute_cpp.as_ref().map(|name| format!("{name}{{}}")),
            Spelling::Notation | Spelling::Mlir => Some(instruction.script.clone()),
        };
        own.unwrap_or_else(|| {
            let library = self.spelling.name();
            self.remarks.push(format!(
                "{library} has no name for {}; this one is tilescope's",
                instruction.mnemonic
            ));
            instruction.script.clone()
        })
    }

    fn copy_atom(&mut self, atom: &CopyAtom) -> Result<String> {
        let op = self.instruction(&atom.op.instruction);
        let element = self.value(&element_of_width(atom.value_bits)?.into())?;
        Ok(match (self.spelling, atom.op.transfer) {
            (Spelling::Cpp, _) => format!("Copy_Atom<{}, {element}>{{}}", type_of(&op)),
            (Spelling::Dsl, Transfer::Vector(bits)) if atom.op.instruction.cute_dsl.is_some() => {
                self.call("make_copy_atom", &[op, element, format!("num_bits_per_copy={bits}")])
            }
            _ => self.call("make_copy_atom", &[op, element]),
        })
    }

    fn tiled_mma(&mut self, mma: &TiledMma) -> Result<String> {
        let op = self.instruction(&mma.atom.instruction);
        let atom =
            if self.spelling == Spelling::Fly { self.call("make_mma_atom", &[op]) } else { op };
        let mut operands = vec![atom, self.layout(&mma.layout)];
        if mma.permutation != Tile::flat([TileMode::Keep, TileMode::Keep, TileMode::Keep]) {
            let keyword = if self.spelling == Spelling::Dsl { "permutation_mnk=" } else { "" };
            operands.push(format!("{keyword}{}", self.tiler(mma.permutation.part())?));
        }
        Ok(self.call("make_tiled_mma", &operands))
    }

    fn tiled_copy(&mut self, copy: &TiledCopy) -> Result<String> {
        let operands =
            [self.copy_atom(&copy.atom)?, self.layout(&copy.tv), self.tiler(copy.tile.part())?];
        Ok(match self.spelling {
            Spelling::Cpp => format!(
                "TiledCopy<{}>{{}}",
                operands.each_ref().map(|operand| type_of(operand)).join(", ")
            ),
            _ => self.call("make_tiled_copy", &operands),
        })
    }

    /// A static tile as an operand: a tuple in Python, and a type in C++.
    fn tiler(&mut self, tile: Part<TileMode>) -> Result<String> {
        match (tile.as_leaf(), self.spelling) {
            (Some(TileMode::Keep), Spelling::Cpp) => Ok("Underscore{}".into()),
            (Some(_), _) => self.tile(tile),
            (None, spelling) => {
                let modes =
                    tile.modes().map(|mode| self.tiler(mode)).collect::<Result<Vec<_>>>()?;
                let modes: Vec<_> = modes.iter().map(|mode| type_of(mode)).collect();
                Ok(match spelling {
                    Spelling::Cpp => format!("Tile<{}>{{}}", modes.join(", ")),
                    _ => {
                        format!("({}{})", modes.join(", "), if modes.len() == 1 { "," } else { "" })
                    }
                })
            }
        }
    }
}
