//! Input that is too deep, too large or endless gets a clear refusal, or an open schema.

use std::os::unix::fs::symlink;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::document::Document;
use crate::support::{Run, Scratch};
use crate::watchdog;

const ROUTE: &str = "src/api/kits/route.ts";
const MIDDLEWARES: &str = "src/api/middlewares.ts";
/// Levels of doubling: far more than any machine could spell out.
const DEPTH: usize = 80;
const HANDLER: &str = "export const POST = (req, res) => res.json({ ok: true })";
const IMPORTS: &str = r#"import type { MedusaRequest } from "@medusajs/framework/http"
import { defineMiddlewares, validateAndTransformBody } from "@medusajs/framework/http"
import { z } from "@medusajs/framework/zod"
"#;

fn typed(declarations: &str, body: &str) -> Scratch {
    let handler = HANDLER.replace("req,", &format!("req: MedusaRequest<{body}>,"));
    Scratch::store(&[(ROUTE, &format!("{IMPORTS}{declarations}\n{handler}"))])
}

fn validated(declarations: &str, schema: &str) -> Scratch {
    let entry =
        format!("{{ matcher: '/kits', middlewares: [validateAndTransformBody({schema})] }}");
    let middlewares =
        format!("{IMPORTS}{declarations}\nexport default defineMiddlewares([{entry}])");
    Scratch::store(&[(ROUTE, HANDLER), (MIDDLEWARES, &middlewares)])
}

fn handling(code: &str) -> Scratch {
    Scratch::store(&[(ROUTE, &format!("export const POST = async (req, res) => {{ {code} }}"))])
}

/// `first`, and then `next` for each level down to 0, with `#` for its number and `@` for the last.
fn levels(count: usize, first: &str, next: &str) -> String {
    let level = |at: usize| next.replace('#', &at.to_string()).replace('@', &(at + 1).to_string());
    format!(
        "{}\n{}",
        first.replace('#', &count.to_string()),
        (0..count).rev().map(level).join("\n")
    )
}

struct Outcome {
    run: Run,
    document: Document,
}

/// Extracts a store with a sound route beside the bad one, which must not suffer.
#[track_caller]
fn survives(store: &Scratch) -> Outcome {
    store.write("src/api/sound/route.ts", HANDLER);
    let run = watchdog::extract(store, ".").exits(0);
    assert!(store.read("out/openapi.json").len() < 20 << 20);
    let outcome = Outcome { run, document: Document(store.json("out/openapi.json")) };
    assert!(!outcome.is_valid("/sound", "responses/200", json!({ "ok": "yes" })));
    outcome
}

impl Outcome {
    fn is_valid(&self, path: &str, part: &str, value: Value) -> bool {
        let operation = &self.document.0["paths"][path]["post"];
        assert!(operation.is_object(), "{path} is missing");
        let schema = operation.pointer(&format!("/{part}/content/application~1json/schema"));
        schema.is_none_or(|schema| self.document.validator(schema).is_valid(&value))
    }

    fn takes(&self, body: Value) -> bool {
        self.is_valid("/kits", "requestBody", body)
    }

    fn may_send(&self, reply: Value) -> bool {
        self.is_valid("/kits", "responses/200", reply)
    }
}

#[test]
fn thousands_of_nested_brackets_are_refused() {
    let nested = |open: &str, close: &str| [open.repeat(20_000), close.repeat(20_000)].join("1");
    let values = [("(", ")"), ("[", "]"), ("{ a: ", "}"), ("`${", "}`"), ("f(", ")"), ("!", "")];
    let more = [("() => ", ""), ("a ? 1 : ", ""), ("await ", ""), ("new ", ""), ("a = ", "")];
    for (open, close) in values.into_iter().chain(more) {
        let store = handling(&format!("res.json({})", nested(open, close)));
        watchdog::extract(&store, ".").exits(2).says(ROUTE).says("nest");
    }
    for (open, close) in [("Array<", ">"), ("{ a: ", "}"), ("[", "]"), ("keyof ", "")] {
        watchdog::extract(&typed("", &nested(open, close)), ".").exits(2).says(ROUTE).says("nest");
    }
    for (open, close) in [("{", "}"), ("if (a) ", ""), ("for (;;) ", ""), ("a: ", "")] {
        watchdog::extract(&handling(&nested(open, close)), ".").exits(2).says(ROUTE).says("nest");
    }
}

#[test]
fn nesting_below_the_limit_is_read() {
    let reply = ["(".repeat(400), ")".repeat(400)].join("{ size: 1 }");
    assert!(!survives(&handling(&format!("res.json({reply})"))).may_send(json!({ "size": "a" })));
}

