//! A fresh checkout gets its plugins and types from a registry on loopback, and from nowhere else.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use crate::fixtures::{DOCUMENT, script};
use crate::server::{Reply, Request, Server};
use crate::support::{Run, Scratch, medusa_modules};

type Files = &'static [(&'static str, &'static str)];

const PACKAGES: [(&str, Files); 4] = [
    (
        "@shop/stamps",
        &[
            (
                "package.json",
                r#"{"name":"@shop/stamps","version":"1.2.0","peerDependencies":{"@medusajs/medusa":"*"}}"#,
            ),
            (
                ".medusa/server/src/api/store/stamps/route.js",
                "exports.GET = (req, res) => res.json({ stamps: 3 })",
            ),
        ],
    ),
    (
        "carrier",
        &[
            (
                "package.json",
                r#"{"name":"carrier","version":"1.2.0","types":"index.d.ts","dependencies":{"units":"^1"}}"#,
            ),
            (
                "index.d.ts",
                "import type { Weight } from 'units'\nexport interface Parcel { weight: Weight }",
            ),
        ],
    ),
    (
        "units",
        &[
            ("package.json", r#"{"name":"units","version":"v1.2.0","types":"index.d.ts"}"#),
            ("index.d.ts", "export type Weight = { grams: number }"),
        ],
    ),
    ("mailer", &[("package.json", r#"{"name":"mailer","version":"1.2.0"}"#), ("index.js", "")]),
];

const ROUTE: &str = "import type { Parcel } from 'carrier'\nimport { send } from 'mailer'
export const GET = (req, res) => res.json({ parcel: send() as Parcel })";

fn archive(files: Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, format!("package/{name}"), text.as_bytes()).unwrap();
    }
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&archive.into_inner().unwrap()).unwrap();
    packed.finish().unwrap()
}

fn hash(files: Files) -> String {
    format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(archive(files))))
}

fn honest(request: &Request) -> Reply {
    let path = request.path.replace("%2f", "/");
    for (name, files) in PACKAGES {
        if path == format!("/{name}/1.2.0") {
            let mut manifest: Value = serde_json::from_str(files[0].1).unwrap();
            // npm cleans the version here, and not in the archive.
            manifest["version"] = "1.2.0".into();
            manifest["dist"] =
                json!({ "tarball": format!("/{name}.tgz"), "integrity": hash(files) });
            return Reply::ok(manifest.to_string());
        } else if path == format!("/{name}.tgz") {
            return Reply::ok(archive(files));
        }
    }
    Reply::status(404)
}

/// Only Medusa's own packages are installed. The lockfile says that the others lie at `host`.
fn checkout(host: &str) -> Scratch {
    let store = Scratch::new();
    let dependencies = json!({ "@medusajs/medusa": "2.23.1", "@shop/stamps": "^1", "carrier": "^1", "mailer": "^1" });
    let entry = |(name, files)| {
        let locked = json!({ "version": "1.2.0", "resolved": format!("{host}/it.tgz"), "integrity": hash(files) });
        (format!("node_modules/{name}"), locked)
    };
    store.write("package.json", json!({ "dependencies": dependencies }).to_string());
    store.write(
        "package-lock.json",
        json!({ "packages": Value::from_iter(PACKAGES.map(entry)) }).to_string(),
    );
    store.write("medusa-config.js", "module.exports = { plugins: ['@shop/stamps'] }");
    store.write("src/api/store/parcel/route.ts", ROUTE);
    std::fs::create_dir(store.path("node_modules")).unwrap();
    std::os::unix::fs::symlink(
        medusa_modules().join("@medusajs"),
        store.path("node_modules/@medusajs"),
    )
    .unwrap();
    store
}

fn command(store: &Scratch, registry: &str) -> Command {
    let mut command = store.command();
    command.args(["--base", "none", "--cache-dir", "cache"]).env("PATH", "");
    command.env("npm_config_registry", registry).env("npm_config_noproxy", "127.0.0.1,localhost");
    command.env("npm_config_userconfig", store.path("user.npmrc"));
    command
}

fn installed_document() -> String {
    let store = checkout("");
    for (package, files) in PACKAGES {
        files
            .iter()
            .for_each(|(name, text)| store.write(&format!("node_modules/{package}/{name}"), text));
    }
    store.run(["--base", "none", "--offline", "--strict"]).exits(0);
    store.read(DOCUMENT)
}

#[test]
fn a_fresh_checkout_gives_the_bytes_of_an_install_and_asks_no_host_of_its_own() {
    let (registry, other) = (Server::start(|it| honest(&it)), Server::start(|it| honest(&it)));
    let store = checkout(&other.url);
    store.write(".npmrc", format!("registry={0}\n@other:registry={0}\nproxy={0}\n", other.url));
    Run::of(command(&store, &registry.url).arg("--strict")).exits(0);
    let document = store.read(DOCUMENT);
    assert!(document.contains("/store/stamps") && document.contains("grams"));
    assert_eq!(document, installed_document());
    assert_eq!(other.asked(), [""; 0]);
    // Its code is not read, and no type of it is needed.
    assert!(!registry.asked().contains(&"/mailer.tgz".into()));

    let asked = registry.asked();
    assert_eq!(std::collections::BTreeSet::from_iter(&asked).len(), asked.len(), "{asked:?}");
    Run::of(&mut command(&store, &registry.url)).exits(0).says("Unchanged");
    Run::of(command(&store, &registry.url).args(["--offline", "--check"])).exits(0);
    assert_eq!(registry.asked(), asked);
}

