//! The tools over a document of another backend than Medusa.

use std::process::Command;

use serde_json::{Value, json};

use crate::mock::{Mock, respond};
use crate::session::{Session, command};
use crate::support::{Run, Scratch};

const BACKENDS: [&str; 3] = ["express", "hono", "next"];
const TOKEN: &str = "plain-login";

fn document(backend: &str) -> Value {
    let parameter = |name: &str, schema: Value| json!({ "name": name, "in": "query", "schema": schema, "x-evidence": "enforced" });
    let (text, list) =
        (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "string" } }));
    let operation = |summary: &str| json!({ "summary": summary, "x-origin": "custom", "responses": { "200": { "description": "OK" } } });
    let mut notes = operation("List notes");
    notes["security"] = json!([{ "bearer": [] }, { "key": [] }]);
    notes["x-strict-query"] = true.into();
    notes["parameters"] = json!([
        parameter("tag", list.clone()),
        parameter("id[]", list),
        parameter("range[from]", text.clone()),
        parameter("owner.name", text),
        parameter("page", json!({ "type": "integer", "minimum": 1 })),
    ]);
    if backend == "express" {
        notes["x-nested-query"] =
            json!({ "type": "object", "properties": { "range": { "type": "object" } } });
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Notes", "version": "1" },
        "x-extraction": { "format": 2, "backend": backend, "base": "none" },
        "paths": {
            "/notes": { "get": notes, "post": operation("Create a note") },
            "/admin/jobs": { "get": operation("List jobs"), "post": operation("Create a job") },
            "/tags/": { "get": operation("List tags") },
        },
        "components": { "securitySchemes": {
            "bearer": { "type": "http", "scheme": "bearer" },
            "key": { "type": "apiKey", "in": "header", "name": "x-api-key" },
        } },
    })
}

fn server(folder: &Scratch, backend: &str, url: &str) -> Command {
    folder.write("api.json", document(backend).to_string());
    let mut command = command();
    command.args(["mcp", "--spec"]).arg(folder.path("api.json")).env("API_BASE_URL", url);
    command
}

fn agreeable() -> Mock {
    Mock::json(|_| (200, json!({ "ok": true })))
}

#[test]
fn one_tool_reads_and_one_writes_with_the_token_on_every_route() {
    let (folder, app) = (Scratch::new(), agreeable());
    let mut reader = Session::start(&mut server(&folder, "hono", &app.url));
    assert_eq!(reader.tool_names(), ["find_api", "describe_api", "read_api"]);

    let mut command = server(&folder, "hono", &format!("{}/v1/", app.url));
    command.envs([("API_TOKEN", TOKEN), ("API_HEADER", "X-Api-Key:  a:b-c ")]);
    command.envs([("MEDUSA_SECRET_KEY", "other"), ("MEDUSA_PUBLISHABLE_KEY", "other")]);
    let mut session = Session::start(command.args(["--allow-writes", "/notes"]));
    assert_eq!(session.tool_names(), ["find_api", "describe_api", "read_api", "write_api"]);
    session.ok("read_api", json!({ "path": "/admin/jobs" }));
    session.ok("read_api", json!({ "path": "/tags" }));
    session.ok("write_api", json!({ "method": "POST", "path": "/notes", "body": { "a": 1 } }));
    session.fails(
        "write_api",
        json!({ "method": "POST", "path": "/admin/jobs" }),
        &["only under: /notes"],
    );
    let masked = json!({ "method": "POST", "path": "/notes", "body": { "a": "[masked]" } });
    session.fails("write_api", masked, &["not sent: body.a"]);

    let seen = app.seen();
    assert_eq!(
        seen.iter().map(|it| &it.url).collect::<Vec<_>>(),
        ["/v1/admin/jobs", "/v1/tags/", "/v1/notes"]
    );
    for request in seen {
        let headers =
            ["authorization", "x-api-key", "x-publishable-api-key"].map(|it| request.header(it));
        assert_eq!(headers, [Some("Bearer plain-login"), Some("a:b-c"), None]);
    }
}