#[test]
fn long_chains_are_read() {
    for operator in [" + ", " && ", " ?? ", ", "] {
        let size = vec!["1"; 2000].join(operator);
        let outcome = survives(&handling(&format!("res.json({{ size: ({size}) }})")));
        assert!(
            outcome.may_send(json!({ "size": 1 })) && !outcome.may_send(json!({ "size": "a" }))
        );
    }
    let branches = levels(2000, "", "if (req.query.kind === 'k#') res.json({ size: # }); else");
    assert!(
        survives(&handling(&format!("{branches} res.json({{}})"))).may_send(json!({ "size": 7 }))
    );

    let choices = (0..5000).map(|at| format!("'k{at}'")).join(" | ");
    let outcome = survives(&typed("", &format!("{{ kind: {choices} }}")));
    assert!(outcome.takes(json!({ "kind": "k4999" })) && !outcome.takes(json!({ "kind": "k" })));

    for method in [".min(1)", ".describe('Name')", ".optional()", ".nullable()", ".or(z.null())"] {
        let schema = format!("z.object({{ a: z.number(), b: z.string(){} }})", method.repeat(1000));
        let outcome = survives(&validated("", &schema));
        assert!(outcome.takes(json!({ "a": 1, "b": "b" })), "{method}");
        assert!(!outcome.takes(json!({ "a": "a", "b": "b" })), "{method}");
    }
}

#[test]
fn endless_chains_are_refused() {
    for link in
        [" + 1", ".a", "()", "[0]", "!", " as any", " satisfies A", " in a", " instanceof A"]
    {
        let store = handling(&format!("res.json(req{})", link.repeat(500_000)));
        watchdog::extract(&store, ".").exits(2).says(ROUTE).says("nest");
    }
}

#[test]
fn types_that_double_at_each_level_end() {
    let forms = [
        "type T# = { a?: T@; b?: T@ }",
        "type T# = [T@, T@]",
        "type T# = T@ | T@[]",
        "type T# = T@ & T@",
        "type T# = `${T@}${'a' | 'b'}`",
        "type T# = `${T@}${T@}`",
        "type T# = { [K in 'a' | 'b']?: T@ }",
        "type T# = T@ extends T@ ? T@ : T@",
    ];
    for form in forms {
        let store = typed(&levels(DEPTH, "type T# = 'x'", form), "{ size: number; deep?: T0 }");
        let outcome = survives(&store);
        assert!(
            outcome.takes(json!({ "size": 1 })) && !outcome.takes(json!({ "size": "a" })),
            "{form}"
        );
    }
    let spread = levels(DEPTH, "type T# = [1]", "type T# = [...T@, ...T@]");
    assert!(survives(&typed(&spread, "{ size: number; deep?: T0 }")).takes(json!({ "size": 1 })));
    let generic = levels(DEPTH, "type T#<X> = X", "type T#<X> = T@<{ a?: T@<X>; b?: X }>");
    assert!(
        survives(&typed(&generic, "{ size: number; deep?: T0<1> }")).takes(json!({ "size": 1 }))
    );
}

#[test]
fn schemas_that_double_at_each_level_end() {
    let forms = [
        "z.object({ a: s@, b: s@ })",
        "z.union([s@, s@.array()])",
        "z.tuple([s@, s@])",
        "s@.and(s@)",
        "z.record(z.enum(['a', 'b']), s@)",
        "s@.pipe(s@)",
        "z.lazy(() => s@.or(s@))",
    ];
    for form in forms {
        let schemas = levels(DEPTH, "const s# = z.string()", &format!("const s# = {form}"));
        let outcome =
            survives(&validated(&schemas, "z.object({ size: z.number(), deep: s0.optional() })"));
        assert!(
            outcome.takes(json!({ "size": 1 })) && !outcome.takes(json!({ "size": "a" })),
            "{form}"
        );
    }
}

#[test]
fn values_that_double_at_each_level_end() {
    let forms = [
        "v@ + v@",
        "[v@, v@]",
        "[...v@, ...v@]",
        "({ a: v@, b: v@ })",
        "[v@, v@].join()",
        "req.query.k# ? [v@] : { a: v@ }",
    ];
    for form in forms {
        let values = levels(DEPTH, "const v# = 'ab'", &format!("const v# = {form};"));
        survives(&handling(&format!("{values} res.json({{ deep: v0 }})")));
    }
}

