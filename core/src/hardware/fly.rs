//! FlyDSL's own instructions: the universal ones, and its spellings of AMD's.

mod copy;
mod mma;

pub use copy::{CopyFamily, atomic, lds_read_transpose, tdm, tensor_copy, vector_copy};
pub use mma::{MmaFamily, universal_fma};

use crate::algebra::Element;
use crate::diagnostic::{Result, bail, ensure};

/// An instruction's option, with its names in Python and in the MLIR type.
pub struct Setting {
    pub python: &'static str,
    mlir: &'static str,
    /// The values it can take, the default first; empty for any that is not negative.
    allowed: &'static [i64],
    flag: bool,
}

impl Setting {
    const fn number(python: &'static str, mlir: &'static str, allowed: &'static [i64]) -> Self {
        Self { python, mlir, allowed, flag: false }
    }

    const fn flag(python: &'static str, mlir: &'static str) -> Self {
        Self { python, mlir, allowed: &[0, 1], flag: true }
    }

    fn default(&self) -> i64 {
        self.allowed.first().copied().unwrap_or(0)
    }

    fn in_mlir(&self, value: i64) -> String {
        if self.flag {
            format!(", {} = {}", self.mlir, value == 1)
        } else {
            format!(", {} = {value}", self.mlir)
        }
    }
}

/// Options as given, under either name; a flag is 0 or 1.
pub type Options<'a> = [(&'a str, i64)];

/// The value of each setting, and the Python keywords for those that differ from their defaults.
fn settle(settings: &[Setting], options: &Options) -> Result<(Vec<i64>, String)> {
    let mut values: Vec<_> = settings.iter().map(Setting::default).collect();
    let mut keywords = String::new();
    for &(key, value) in options {
        let Some(index) =
            settings.iter().position(|setting| key == setting.python || key == setting.mlir)
        else {
            bail!("this instruction has no option `{key}`");
        };
        let setting = &settings[index];
        ensure!(value >= 0, "`{key}` cannot be negative, as {value} is");
        ensure!(
            setting.allowed.is_empty() || setting.allowed.contains(&value),
            "`{key}` must be one of {:?}, not {value}",
            setting.allowed
        );
        values[index] = value;
        if value != setting.default() {
            let text = if setting.flag { "True".to_owned() } else { value.to_string() };
            keywords += &format!(", {}={text}", setting.python);
        }
    }
    Ok((values, keywords))
}

fn dtype(element: Element) -> String {
    format!("fx.{}", element.python_name())
}