#[test]
fn the_url_of_one_kind_of_backend_is_not_used_for_another() {
    let (folder, app) = (Scratch::new(), agreeable());
    let mut session =
        Session::start(server(&folder, "next", "").env("MEDUSA_BACKEND_URL", &app.url));
    assert_eq!(session.tool_names(), ["find_api", "describe_api"]);
    let mut store = Session::start(crate::shop::server().env("API_BASE_URL", &app.url));
    assert_eq!(store.tool_names(), ["find_commerce_api", "describe_commerce_api"]);
}

#[test]
fn a_query_and_a_path_are_read_as_the_framework_reads_them() {
    let (folder, app) = (Scratch::new(), agreeable());
    for backend in BACKENDS {
        let mut session = Session::start(&mut server(&folder, backend, &app.url));
        let mut sent = |path: &str, query: Value| {
            session.call("read_api", json!({ "path": path, "query": query })).ok()?;
            Some(itertools::join(
                app.last().query().iter().map(|(name, value)| format!("{name}={value}")),
                "&",
            ))
        };
        let flat = json!({ "tag": ["a,b", "c"], "id": "1,2", "range[from]": 1, "owner.name": "x" });
        assert_eq!(
            sent("/notes", flat).unwrap(),
            "tag=a,b&tag=c&id[]=1,2&range[from]=1&owner.name=x"
        );
        let is_express = backend == "express";
        let nested = sent("/notes", json!({ "range": { "from": 1 } }));
        assert_eq!(nested.as_deref(), is_express.then_some("range[from]=1"), "{backend}");
        assert_eq!(sent("/admin/jobs", json!({ "a": { "b": 1 } })), None, "{backend}");
        assert_eq!(sent("/Notes", json!({})).is_some(), is_express, "{backend}");
    }
}

#[test]
fn each_part_of_a_header_is_masked() {
    let folder = Scratch::new();
    let app =
        Mock::json(|_| (200, json!({ "echo": "plain-login, s:session-id, s%3Asession-id, dark" })));
    let mut command = server(&folder, "express", &app.url);
    command.envs([("API_TOKEN", TOKEN), ("API_HEADER", "Cookie: sid=s%3Asession-id; theme=dark")]);
    let reply = Session::start(&mut command).ok("read_api", json!({ "path": "/notes" }));
    assert_eq!(reply["body"]["echo"], "[masked], [masked], [masked], dark");
}

#[test]
fn bad_settings_are_refused_without_their_values() {
    let (folder, app) = (Scratch::new(), agreeable());
    let with_login = app.url.replace("//", "//me:hunter2@");
    for (name, value, message) in [
        ("API_HEADER", "hunter2", "`Name: value`"),
        ("API_HEADER", "my key: hunter2", "`Name: value`"),
        ("API_HEADER", "X-Key: hunter2\nX-More: 1", "a character that HTTP does not allow"),
        ("API_HEADER", "Content-Length: hunter2", "may not set content-length"),
        ("API_HEADER", "Authorization: hunter2", "keep one"),
        ("API_BASE_URL", &with_login, "a login goes in API_TOKEN or API_HEADER"),
        ("API_BASE_URL", "", "set API_BASE_URL"),
    ] {
        let mut command = server(&folder, "next", &app.url);
        let run = Run::of(command.arg("--allow-writes").env("API_TOKEN", TOKEN).env(name, value));
        assert!(!run.exits(2).says(message).stderr.contains("hunter2"));
    }
}

