//! Lists the stand-ins, so that a new one is built into the binary with no other edit.

use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs};

const FOLDER: &str = "src/stand_ins/packages";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut table = String::new();
    for entry in walkdir::WalkDir::new(FOLDER).sort_by_file_name() {
        let file = entry?.into_path();
        let name = file.strip_prefix(FOLDER)?.to_string_lossy().replace('\\', "/");
        if let Some(specifier) = name.strip_suffix(".ts") {
            // No absolute path, as two copies of the crate may share a target folder.
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}")"#);
            writeln!(table, "({specifier:?}, include_str!({path})),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("stand_ins.rs"), format!("&[{table}]"))?)
}
