//! Finding the backend and its versions.

use oas_extract::project::{Cache, Packages, Project, find_backend};

use crate::support::{PACKAGE_JSON, Scratch};

const RANGED: &str = r#"{ "dependencies": { "@medusajs/medusa": "^2.4.0", "zod": "^3.22.4" } }"#;

const NPM: &str = r#"{ "packages": {
  "": {},
  "node_modules/@medusajs/medusa": { "version": "2.5.0" },
  "apps/api/node_modules/@medusajs/medusa": { "version": "2.8.1" }
} }"#;
const YARN_1: &str = r#"# yarn lockfile v1

"@medusajs/medusa-cli@^2.4.0":
  version "2.9.9"

"@medusajs/medusa@2.5.0":
  version "2.5.0"

"@medusajs/medusa@^2.1.0", "@medusajs/medusa@^2.4.0":
  version "2.8.1"
"#;
const YARN_BERRY: &str = r#"__metadata:
  version: 8

"@medusajs/medusa@npm:2.5.0":
  version: 2.5.0

"@medusajs/medusa@npm:^2.1.0, @medusajs/medusa@npm:^2.4.0":
  version: 2.8.1
"#;
const PNPM: &str = "lockfileVersion: '9.0'
importers:
  .: {}
  apps/other:
    dependencies:
      '@medusajs/medusa': { specifier: 2.5.0, version: 2.5.0 }
  apps/api:
    dependencies:
      '@medusajs/medusa':
        specifier: ^2.4.0
        version: 2.8.1(@medusajs/framework@2.8.1)(react@18.3.1)
packages:
  '@medusajs/medusa@2.5.0': {}
";
const BUN: &str = r#"{ "packages": {
    "@medusajs/medusa": ["@medusajs/medusa@2.8.1", "", {}, "sha512-x"],
    "other/@medusajs/medusa": ["@medusajs/medusa@2.5.0", "", {}, "sha512-x"],
} }"#;
const BUN_BINARY: &str =
    "\0\u{1}https://registry.example/@medusajs/medusa/-/medusa-2.8.1.tgzhttps://\0";
const LOCKFILES: [(&str, &str); 6] = [
    ("package-lock.json", NPM),
    ("yarn.lock", YARN_1),
    ("yarn.lock", YARN_BERRY),
    ("pnpm-lock.yaml", PNPM),
    ("bun.lock", BUN),
    ("bun.lockb", BUN_BINARY),
];

fn folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".git", "");
    files.iter().for_each(|(name, text)| scratch.write(name, text));
    scratch
}

fn version(scratch: &Scratch) -> Result<semver::Version, String> {
    open(scratch)?.medusa_version(None).map_err(|it| format!("{it:#}"))
}

fn open(scratch: &Scratch) -> Result<Project, String> {
    find_backend(&scratch.path("")).and_then(Project::open).map_err(|it| format!("{it:#}"))
}

#[test]
fn every_kind_of_lockfile_gives_the_version_of_its_member_however_it_was_saved() {
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (name, text) in LOCKFILES {
        for (lockfile, manifest) in
            [(text.into(), RANGED.into()), (on_windows(text), on_windows(RANGED))]
        {
            let repository = folder(&[
                (name, &lockfile),
                ("apps/api/package.json", &manifest),
                ("apps/api/medusa-config.ts", ""),
            ]);
            assert_eq!(version(&repository).unwrap().to_string(), "2.8.1", "{lockfile}");
        }
    }
}

#[test]
fn a_lockfile_with_a_merge_conflict_is_named() {
    for (name, text) in [("package-lock.json", NPM), ("pnpm-lock.yaml", PNPM)] {
        let text = text.replacen('\n', "\n<<<<<<< HEAD\n", 1);
        let store = folder(&[("package.json", RANGED), (name, &text)]);
        store.run(["--base", "none"]).exits(2).says(name).says("line ").says("--medusa-version");
    }
}

#[test]
fn a_damaged_lockfile_gives_a_version_in_range_or_asks_for_one() {
    let mut random = fastrand::Rng::with_seed(7);
    for (name, text) in LOCKFILES {
        let repository =
            folder(&[("apps/api/package.json", RANGED), ("apps/api/medusa-config.ts", "")]);
        for _ in 0..100 {
            let mut bytes = text.as_bytes().to_vec();
            let start = random.usize(..bytes.len());
            bytes.splice(start..random.usize(start..=bytes.len()).min(start + 9), [random.u8(..)]);
            repository.write(name, bytes);
            match version(&repository) {
                Ok(it) => assert!(it.major == 2 && it.minor >= 4),
                Err(error) => assert!(error.contains("--medusa-version"), "{error}"),
            }
        }
    }
}

