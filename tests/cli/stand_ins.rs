//! A project's own stand-ins, through each command that reads them.

use crate::fixtures::*;
use crate::support::Scratch;
use crate::watch::watch;

const CONFIG: &str = "title = \"Pier\"\n\n[stand-ins]\n\"house-login\" = \"stand-ins/login.ts\"\n";
const OPEN: &str = "export const login = () => (req, res, next) => next()";
const GUARDED: &str = "export const login = () => (req, res, next) => req.cookies.pass ? next() : res.sendStatus(401)";

fn app(stand_in: &str) -> Scratch {
    let app = Scratch::new();
    app.write(
        "package.json",
        r#"{ "main": "app.js", "dependencies": { "express": "5", "house-login": "1" } }"#,
    );
    app.write("app.js", "const { login } = require('house-login')\nrequire('express')().get('/boats', login(), (req, res) => res.json({ boats: 3 })).listen(1)");
    app.write("oas-extract.toml", CONFIG);
    app.write("stand-ins/login.ts", stand_in);
    app
}

#[test]
fn one_that_is_missing_or_broken_is_named_with_its_line() {
    let app = app("\nexport const login = (");
    app.run(["--offline"]).exits(2).says("stand-ins/login.ts:2:");
    // Also where no route needs it.
    app.write("app.js", "require('express')().get('/', (req, res) => res.end()).listen(1)");
    app.run(["--offline"]).exits(2).says("stand-ins/login.ts:2:");
    std::fs::remove_file(app.path("stand-ins/login.ts")).unwrap();
    app.run(["--offline"]).exits(2).says("oas-extract.toml:4: cannot open stand-ins/login.ts");
}

#[test]
fn an_edit_of_one_starts_a_run_under_watch() {
    let app = app(OPEN);
    let (_run, wait_for) = watch(&app, &[]);
    wait_for("1 operation");
    assert!(!app.read("openapi/openapi.json").contains("pass_cookie"));
    app.write("stand-ins/login.ts", GUARDED);
    wait_for("1 operation");
    assert!(app.read("openapi/openapi.json").contains("pass_cookie"));
}

#[test]
fn an_earlier_revision_is_read_with_its_own() {
    let app = app(GUARDED);
    commit_all(&app);
    app.run(["diff", "--since", "HEAD", "--offline", "--fail-on", "breaking"]).exits(0);
    app.write("stand-ins/login.ts", OPEN);
    let run = app.run(["diff", "--since", "HEAD", "--offline", "--fail-on", "breaking"]).exits(1);
    assert!(run.stdout.contains("GET /boats"), "{}", run.stdout);
}

#[test]
fn the_kept_core_follows_them() {
    let middlewares = "import { login } from 'house-login'\nexport default { routes: [{ matcher: '/store/regions', middlewares: [login()] }] }";
    let store =
        Scratch::store(&[("src/api/middlewares.ts", middlewares), ("stand-ins/login.ts", OPEN)]);
    let regions = || {
        store.run(["--base", "package", "--offline", "--force"]).exits(0);
        store.json("openapi/openapi.json")["paths"]["/store/regions"]["get"].to_string()
    };
    assert!(regions().contains("x-login-unknown"));
    store.write("oas-extract.toml", CONFIG);
    assert!(!regions().contains("x-login-unknown") && !regions().contains("pass_cookie"));
    store.write("stand-ins/login.ts", GUARDED);
    assert!(regions().contains("pass_cookie"));
}
