//! Getting Medusa's packages from a registry on loopback.

use std::io::Write;
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::fixtures::{DOCUMENT, extract};
use crate::server::{Reply, Server};
use crate::support::{PACKAGE_JSON, Run, Scratch, medusa_modules, repository};

const ROUTE: (&str, &str) = (
    "src/api/store/money/route.ts",
    r#"import type { MedusaResponse } from "@medusajs/framework/http"
import type { HttpTypes } from "@medusajs/framework/types"
export const GET = (req, res: MedusaResponse<HttpTypes.StoreCurrencyResponse>) => res.json(req.it)
"#,
);

type Archive = tar::Builder<Vec<u8>>;

/// Serves the installed packages. `tamper` may add to an archive.
fn registry(tamper: fn(&mut Archive)) -> Server {
    let scope = medusa_modules().join("@medusajs");
    Server::start(move |request| {
        let name = request.path.trim_start_matches("/@medusajs%2f");
        if let Some(name) = request.path.strip_prefix("/archives/") {
            let mut archive = Archive::new(Vec::new());
            archive.append_dir_all("package", scope.join(name.trim_end_matches(".tgz"))).unwrap();
            tamper(&mut archive);
            let mut packed = GzEncoder::new(Vec::new(), Compression::none());
            packed.write_all(&archive.into_inner().unwrap()).unwrap();
            return Reply::ok(packed.finish().unwrap());
        }
        if !scope.join(name).is_dir() {
            return Reply::status(404);
        }
        let dist = json!({ "tarball": format!("{}/archives/{name}.tgz", request.origin) });
        let release =
            json!({ "name": format!("@medusajs/{name}"), "version": "2.23.1", "dist": dist });
        Reply::ok(json!({ "name": release["name"], "versions": { "2.23.1": release } }).to_string())
    })
}

fn fresh_checkout() -> Scratch {
    let store = Scratch::new();
    store.write("package.json", PACKAGE_JSON);
    store.write(ROUTE.0, ROUTE.1);
    store
}

fn command(store: &Scratch, registry: &Server, base: &str) -> Command {
    let mut command = store.command();
    command
        .args(["--base", base, "--cache-dir", "cache"])
        .env("npm_config_registry", &registry.url);
    command.env("PATH", "").env("npm_config_noproxy", "127.0.0.1");
    command
}

#[test]
fn runs_that_share_a_cache_fetch_once_mend_it_and_agree_with_an_install() {
    let installed = extract(&Scratch::store(&[ROUTE]), &[]);
    assert!(installed.to_string().contains("symbol_native"));
    let (store, registry) = (fresh_checkout(), registry(|_| {}));
    let start = |_| command(&store, &registry, "none").stderr(Stdio::null()).spawn().unwrap();
    for mut run in [1, 2, 3].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(store.json(DOCUMENT), installed);
    let asked = registry.asked();
    assert_eq!(asked.iter().filter(|path| *path == "/archives/types.tgz").count(), 1);

    Run::of(&mut command(&store, &registry, "none")).exits(0).says("Unchanged");
    assert_eq!(registry.asked(), asked);

    store.write("cache/packages/2.23.1/node_modules/@medusajs/types/package.json", "{ \"torn");
    for flags in [&["--offline"][..], &["--offline", "--check"]] {
        Run::of(command(&store, &registry, "none").args(flags)).exits(2).says("--offline");
        assert_eq!(store.json(DOCUMENT), installed);
    }
    Run::of(command(&store, &registry, "none").args(["--offline", "--force"])).exits(0);
    assert_eq!(store.json(DOCUMENT)["x-extraction"]["partial"], true);
    Run::of(command(&store, &registry, "none").args(["--offline", "--check"])).exits(0);
    Run::of(&mut command(&store, &registry, "none")).exits(0);
    assert_eq!(store.json(DOCUMENT), installed);
}

