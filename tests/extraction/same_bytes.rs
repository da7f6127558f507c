//! The demo store gives the same files wherever and however it is saved and run.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::LazyLock;

use crate::support::case_file::saved_on_windows;
use crate::support::{Run, Scratch, files_in, medusa_modules, repository};

const FILES: [&str; 2] = ["openapi.json", "search-records.json"];

static USUAL: LazyLock<[String; 2]> = LazyLock::new(|| {
    let scratch = Scratch::new();
    medusa_modules();
    written(&scratch, repository("fixtures/demo-store").to_str().unwrap(), &[])
});

pub fn demo_store() -> Vec<(String, String)> {
    let is_source = |name: &str| !["node_modules", "openapi", ".medusa"].contains(&name);
    let files = files_in(&repository("fixtures/demo-store"), is_source).into_iter();
    files.map(|(name, content)| (name, String::from_utf8(content).unwrap())).collect()
}

fn copied(folder: &str, save: fn(&str) -> String) -> Scratch {
    let scratch = Scratch::new();
    for (name, text) in demo_store() {
        scratch.write(&format!("{folder}/{name}"), save(&text));
    }
    scratch
}

fn written(scratch: &Scratch, project: &str, environment: &[(&str, &str)]) -> [String; 2] {
    let arguments = [project, "--base", "package", "--offline", "--out", "out", "--strict"];
    Run::of(scratch.command().args(arguments).envs(environment.iter().copied())).exits(0);
    FILES.map(|name| scratch.read(&format!("out/{name}")))
}

#[track_caller]
fn assert_usual(files: [String; 2]) {
    for ((name, text), usual) in FILES.iter().zip(files).zip(&*USUAL) {
        let difference = text.lines().zip(usual.lines()).enumerate().find(|(_, (a, b))| a != b);
        assert!(text == *usual, "{name} differs from the usual one: {difference:?}");
    }
}

#[test]
fn saved_on_windows_in_a_folder_with_any_name() {
    let folder = "Мой магазин (2)/商店 #1";
    let scratch = copied(folder, saved_on_windows);
    symlink(medusa_modules(), scratch.path(folder).join("node_modules")).unwrap();
    assert_usual(written(&scratch, folder, &[]));
}

#[test]
fn with_only_its_own_dependencies_in_sight_as_under_pnpm() {
    let scratch = copied("shop", str::to_owned);
    fs::create_dir_all(scratch.path("shop/node_modules/@medusajs")).unwrap();
    for name in ["@medusajs/medusa", "@medusajs/framework", "multer", "@types"] {
        symlink(medusa_modules().join(name), scratch.path("shop/node_modules").join(name)).unwrap();
    }
    assert_usual(written(&scratch, "shop", &[]));
}

#[test]
fn on_any_number_of_threads() {
    let scratch = copied("shop", str::to_owned);
    symlink(medusa_modules(), scratch.path("shop/node_modules")).unwrap();
    for threads in ["1", "7"] {
        // With a cache of its own, each run reads core too.
        let cache = scratch.path(threads).display().to_string();
        let environment = [("RAYON_NUM_THREADS", threads), ("OAS_EXTRACT_CACHE_DIR", &cache)];
        assert_usual(written(&scratch, "shop", &environment));
        fs::remove_dir_all(scratch.path("out")).unwrap();
    }
}