#[test]
fn endless_code_in_a_handler_ends() {
    let endless = [
        "while (true) {}",
        "let all = []; for (let i = 0; ; i++) all = [...all, ...all, i]",
        "let text = 'a'; do { text += text } while (text)",
        "const f = () => f(); f()",
        "const f = (n) => f(n + 1) + f(n + 2); f(0)",
        "const f = (it) => f([it, it]); res.json(f(1))",
        "const it = { get a() { return this.a } }; res.json(it)",
        "const it = {}; it.self = it; res.json(it)",
        "class A extends A {}; res.json(new A())",
        "class A { next = new A() }; res.json(new A())",
        "res.json(Array.from({ length: 1e12 }, (_, i) => i))",
        "res.json(['a'.repeat(1e12), 'a'.padEnd(1e12), Array(1e9).fill(0)])",
        "res.json(/(a+)+$/.test('a'.repeat(80) + '!'))",
        "return POST(req, res)",
    ];
    for code in endless {
        survives(&handling(code));
    }
}

#[test]
fn endless_code_in_the_middlewares_is_reported() {
    let lists = [
        "const list = () => [...list(), ...list()]",
        "const list = (n = 0) => n < 1e9 ? [...list(n + 1), { matcher: `/k${n}` }] : []",
        "const a = [...b]; const b = [...a]; const list = () => a",
    ];
    for list in lists {
        let middlewares =
            format!("{IMPORTS}{list}\nexport default defineMiddlewares({{ routes: list() }})");
        let store = Scratch::store(&[(ROUTE, HANDLER), (MIDDLEWARES, &middlewares)]);
        let stderr = survives(&store).run.stderr;
        assert!(stderr.contains("warning[unknown-middleware]"), "{list}:\n{stderr}");
    }
    let endless = "const routes = []; while (true) routes.push({ matcher: `/k${routes.length}` })";
    survives(&validated(endless, "z.object({ size: z.literal(routes.length) })"));
    for schema in ["const make = () => z.object({ a: make() })", "const make = () => z.lazy(make)"]
    {
        survives(&validated(schema, "make()"));
    }
}

#[test]
fn a_long_chain_of_reexports_is_followed() {
    let store = typed("import type { Kit } from '../../chain/0'", "Kit");
    for at in 0..2000 {
        let export = if at % 2 == 0 { "*" } else { "{ Kit }" };
        store.write(&format!("src/chain/{at}.ts"), format!("export {export} from './{}'", at + 1));
    }
    store.write("src/chain/2000.ts", "export type Kit = { size: number }");
    assert!(!survives(&store).takes(json!({ "size": "a" })));
}

#[test]
fn loops_of_symbolic_links_end() {
    let store = typed("import type { Kit } from '../../loop/kit'", "{ size: number; kit: Kit }");
    symlink("..", store.path("src/api/kits/up")).unwrap();
    symlink("loop", store.path("src/loop")).unwrap();
    symlink("self.ts", store.path("src/api/self.ts")).unwrap();
    let outcome = survives(&store);
    assert_eq!(outcome.document.operations().len(), 2);
    assert!(outcome.takes(json!({ "size": 1, "kit": 1 })));
    outcome.run.says("../../loop/kit");

    symlink("route.ts", store.path("src/api/route.ts")).unwrap();
    watchdog::extract(&store, ".").exits(2).says("src/api/route.ts");
}

#[test]
fn a_file_over_the_size_limit_is_refused() {
    let padding = " ".repeat(17 << 20);
    watchdog::extract(&handling(&padding), ".").exits(2).says(ROUTE).says("16 MB");

    let store = typed("import type { Kit } from './large'", "Kit");
    store.write("src/api/kits/large.ts", padding + "export type Kit = {}");
    watchdog::extract(&store, ".").says("src/api/kits/large.ts").says("16 MB");
}

#[test]
fn a_table_of_thousands_of_keys_is_a_map() {
    let row = |at| (format!("k{at}"), json!({ "rate": at, "zones": ["a"] }));
    let table: Value = (0..20_000).map(row).collect();
    for reply in ["table", "({ ...table })", "tables.all", "tables"] {
        let code = format!(
            "import table from '../../table.json'\nconst tables = {{ all: table }}
             export const POST = (req, res) => res.json({reply})"
        );
        let store = Scratch::store(&[(ROUTE, &code), ("src/table.json", &table.to_string())]);
        let outcome = survives(&store);
        assert!(store.read("out/openapi.json").len() < 10_000, "{reply}");
        let sent = |rate| match reply {
            "tables" => json!({ "all": { "k7": { "rate": rate, "zones": [] } } }),
            _ => json!({ "k7": { "rate": rate, "zones": [] } }),
        };
        assert!(outcome.may_send(sent(json!(7))) && !outcome.may_send(sent(json!("a"))), "{reply}");
    }
}