#[test]
fn nothing_is_said_of_medusa() {
    let folder = Scratch::new();
    let app = Mock::raw(|seen, out| match (seen.method.as_str(), seen.url.as_str()) {
        ("GET", "/notes") => respond(out, 401, "content-type: text/html", "<pre>Log in</pre>"),
        ("GET", _) => respond(out, 200, "content-type: text/html", "<html></html>"),
        _ => respond(out, 200, "content-type: application/json", "{"),
    });
    let mut session = Session::start(server(&folder, "express", &app.url).arg("--allow-writes"));
    let instructions =
        session.request("initialize", crate::session::initialize())["result"]["instructions"]
            .to_string();
    assert!(instructions.contains("find_api"), "{instructions}");
    let mut said =
        vec![instructions.replace("/admin/jobs", ""), json!(session.tools()).to_string()];
    for (tool, arguments, part) in [
        ("find_api", json!({ "query": "create a note" }), "/notes"),
        ("find_api", json!({ "list": "/" }), "GET,POST /notes"),
        ("find_api", json!({ "list": "none" }), "or a tag"),
        (
            "describe_api",
            json!({ "path": "/notes" }),
            "login by bearer authorization or header x-api-key",
        ),
        ("read_api", json!({ "path": "notes" }), "must start with"),
        ("read_api", json!({ "path": "/none" }), "search with find_api"),
        (
            "read_api",
            json!({ "path": "/notes", "query": { "page": 0 } }),
            "the server would refuse",
        ),
        ("read_api", json!({ "path": "/notes" }), "Log in"),
        ("read_api", json!({ "path": "/notes" }), "without API_TOKEN or API_HEADER"),
        ("read_api", json!({ "path": "/tags" }), "check that API_BASE_URL"),
        ("write_api", json!({ "method": "POST", "path": "/notes" }), "may have taken effect"),
    ] {
        let text = session.call(tool, arguments).map_or_else(|error| error, |it| it.to_string());
        assert!(text.contains(part), "{text}");
        said.push(text.replace("/admin/jobs", ""));
    }
    let said = said.concat().to_lowercase();
    for word in [
        "medusa",
        "store",
        "shopper",
        "admin",
        "publishable",
        "fields",
        "commerce",
        "custom",
        "plugin",
    ] {
        assert!(!said.contains(word), "{word} in {said}");
    }
}

#[test]
fn a_login_that_is_not_known_is_never_shown_as_none() {
    const WHY: &str = "`gate` is not read.";
    let (folder, app) = (Scratch::new(), Mock::json(|_| (401, json!({}))));
    let paths = json!({
        "/kilns": { "get": { "x-login-unknown": WHY } },
        "/pots": { "get": {} },
        "/glazes": { "get": { "security": [] } },
    });
    for (backend, kind, read) in
        [("hono", "", "read_api"), ("medusa", "_commerce", "read_store_api")]
    {
        let stamp = json!({ "format": 2, "backend": backend, "base": "none" });
        let mut document = json!({ "openapi": "3.1.0", "x-extraction": stamp, "paths": paths });
        folder.write("api.json", document.to_string());
        let mut command = command();
        command.args(["mcp", "--spec"]).arg(folder.path("api.json"));
        command.envs([("API_BASE_URL", &app.url), ("MEDUSA_BACKEND_URL", &app.url)]);
        let mut session = Session::start(&mut command);
        for (path, login, access) in [
            ("/kilns", Value::Null, format!("not known. {WHY}")),
            ("/pots", Value::Null, "not known. The document does not state it.".into()),
            ("/glazes", json!(false), "no login".into()),
        ] {
            let found = session.ok(&format!("find{kind}_api"), json!({ "query": path }));
            let found = &found["operations"][0];
            assert_eq!(
                (&found["login"], found["login_unknown"].is_string()),
                (&login, login.is_null())
            );
            let text = session.ok(&format!("describe{kind}_api"), json!({ "path": path }));
            assert!(text.to_string().contains(&format!("access: {access}")), "{text}");
        }
        session.fails(read, json!({ "path": "/kilns" }), &["not known", WHY]);

        document["security"] = json!([]);
        folder.write("root.json", document.to_string());
        let found = folder.run(["search", "/kilns", "--spec", "root.json", "--json"]).exits(0);
        assert_eq!(found.stdout.parse::<Value>().unwrap()[0]["login"], false);
    }
}