#[test]
fn a_cached_file_that_was_lost_emptied_or_cut_is_fetched_again() {
    let (store, registry) = (fresh_checkout(), registry(|_| {}));
    let run = |flags: &[&str]| Run::of(command(&store, &registry, "none").args(flags));
    run(&[]).exits(0);
    let name = "dist/http/middlewares/authenticate-middleware.js";
    let package = "cache/packages/2.23.1/node_modules/@medusajs/framework";
    let file = &format!("{package}/{name}");
    let whole = store.read(file);
    for content in [None, Some(""), Some(&whole[..whole.len() / 2])] {
        match content {
            Some(content) => store.write(file, content),
            None => std::fs::remove_file(store.path(file)).unwrap(),
        }
        run(&["--offline"]).exits(2).says("damaged").says(name).says("--offline");
        run(&[]).exits(0).says("Unchanged");
        assert_eq!(store.read(file), whole);
    }

    // 0.1.0 kept no inventory. Its packages serve offline, and are replaced once that is possible.
    let inventory = store.path(&format!("{package}/.inventory.json"));
    std::fs::remove_file(&inventory).unwrap();
    run(&["--offline", "--check"]).exits(0);
    run(&[]).exits(0);
    assert!(inventory.exists());
}

#[test]
fn a_registry_that_lacks_a_part_of_the_release_is_at_fault() {
    let (store, registry) = (fresh_checkout(), Server::start(|_| Reply::status(404)));
    for name in ["medusa", "framework", "utils"] {
        let copy = format!("node_modules/@medusajs/{name}");
        store.copy(&medusa_modules().join("@medusajs").join(name), &copy, |it| {
            !it.ends_with(".map")
        });
    }
    Run::of(&mut command(&store, &registry, "package"))
        .exits(2)
        .says("the registry has no @medusajs/");
}

#[test]
fn the_demo_store_gives_the_same_bytes_without_node_modules() {
    let (store, registry) = (Scratch::new(), registry(|_| {}));
    store.copy(&repository("fixtures/demo-store"), ".", |name| name != "node_modules");
    // This registry packs the archives anew, so they have other hashes.
    store.write(
        "package-lock.json",
        store.read("package-lock.json").replace("\"integrity\"", "\"was\""),
    );
    Run::of(command(&store, &registry, "package").args(["--out", "fresh", "--strict"])).exits(0);
    std::os::unix::fs::symlink(medusa_modules(), store.path("node_modules")).unwrap();
    store.run(["--base", "package", "--offline", "--out", "installed"]).exits(0);
    for name in ["openapi.json", "search-records.json"] {
        let [fresh, installed] =
            ["fresh", "installed"].map(|it| store.read(&format!("{it}/{name}")));
        assert!(fresh == installed, "{name} differs");
    }
}

#[test]
fn a_registry_that_fails_stops_the_run_and_is_not_remembered() {
    for status in [429, 500] {
        let (store, registry) = (fresh_checkout(), Server::start(move |_| Reply::status(status)));
        Run::of(&mut command(&store, &registry, "package"))
            .exits(2)
            .says(&status.to_string())
            .says("--base none");
        assert!(
            !store.path("openapi").exists() && !store.path("cache/packages/2.23.1/absent").exists()
        );
    }
}

#[test]
fn a_version_that_the_registry_lacks_is_named() {
    let (store, registry) = (fresh_checkout(), registry(|_| {}));
    let run = Run::of(command(&store, &registry, "package").args(["--medusa-version", "2.99.0"]));
    run.exits(2).says("no @medusajs/medusa 2.99.0").says("--base none");
    let run = Run::of(command(&store, &registry, "none").args(["--medusa-version", "2.99.0"]));
    run.exits(0).says("the registry has no @medusajs/");
    assert_eq!(store.json(DOCUMENT)["x-extraction"]["partial"], true);
}

#[test]
fn an_archive_cannot_write_outside_its_folder() {
    let registry = registry(|archive| {
        let (mut header, name) = (tar::Header::new_old(), b"package/../../../../../../escaped.js");
        header.as_old_mut().name[..name.len()].copy_from_slice(name);
        header.set_size(1);
        header.set_cksum();
        archive.append(&header, &b"1"[..]).unwrap();
    });
    let store = fresh_checkout();
    Run::of(&mut command(&store, &registry, "package")).exits(2).says("leaves the archive");
    assert!(!store.path("escaped.js").exists());
    assert!(!store.path("cache/packages/2.23.1/node_modules").exists());
}
