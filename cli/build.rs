//! With the `page` feature, builds the page with trunk and writes the table of its files that
//! `serve` carries. `TILESCOPE_PAGE` names a folder with a page that is built already.

use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

const WASM: &str = "wasm32-unknown-unknown";
const WITHOUT_PAGE: &str =
    "To build without the page, pass `--no-default-features --features gpu`.";

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=TILESCOPE_PAGE");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::from("&[");
    if env::var_os("CARGO_FEATURE_PAGE").is_some() {
        let dist = match env::var_os("TILESCOPE_PAGE") {
            Some(dist) => watched(dist.into()),
            None => build_page(&out)?,
        };
        ensure!(dist.join("index.html").is_file(), "{} holds no built page", dist.display());
        for entry in fs::read_dir(&dist)? {
            let path = entry?.path();
            if path.is_file() {
                writeln!(table, "{},", table_entry(&path, &out)?)?;
            }
        }
    }
    Ok(fs::write(out.join("page.rs"), table + "]")?)
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}

fn table_entry(path: &Path, out: &Path) -> Result<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (bytes, packed) = (fs::read(path)?, out.join(format!("{name}.gz")));
    let mut encoder = GzEncoder::new(fs::File::create(&packed)?, Compression::best());
    encoder.write_all(&bytes)?;
    encoder.finish()?;
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let etag = format!("W/\"{:x}\"", hasher.finish());
    Ok(format!(
        "File {{ name: {name:?}, etag: {etag:?}, bytes: include_bytes!({path:?}), gzip: include_bytes!({packed:?}) }}"
    ))
}

fn build_page(out: &Path) -> Result<PathBuf> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    for input in [
        "index.html",
        "Trunk.toml",
        "Cargo.lock",
        "static",
        "web",
        "core/src",
        "gpu/src",
        "examples",
        "lessons",
    ] {
        watched(root.join(input));
    }
    // The tools that scripts/setup has put in a checkout come first.
    let installed = [".tools/bin", ".tools/conda/bin"].map(|folder| root.join(folder));
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(installed.into_iter().chain(env::split_paths(&path)))?;
    let tool = |name: &str| {
        let mut command = Command::new(name);
        command.current_dir(&root).env("PATH", &path).env("TRUNK_SKIP_VERSION_CHECK", "true");
        // These describe the native build that is running this script.
        for variable in
            ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC", "RUSTC_WORKSPACE_WRAPPER", "NO_COLOR"]
        {
            command.env_remove(variable);
        }
        command
    };

    let mut missing = String::new();
    if tool("trunk").arg("--version").output().is_err() {
        missing += "\n  - trunk: cargo install --locked trunk@0.21.14";
    }
    let libraries = tool("rustc").args(["--print", "target-libdir", "--target", WASM]).output()?;
    if !Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).is_dir() {
        write!(missing, "\n  - Rust's {WASM} target: rustup target add {WASM}")?;
    }
    ensure!(missing.is_empty(), "building the page needs:{missing}\n{WITHOUT_PAGE}");

    let dist = out.join("dist");
    let status = tool("trunk")
        .args(["build", "--release", "--locked", "--dist"])
        .arg(&dist)
        .env("CARGO_TARGET_DIR", out.join("wasm"))
        .stdout(Stdio::from(std::io::stderr()))
        .status()?;
    if !status.success() {
        let lock = fs::read_to_string(root.join("Cargo.lock"))?;
        let bindgen =
            lock.split("name = \"wasm-bindgen\"").nth(1).and_then(|entry| entry.split('"').nth(1));
        anyhow::bail!(
            "trunk could not build the page; see above. Where it cannot download its tools, install them:\n  \
             - wasm-bindgen: cargo install --locked wasm-bindgen-cli@{}\n  \
             - wasm-opt: binaryen 121 or later, from your package manager\n{WITHOUT_PAGE}",
            bindgen.context("Cargo.lock lacks wasm-bindgen")?
        );
    }
    Ok(dist)
}