#[test]
fn a_token_goes_only_to_the_registry_of_its_scope() {
    let guarded = |token| {
        move |it: Request| if it.authorization == token { honest(&it) } else { Reply::status(401) }
    };
    let (public, private) =
        (Server::start(guarded(None)), Server::start(guarded(Some("Bearer sesame"))));
    let store = checkout("");
    let place = private.url.trim_start_matches("http:");
    store.write(
        "user.npmrc",
        format!("@shop:registry={}\r\n{place}/:_authToken=${{SHOP_TOKEN}}\r\n", private.url),
    );
    Run::of(command(&store, &public.url).arg("--strict").env("SHOP_TOKEN", "sesame")).exits(0);
    assert_eq!(private.asked(), ["/@shop%2fstamps/1.2.0", "/@shop/stamps.tgz"]);
}

#[test]
fn a_passing_fault_is_tried_again_and_a_lasting_one_loses_nothing() {
    fn cut(request: &Request) -> Reply {
        match honest(request) {
            Reply::Whole(200, body) if request.path.ends_with(".tgz") => Reply::Cut(body),
            other => other,
        }
    }
    let registry = Server::start(|it| match it.repeats {
        0 => Reply::status(429),
        1 => cut(&it),
        _ => honest(&it),
    });
    let store = checkout("");
    Run::of(command(&store, &registry.url).arg("--strict")).exits(0);
    let whole = store.read(DOCUMENT);

    type Answer = fn(&Request) -> Reply;
    let faults: [(Answer, &str); 3] = [
        (|_| Reply::status(429), "429"),
        (cut, "cannot be fetched"),
        (
            |it| {
                if it.path.ends_with(".tgz") {
                    Reply::ok(archive(PACKAGES[3].1))
                } else {
                    honest(it)
                }
            },
            "the hash that the lockfile gives",
        ),
    ];
    for (answer, cause) in faults {
        std::fs::remove_dir_all(store.path("cache")).unwrap();
        Run::of(&mut command(&store, &Server::start(move |it| answer(&it)).url))
            .exits(2)
            .says(cause);
        assert_eq!(store.read(DOCUMENT), whole);
        assert!(!store.path("cache/packages/@shop+stamps@1.2.0/node_modules").exists());
    }
}

#[test]
fn with_no_lockfile_a_range_is_a_warning_and_an_exact_version_has_the_registrys_hash() {
    let registry = Server::start(|it| {
        if it.path.ends_with(".tgz") { Reply::ok(archive(PACKAGES[3].1)) } else { honest(&it) }
    });
    let store = checkout("");
    std::fs::remove_file(store.path("package-lock.json")).unwrap();
    Run::of(&mut command(&store, &registry.url)).exits(0).says("missing-plugin");
    assert_eq!(registry.asked(), [""; 0]);
    store.write("package.json", store.read("package.json").replace("^1", "1.2.0"));
    Run::of(&mut command(&store, &registry.url)).exits(2).says("the hash that the registry gives");
}

#[test]
fn a_rare_kind_of_hash_is_checked_too() {
    let registry = Server::start(|it| honest(&it));
    for (bytes, exit) in [(archive(PACKAGES[0].1), 0), (Vec::new(), 2)] {
        let store = checkout("");
        let rare = format!("sha256-{}", BASE64_STANDARD.encode(sha2::Sha256::digest(bytes)));
        let lock = store.read("package-lock.json").replace(&hash(PACKAGES[0].1), &rare);
        store.write("package-lock.json", lock);
        Run::of(&mut command(&store, &registry.url)).exits(exit);
    }
}

#[test]
fn the_cache_drops_what_was_used_longest_ago_and_nothing_of_the_users() {
    let (store, registry) = (checkout(""), Server::start(|it| honest(&it)));
    for (name, days) in [("older", 9), ("newer", 2)] {
        store.write(&format!("cache/packages/{name}/content"), vec![0; 600_000]);
        let mark = std::fs::File::create(store.path(&format!("cache/packages/{name}/.used")));
        mark.unwrap().set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    }
    store.write("cache/packages/mine/content", vec![0; 2_000_000]);
    Run::of(command(&store, &registry.url).env("OAS_EXTRACT_CACHE_MEGABYTES", "1")).exits(0);
    let kept = ["older", "newer", "mine", "units@1.2.0"]
        .map(|it| store.path(&format!("cache/packages/{it}")).exists());
    assert_eq!(kept, [false, true, true, true]);

    // Its size is measured again only once it has been used.
    store.write("cache/packages/newer/content", vec![0; 2_000_000]);
    let survives_a_download = || {
        std::fs::remove_dir_all(store.path("cache/packages/units@1.2.0")).unwrap();
        Run::of(command(&store, &registry.url).env("OAS_EXTRACT_CACHE_MEGABYTES", "1")).exits(0);
        store.path("cache/packages/newer").exists()
    };
    assert!(survives_a_download());
    let mark = std::fs::File::create(store.path("cache/packages/newer/.used")).unwrap();
    mark.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    assert!(!survives_a_download());
}

