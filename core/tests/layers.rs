//! Each folder of the core uses only those before it in the table of `docs/architecture.md`.

use std::fs;
use std::path::Path;

fn sources(folder: &Path) -> String {
    let read =
        |path: &Path| if path.is_dir() { sources(path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn no_folder_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_to_string(root.join("../docs/architecture.md")).unwrap();
    let (_, table) = manual.split_once("## The core").unwrap();
    let layers: Vec<_> =
        table.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let folders = fs::read_dir(root.join("src"))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(layers.len(), folders.count());
    for (index, layer) in layers.iter().enumerate() {
        let text = sources(&root.join("src").join(layer));
        let grouped: String =
            text.split("use crate::{").skip(1).filter_map(|rest| rest.split(';').next()).collect();
        for later in &layers[index + 1..] {
            assert!(
                !text.contains(&format!("crate::{later}")) && !grouped.contains(later),
                "{layer} uses {later}"
            );
        }
    }
}
