//! Listing the routes of large and damaged projects.

use crate::support::Scratch;

#[test]
fn a_login_before_each_of_many_routers_runs_once_for_a_route() {
    let project = Scratch::new();
    project.write(
        "package.json",
        r#"{ "main": "server.js", "dependencies": { "express": "5.3.0" } }"#,
    );
    project.write(
        "server.js",
        "const express = require('express'), app = express()
        const auth = (req, res, next) => req.headers.authorization ? next() : res.sendStatus(401)
        for (let i = 0; i < 3000; i++) {
          app.use('/api', auth, express.Router().get(`/r${i}`, (req, res) => res.json({})))
        }
        app.listen(3000)",
    );
    project.run(["--offline"]).exits(0).says("3000 operations");
    let last = &project.json("openapi/openapi.json")["paths"]["/api/r2999"]["get"];
    assert_eq!(last["security"].as_array().map(Vec::len), Some(1));
}

#[cfg(unix)]
#[test]
fn a_broken_link_ends_the_run_only_where_it_may_stand_for_a_route() {
    let project = Scratch::new();
    project.write("package.json", r#"{ "dependencies": { "next": "16.5.3" } }"#);
    project.write("app/api/pots/route.ts", "export const GET = () => Response.json({})");
    project.write("app/_parts/pot.ts", "");
    project.write("pages/api/jugs.ts", "export default (req, res) => res.json({})");
    let link = |name| std::os::unix::fs::symlink("nowhere", project.path(name)).unwrap();
    project.run(["--offline"]).exits(0);
    for name in [
        "app/LICENSE.md",
        "app/page.tsx",
        "app/api/pots/.#route.ts",
        "app/_parts/route.ts",
        "app/_parts/more",
        "pages/api/LICENSE.md",
        "pages/api/.#jugs.ts",
        "pages/api/types.d.ts",
    ] {
        link(name);
    }
    project.run(["--offline", "--check"]).exits(0);
    for name in ["app/api/route.ts", "app/api/kilns", "app/api/[...rest]", "pages/api/cups.js"] {
        link(name);
        project.run(["--offline"]).exits(2).says(&format!("{name} leads nowhere"));
        std::fs::remove_file(project.path(name)).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn an_editors_lock_is_no_file_of_a_store() {
    let store = Scratch::new();
    store.write("package.json", r#"{ "dependencies": { "@medusajs/medusa": "2.23.1" } }"#);
    store.write("medusa-config.js", "module.exports = {}");
    store.write("src/links/README.md", "");
    store.write(
        "src/api/store/pots/route.ts",
        "export const GET = async (req, res) =>
            res.json(await req.scope.resolve('query').graph({ entity: 'product', fields: ['id'] }))",
    );
    let link = |to: &std::path::Path, name| std::os::unix::fs::symlink(to, store.path(name));
    link(&crate::support::medusa_modules(), "node_modules").unwrap();
    for name in ["src/links/.#pot.ts", "src/api/store/pots/.#route.ts"] {
        link("nowhere".as_ref(), name).unwrap();
    }
    store.run(["--offline", "--base", "none"]).exits(0).says("1 operation");
    link("nowhere".as_ref(), "src/links/pot.ts").unwrap();
    store.run(["--offline", "--base", "none"]).exits(2).says("pot.ts:1:1: cannot read this file");
}

#[cfg(unix)]
#[test]
fn a_route_folder_that_cannot_be_read_ends_the_run() {
    let project = Scratch::new();
    project.write("package.json", r#"{ "dependencies": { "next": "16.5.3" } }"#);
    project.write("app/api/pots/route.ts", "export const GET = () => Response.json({})");
    std::os::unix::fs::symlink("kilns", project.path("app/api/kilns")).unwrap();
    project.run(["--offline"]).exits(2).says("cannot list the routes in").says("kilns");
    assert!(!project.path("openapi").exists());
}

fn document_of_express(code: &str) -> serde_json::Value {
    let project = Scratch::new();
    project
        .write("package.json", r#"{ "main": "app.js", "dependencies": { "express": "5.3.0" } }"#);
    project.write("app.js", format!("const app = require('express')()\n{code}"));
    project.run(["--offline"]).exits(0);
    project.json("openapi/openapi.json")
}

#[test]
fn the_default_server_has_the_one_port_that_serves_plain_http() {
    for (start, port) in [
        ("app.listen(process.env.PORT || 5000)", 5000),
        ("require('http').createServer(app).listen(process.env.PORT ?? '8080')", 8080),
        ("require('https').createServer({}, app).listen(8443)", 3000),
        ("app.listen(4000); app.listen(4001)", 3000),
        ("app.listen(process.env.PORT); require('http').createServer().listen(4001)", 3000),
    ] {
        let code = format!("app.get('/up', (req, res) => res.json({{}}))\n{start}");
        let server = &document_of_express(&code)["servers"][0]["url"];
        assert_eq!(*server, format!("http://localhost:{port}"), "{start}");
    }
}

#[test]
fn a_parameter_that_takes_the_name_of_another_method_says_its_own() {
    let document = document_of_express(
        "app.get('/reviews/:product', (req, res) => res.json({}))
        app.delete('/reviews/:review', (req, res) => res.json({}))
        app.listen(3000)",
    );
    let item = &document["paths"]["/reviews/{product}"];
    assert_eq!(
        item["delete"]["parameters"][0]["description"],
        "This operation takes it as `review`."
    );
    assert!(item["get"]["parameters"][0]["description"].is_null());
}

#[test]
fn a_handler_of_errors_that_calls_next_after_its_reply_sends_no_second_one() {
    let document = document_of_express(
        "app.get('/up', (req, res) => { if (req.query.down) throw new Error(); res.json({}) })
        app.use((error, req, res, next) => { res.status(400).json({}); next() })
        app.listen(3000)",
    );
    let replies = document["paths"]["/up"]["get"]["responses"].as_object().unwrap();
    assert_eq!(Vec::from_iter(replies.keys()), ["200", "400"]);
}