#[test]
fn a_private_authority_is_trusted_where_the_environment_names_it() {
    let (store, registry) = (checkout(""), Server::start(|it| honest(&it)));
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
    for rest in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=registry -keyout key.pem -out own.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        Run::of(
            Command::new("openssl")
                .args(new.split(' ').chain(rest.split(' ')))
                .current_dir(store.path("")),
        )
        .exits(0);
    }
    let mut proxy = script("tls-proxy.js");
    proxy.args([store.path("key.pem"), store.path("own.pem")]).arg(&registry.url);
    let mut proxy = proxy.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(proxy.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = format!("https://127.0.0.1:{port}");

    Run::of(command(&store, &url).arg("--strict")).exits(1).says("certificate");
    for variable in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "npm_config_cafile"] {
        std::fs::remove_dir_all(store.path("cache")).unwrap();
        Run::of(command(&store, &url).arg("--strict").env(variable, store.path("ca.pem"))).exits(0);
    }
    proxy.wait().unwrap();
}

#[test]
fn a_scope_that_only_the_project_maps_is_asked_of_no_registry() {
    let (public, private) = (Server::start(|it| honest(&it)), Server::start(|it| honest(&it)));
    // With no hash, as under Yarn Berry, nothing else would tell a namesake.
    let store = checkout("");
    store.write("package-lock.json", store.read("package-lock.json").replace("integrity", "was"));
    let run = || Run::of(command(&store, &public.url).arg("--force")).exits(0);
    let settings = [
        (".npmrc", "\u{feff}@shop:registry=URL"),
        (".yarnrc", "\"@shop:registry\" \"URL\""),
        (".yarnrc.yml", "npmScopes:\n  shop:\n    npmRegistryServer: URL"),
        ("bunfig.toml", "[install.scopes]\nshop = { url = 'URL' }"),
    ];
    for has_namesake in [false, true] {
        let asked = || public.asked().iter().filter(|it| it.contains("shop")).count();
        let before = asked();
        for (file, text) in settings {
            store.write(file, text.replace("URL", &private.url));
            run().says("set `@shop:registry` in your own .npmrc");
            assert!(!store.read(DOCUMENT).contains("/store/stamps"), "{file} {has_namesake}");
            std::fs::remove_file(store.path(file)).unwrap();
        }
        assert_eq!((asked(), private.asked().len()), (before, 0));
        run();
        assert!(store.read(DOCUMENT).contains("/store/stamps"));
    }
    store.write("user.npmrc", format!("@shop:registry={}", private.url));
    run();
    assert!(private.asked().contains(&"/@shop/stamps.tgz".into()));
}

#[test]
fn a_cached_copy_is_not_served_to_a_lockfile_with_another_hash() {
    let (store, registry) = (checkout(""), Server::start(|it| honest(&it)));
    Run::of(command(&store, &registry.url).arg("--strict")).exits(0);
    let other = store.read("package-lock.json").replace(&hash(PACKAGES[0].1), &hash(PACKAGES[1].1));
    store.write("package-lock.json", other);
    Run::of(&mut command(&store, &registry.url)).exits(2).says("the hash that the lockfile gives");
    Run::of(command(&store, &registry.url).args(["--offline", "--force"]))
        .exits(0)
        .says("missing-plugin");
    assert!(!store.read(DOCUMENT).contains("/store/stamps"));
}

#[test]
fn a_login_outlives_a_byte_order_mark_and_a_redirect_within_its_registry() {
    let logins = [
        ("PLACE:_authToken=sesame", "Bearer sesame"),
        ("PLACE:_auth=YTpi", "Basic YTpi"),
        ("PLACE:username=a\nPLACE:_password=Yg==", "Basic YTpi"),
    ];
    for (settings, login) in logins {
        let storage = Server::start(|it| {
            if it.authorization.is_none() { honest(&it) } else { Reply::status(400) }
        });
        let elsewhere = storage.url.clone();
        let registry = Server::start(move |it| match it.path.strip_prefix("/moved") {
            _ if it.authorization != Some(login) => Reply::status(401),
            Some(path) => Reply::Redirect(format!("{elsewhere}{path}")),
            None => Reply::Redirect(format!("/moved{}", it.path)),
        });
        let store = checkout("");
        let place = format!("{}/", registry.url.trim_start_matches("http:"));
        store.write("user.npmrc", format!("\u{feff}{}", settings.replace("PLACE", &place)));
        Run::of(command(&store, &registry.url).arg("--strict")).exits(0);
        assert!(store.read(DOCUMENT).contains("/store/stamps"));
    }
}
