//! `--check` and `--strict`.

use crate::fixtures::*;

#[test]
fn check_names_the_operations_that_differ_and_writes_nothing() {
    let store = shop();
    store.run(["--check", "--base", "none"]).exits(1).says("Missing: openapi/openapi.json");
    let before = extract(&store, &[]);
    store.run(["--check", "--offline"]).exits(0).says("Up to date");

    store.write("src/types.ts", TYPES.replace("name: string", "name: number"));
    store.write("src/api/store/ping/route.ts", PING);
    let run = store
        .run(["--check", "--offline"])
        .exits(1)
        .says("changed GET /store/brands")
        .says("added   GET /store/ping");
    assert!(!run.stderr.contains("/admin/margins"));
    assert_eq!(store.json(DOCUMENT), before);
}

#[test]
fn check_sees_stale_records_but_not_gits_line_ends() {
    let store = shop();
    extract(&store, &[]);
    store.write(DOCUMENT, store.read(DOCUMENT).replace('\n', "\r\n"));
    store.run(["--check", "--offline"]).exits(0);
    store.write(RECORDS, "[]");
    store.run(["--check", "--offline"]).exits(1).says("Stale: openapi/search-records.json");
}

#[test]
fn a_later_format_is_refused() {
    let store = shop();
    extract(&store, &[]);
    store.write(DOCUMENT, store.read(DOCUMENT).replace("\"format\": 2", "\"format\": 3"));
    store.run(["--check", "--offline"]).exits(2).says("format 3");
}

#[test]
fn strict_fails_on_the_warnings_that_are_not_silenced() {
    let store = shop();
    store.write("src/api/store/geo/route.ts", UNRESOLVED);
    store
        .run(WITHOUT_CORE)
        .exits(0)
        .says("warning[unresolved]")
        .says("at src/api/store/geo/route.ts:");
    store.run(["--base", "none", "--strict"]).exits(1);
    store
        .run(["--base", "none", "--strict", "--silence", "unresolved"])
        .exits(0)
        .says("0 warnings");
    store.write("oas-extract.toml", "base = 'none'\nstrict = true");
    store.run(["--offline"]).exits(1);
    store.write("oas-extract.toml", "base = 'none'\nstrict = true\nsilence = ['unresolved']");
    store.run(["--offline"]).exits(0);
}
