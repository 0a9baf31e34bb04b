//! Lists the files under `examples/` and `lessons/`, so that adding one needs no other edit.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().to_string_lossy().starts_with('.') {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// A file's name without its extension and the number that orders it.
fn name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').to_owned()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    for shelf in ["examples", "lessons"] {
        println!("cargo::rerun-if-changed=../{shelf}");
        let mut table = String::from("&[");
        for folder in sorted_entries(&root.join(shelf))?.iter().filter(|path| path.is_dir()) {
            for path in sorted_entries(folder)? {
                let (folder, name) = (name(folder), name(&path));
                writeln!(
                    table,
                    "File {{ folder: {folder:?}, name: {name:?}, text: include_str!({path:?}) }},"
                )?;
            }
        }
        fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{shelf}.rs")), table + "]")?;
    }
    Ok(())
}
