//! The files on disk.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;

use crate::fixtures::*;
use crate::support::{BINARY, Run, Scratch, files_in};

#[test]
fn the_same_input_gives_the_same_bytes_in_any_folder_with_any_thread_count() {
    let written = ["1", "7"].map(|threads| {
        let store = shop();
        Run::of(store.command().args(["--base", "package"]).env("RAYON_NUM_THREADS", threads))
            .exits(0);
        store.read(DOCUMENT) + &store.read(RECORDS)
    });
    assert!(written[0] == written[1]);
}

#[test]
fn a_store_with_no_routes_is_fine() {
    let store = Scratch::store(&[]);
    assert!(operations(&extract(&store, &[])).is_empty());
    assert_eq!(store.read(RECORDS), "[]\n");
}

#[test]
fn a_file_that_would_not_change_is_not_touched_and_one_that_does_keeps_its_mode() {
    let store = shop();
    extract(&store, &[]);
    let file = || store.path(DOCUMENT).metadata().unwrap();
    std::fs::set_permissions(store.path(DOCUMENT), PermissionsExt::from_mode(0o640)).unwrap();
    let inode = file().ino();
    store.run(WITHOUT_CORE).exits(0).says("Unchanged");
    assert_eq!(file().ino(), inode);
    store.write("src/api/store/ping/route.ts", PING);
    store.run(WITHOUT_CORE).exits(0).says("Wrote").says("3 operations");
    assert_eq!(file().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_we_did_not_write_is_replaced_only_when_asked() {
    for (foreign, other, content) in
        [(DOCUMENT, RECORDS, r#"{"openapi":"3.1.0"}"#), (RECORDS, DOCUMENT, r#"[{"id":1}]"#)]
    {
        let store = shop();
        store.write(foreign, content);
        store.run(WITHOUT_CORE).exits(2).says(foreign).says("--force");
        assert_eq!(store.read(foreign), content);
        assert!(!store.path(other).exists());
        assert_eq!(operations(&extract(&store, &["--force"])).len(), 2);
    }
}

#[test]
fn a_syntax_error_leaves_the_output() {
    let store = shop();
    let before = extract(&store, &[]);
    store.write("src/api/store/broken/route.ts", BROKEN);
    store.run(WITHOUT_CORE).exits(2).says("error: src/api/store/broken/route.ts:2:");
    assert_eq!(store.json(DOCUMENT), before);
}

#[test]
fn a_full_disk_leaves_the_output_and_no_draft() {
    let store = shop();
    let before = extract(&store, &[]);
    store.write("src/api/store/ping/route.ts", PING);
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"trap '' XFSZ; ulimit -f 2; exec "$0" --base none --cache-dir cache"#,
        BINARY,
    ]);
    Run::of(limited.current_dir(store.path(""))).exits(2).says("cannot write");
    assert_eq!(store.json(DOCUMENT), before);
    assert_eq!(std::fs::read_dir(store.path("openapi")).unwrap().count(), 2);
}

#[test]
fn a_run_that_is_killed_within_a_write_leaves_whole_files() {
    let store = shop();
    extract(&store, &[]);
    let before = [store.read(DOCUMENT), store.read(RECORDS)];
    store.write("src/api/store/ping/route.ts", PING);
    // The kernel kills a process as it writes past this limit, so no timing is involved.
    let script = r#"ulimit -c 0; ulimit -f 2; exec "$0" --base none --cache-dir cache"#;
    let run = Run::of(Command::new("sh").args(["-c", script, BINARY]).current_dir(store.path("")));
    assert_eq!(run.code, None, "{}", run.stderr);
    let drafts = files_in(&store.path("openapi"), |name| name.contains("draft"));
    // Both are written at once, so either may pass the limit first.
    assert!(drafts.iter().any(|(_, start)| !start.is_empty()), "{drafts:?}");
    assert_eq!([store.read(DOCUMENT), store.read(RECORDS)], before);
    assert!(extract(&store, &[])["paths"].get("/store/ping").is_some());
}

#[test]
fn yaml_and_openapi_30_mean_the_same_as_the_default() {
    let store = shop();
    let document = extract(&store, &[]);
    store.run(WITHOUT_CORE.iter().chain(&["--format", "yaml"])).exits(0);
    assert_eq!(oas_extract::openapi::read(&store.path("openapi/openapi.yaml")).unwrap(), document);
    store.run(WITHOUT_CORE.iter().chain(&["--format", "yaml", "--openapi", "3.0"])).exits(0);
    assert!(store.read("openapi/openapi.yaml").starts_with("openapi: \"3.0.3\""));
    assert_eq!(
        store.run(["diff", DOCUMENT, "openapi/openapi.yaml"]).exits(0).stdout,
        "No API changes.\n"
    );
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            Scratch::new().run(["completions", shell]).exits(0).stdout.contains("medusa-version")
        );
    }
}