#[test]
fn the_installed_version_wins_and_a_stale_lockfile_loses() {
    let store = folder(&[("package.json", PACKAGE_JSON), ("package-lock.json", NPM)]);
    assert_eq!(version(&store).unwrap().to_string(), "2.23.1");
    store.write("node_modules/@medusajs/medusa/package.json", r#"{ "version": "2.9.0" }"#);
    assert_eq!(version(&store).unwrap().to_string(), "2.9.0");
}

#[test]
fn two_lockfiles_that_disagree_are_named_unless_the_project_chose_one() {
    let store =
        folder(&[("package.json", RANGED), ("package-lock.json", NPM), ("yarn.lock", YARN_1)]);
    let run = store.run(["--base", "none"]).exits(2);
    run.says("2.5.0 in package-lock.json").says("2.8.1 in yarn.lock").says("--medusa-version");
    store.write("package.json", RANGED.replacen('{', r#"{ "packageManager": "yarn@1.22.22","#, 1));
    assert_eq!(version(&store).unwrap().to_string(), "2.8.1");
}

#[test]
fn an_override_at_the_top_of_the_workspace_beats_an_exact_version() {
    let top = |table: &str| format!(r#"{{ "workspaces": ["apps/*"], {table} }}"#);
    let tops = [
        ("package.json", top(r#""overrides": { "@medusajs/medusa": "2.8.1" }"#)),
        ("package.json", top(r#""overrides": { "@medusajs/medusa": { ".": "2.8.1" } }"#)),
        ("package.json", top(r#""resolutions": { "**/@medusajs/medusa": "2.8.1" }"#)),
        ("package.json", top(r#""pnpm": { "overrides": { "@medusajs/medusa": "2.8.1" } }"#)),
        (
            "pnpm-workspace.yaml",
            "packages: [apps/*]\noverrides: {'@medusajs/medusa': 2.8.1}".into(),
        ),
    ];
    for (name, text) in tops {
        let repository = folder(&[
            (name, &text),
            ("apps/api/package.json", PACKAGE_JSON),
            ("examples/api/package.json", PACKAGE_JSON),
        ]);
        let version = |member: &str| {
            let root = find_backend(&repository.path(member)).unwrap();
            Project::open(root).unwrap().medusa_version(None).unwrap().to_string()
        };
        assert_eq!([version("apps/api"), version("examples/api")], ["2.8.1", "2.23.1"], "{text}");
        // The lockfile shows that this manager did not apply it.
        repository.write("package-lock.json", NPM.replace("2.8.1", "2.23.1"));
        assert_eq!(version("apps/api"), "2.23.1");
    }
}

#[test]
fn a_manager_reads_its_newer_kind_of_lockfile_and_a_members_own_copy() {
    let manifest = RANGED.replacen('{', r#"{ "name": "other","#, 1);
    let store =
        folder(&[("package.json", &manifest), ("bun.lock", BUN), ("bun.lockb", BUN_BINARY)]);
    assert_eq!(version(&store).unwrap().to_string(), "2.5.0");
}

#[test]
fn a_lockfile_counts_where_npm_would_take_it_for_the_range() {
    let rows = [
        ("2.5 2.5.x 2.x 2 * latest catalog: v2.5 ~2.5.0", true),
        ("2.4 2.4.x ~2.4.0 ^2.6.0 >=2.6.0 ^1.0.0||^3.0.0", false),
    ];
    let words = rows.iter().flat_map(|(all, fits)| all.split(' ').map(|range| (range, *fits)));
    let spaced = [("2.1.0 - 2.5", true), ("2.1.0 - 2.4.9", false), (">=2.0.0 <2.5.0", false)];
    for (range, fits) in words.chain(spaced) {
        let manifest = RANGED.replace("^2.4.0", range);
        let store = folder(&[("package.json", &manifest), ("package-lock.json", NPM)]);
        let version = version(&store).map(|it| it.to_string());
        assert_eq!(version.ok().as_deref(), fits.then_some("2.5.0"), "{range}");
    }
}

#[test]
fn a_loop_of_links_does_not_hold_up_the_search() {
    let repository = folder(&[
        ("package.json", r#"{ "workspaces": ["**"] }"#),
        ("apps/api/package.json", PACKAGE_JSON),
        ("apps/api/medusa-config.ts", ""),
    ]);
    std::os::unix::fs::symlink("..", repository.path("apps/up")).unwrap();
    assert_eq!(open(&repository).unwrap().workspaces.keys().collect::<Vec<_>>(), ["shop"]);
}

#[test]
fn a_range_alone_is_never_guessed_at() {
    folder(&[("package.json", RANGED)])
        .run(["--base", "none"])
        .exits(2)
        .says("^2.4.0")
        .says("--medusa-version");
}

#[test]
fn another_package_falls_back_to_the_lowest_version_of_its_range() {
    let store = folder(&[("package.json", RANGED), ("package-lock.json", NPM)]);
    let project = open(&store).unwrap();
    assert_eq!(project.locked_version("zod").unwrap().to_string(), "3.22.4");
    assert_eq!(project.locked_version("left-pad"), None);
}

#[test]
fn what_is_no_medusa_v2_project_is_refused() {
    let first_generation = folder(&[("package.json", &RANGED.replace("^2.4.0", "^1.20.0"))]);
    first_generation.run(["--base", "none"]).exits(2).says("only Medusa v2");
    let other = folder(&[("package.json", "{}"), ("src/api/route.ts", "")]);
    other.run(["--base", "none"]).exits(2).says("holds no backend");
    other.run(["gone", "--base", "none"]).exits(2).says("cannot open gone");
    folder(&[("package.json", "{ oops")])
        .run(["--base", "none"])
        .exits(2)
        .says("package.json")
        .says("line 1");
}

#[test]
fn a_store_is_preferred_to_plugins_and_several_stores_are_listed() {
    let plugin = PACKAGE_JSON
        .replace("\"shop\"", r#""reviews", "scripts": { "build": "medusa plugin:build" }"#);
    let repository = folder(&[
        ("pnpm-workspace.yaml", "packages: ['apps/*', 'packages/**', '!packages/old']"),
        ("packages/deep/reviews/package.json", &plugin),
        ("packages/deep/reviews/src/api/route.ts", ""),
        ("packages/old/package.json", r#"{ "name": "old" }"#),
    ]);
    assert!(open(&repository).unwrap().root.ends_with("reviews"));

    repository.write("apps/eu/package.json", PACKAGE_JSON);
    repository.write("apps/eu/medusa-config.ts", "");
    let project = open(&repository).unwrap();
    assert!(project.root.ends_with("apps/eu"));
    assert_eq!(project.workspaces.keys().collect::<Vec<_>>(), ["reviews", "shop"]);

    repository.write("apps/us/package.json", PACKAGE_JSON);
    repository.write("apps/us/medusa-config.js", "");
    repository.run(["--base", "none"]).exits(2).says("apps/eu").says("apps/us").says("PROJECT");
}

#[test]
fn each_kind_of_catalog_gives_a_version_to_every_member() {
    let catalogs = [
        (".yarnrc.yml", "catalog:\n  zod: 3.24.1", ""),
        ("pnpm-workspace.yaml", "packages: [apps/*]\ncatalog:\n  zod: 3.24.1", ""),
        ("bunfig.toml", "", r#", "catalog": { "zod": "3.24.1" }"#),
    ];
    let member = r#"{ "dependencies": { "hono": "4.9.0", "zod": "catalog:" } }"#;
    for (name, settings, own) in catalogs {
        let repository = folder(&[
            (name, settings),
            ("package.json", &format!(r#"{{ "workspaces": ["apps/*"]{own} }}"#)),
            ("apps/api/package.json", member),
            ("apps/sibling/package.json", member),
        ]);
        let project = Project::open(find_backend(&repository.path("apps/api")).unwrap()).unwrap();
        let cache = Cache::new(Some(repository.path("cache")), true).unwrap();
        let sibling = Packages::new(&project, None, cache)
            .locked_version(&project.root.with_file_name("sibling"), "zod");
        let wanted = Some(semver::Version::new(3, 24, 1));
        assert_eq!((project.locked_version("zod"), sibling), (wanted.clone(), wanted), "{name}");
    }
}

#[test]
fn a_framework_that_is_not_read_is_named() {
    let manifest = |package| format!(r#"{{ "dependencies": {{ "{package}": "1.0.0" }} }}"#);
    let frameworks = [("koa", "Koa"), ("nuxt", "Nuxt")];
    for (package, name) in frameworks {
        let repository = Scratch::new();
        repository.write("client/package.json", manifest("nuxt"));
        repository.write("server/package.json", manifest(package));
        let message = format!("uses {name}, which oas-extract does not read yet");
        repository.run(["server"]).exits(2).says(&message);
        repository.run(["."]).exits(2).says(&message);

        repository.write("web/package.json", manifest("next"));
        repository.write("web/app/api/ping/route.ts", "export const GET = () => Response.json({})");
        repository.run(["."]).exits(2).says(&message);
        repository.run(["web"]).exits(0);

        let with_express =
            format!(r#"{{ "dependencies": {{ "{package}": "1", "express": "5" }} }}"#);
        repository.write("server/package.json", with_express);
        repository.run(["server"]).exits(2).says(&message);
    }
}
