//! Source, and the value that the evaluator gives it, side by side and in process.
//! `UPDATE_EXPECT=1` rewrites the values.

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use bumpalo_herd::Herd;
use expect_test::{Expect, expect};
use oas_extract::typescript::{Evaluator, Files, Loc, PackageFolder, Packages, Reading, Value};

use crate::support::Scratch;

struct NoPackages;

impl Packages for NoPackages {
    fn locate(&self, _: &str) -> Option<PackageFolder> {
        None
    }

    fn fetch(&self, _: &Path, _: &str, _: bool) -> Option<PathBuf> {
        None
    }

    fn reading(&self, _: &str, _: &Path) -> Reading {
        Reading::Types { gets_request: false }
    }

    fn is_tsc_output(&self, _: &str) -> bool {
        false
    }
}

/// Runs `body` as a handler runs, with an unknown `input`, and shows what it returns.
fn check(body: &str, expected: Expect) {
    let scratch = Scratch::new();
    scratch.write("main.ts", format!("export function main(input) {{ {body} }}"));
    let (herd, arena) = (Herd::new(), Bump::new());
    let sources = Files::new(&herd, &NoPackages);
    let ev = Evaluator::new(&arena, &sources, Vec::new(), "");
    let module = ev.module(scratch.path("main.ts").to_str().unwrap());
    let (main, at) = (ev.export(module, "main").unwrap(), Loc { source: module.source, pos: 0 });
    ev.as_handler(Value::Undefined, || {
        expected.assert_eq(&format!("{:?}", ev.force(ev.apply(main, &[Value::UNKNOWN], at))));
    });
}

#[test]
fn constants_are_folded() {
    check("return [1 + 2, `a${'b'}`, 'a,b'.split(',')]", expect![[r#"[3, "ab", ["a", "b"]]"#]]);
}

#[test]
fn branches_are_joined() {
    check(
        "const it = { a: 1 }; if (input) it.b = 'x'; else it.a = null; return it",
        expect![[r#"{a: 1 | null, b?: "x"}"#]],
    );
}

#[test]
fn a_loop_widens_what_it_changes() {
    check(
        "const reply = { count: 0 }
         for (const row of input) { reply.count += 1; if (row.late) reply.late = true }
         return reply",
        expect!["{count: number, late?: true}"],
    );
}

#[test]
fn a_path_that_has_returned_leaves_nothing_behind() {
    check("let it = 'a'; if (input) { it = 'b'; return 1 } return it", expect![[r#"1 | "a""#]]);
}

#[test]
fn a_test_narrows_its_variable() {
    check("const it = input ? 'a' : null; return it ? { it } : 0", expect![[r#"{it: "a"} | 0"#]]);
}

#[test]
fn a_type_fills_only_what_is_unknown() {
    check("return { a: 1, b: input } as { a: string; b: boolean }", expect!["{a: 1, b: …}"]);
}

#[test]
fn catch_sees_every_state_of_try() {
    check(
        "let step = 0; try { step = 1; input() } catch { return step } return 'done'",
        expect![[r#"0 | 1 | "done""#]],
    );
}

#[test]
fn a_name_that_is_not_declared_says_so() {
    check("return missing", expect!["unknown(`missing` is not declared here)"]);
}
