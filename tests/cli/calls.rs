//! `oas-extract calls`. In the cases of `calls/`, a call that must get a finding ends with
//! `// finding: KIND`, and no other may get one.

use oas_extract::document::tree::items;
use regex::Regex;
use serde_json::{Value as Json, json};

use crate::fixtures::commit_all;
use crate::support::case_file::Case;
use crate::support::{Run, Scratch, medusa_modules, repository};

/// A file, a line and a kind.
type Mark = (String, u64, String);

fn project(name: &str) -> (Scratch, Vec<Mark>) {
    let mark = Regex::new(r"(?m) // finding: ([\w-]+)$").unwrap();
    let (scratch, mut marks) = (Scratch::new(), Vec::new());
    for (file, text) in Case::read(&repository(&format!("tests/cli/calls/{name}.txt"))).files {
        let marked = text.lines().zip(1..).filter_map(|(it, at)| Some((at, mark.captures(it)?)));
        marks.extend(marked.map(|(line, found)| (file.clone(), line, found[1].to_owned())));
        scratch.write(&file, mark.replace_all(&text, "").as_bytes());
    }
    std::os::unix::fs::symlink(medusa_modules(), scratch.path("node_modules")).unwrap();
    marks.sort();
    (scratch, marks)
}

fn review(project: &Scratch, more: &[&str]) -> Json {
    let run = project.run(["calls", "--offline", "--format", "json"].iter().chain(more)).exits(1);
    serde_json::from_str(&run.stdout).unwrap()
}

fn holds(name: &str) -> Json {
    let (project, marks) = project(name);
    let review = review(&project, &[]);
    let text = |it: &Json| it.as_str().unwrap().to_owned();
    let mark = |it: &Json| (text(&it["file"]), it["line"].as_u64().unwrap(), text(&it["kind"]));
    let mut found: Vec<_> = items(&review["findings"]).iter().map(mark).collect();
    found.sort();
    assert_eq!(found, marks, "{review:#}");
    review
}

#[test]
fn a_store_is_called_through_its_sdk() {
    let review = holds("medusa-sdk");
    assert_eq!(
        review["unresolved"],
        json!([{ "file": "storefront/src/lib/classes.ts", "line": 17 }])
    );
    assert_eq!(items(&review["elsewhere"]).len(), 2);
}

#[test]
fn pages_call_their_own_routes() {
    holds("next-own-routes");
}

#[test]
fn clients_wrappers_and_hooks_are_followed() {
    assert_eq!(holds("clients")["unresolved"], json!([]));
}

#[test]
fn a_front_end_may_share_the_servers_package() {
    assert_eq!(holds("one-package")["unresolved"], json!([]));
}

#[test]
fn what_may_be_right_is_no_finding() {
    let review = holds("near-misses");
    assert_eq!(review["silenced"], 1);
    let files: Vec<_> = items(&review["unconfirmed"]).iter().map(|it| &it["file"]).collect();
    assert_eq!(files, ["web/src/list.tsx", "web/src/requests.ts"]);
}

#[test]
fn a_missing_plugin_may_answer() {
    assert_eq!(items(&holds("medusa-plugins")["unconfirmed"]).len(), 2);
}

#[test]
fn each_format_shows_the_call_and_the_route() {
    let (project, _) = project("next-own-routes");
    let text = project.run(["calls"]).exits(1).stdout;
    let dead = "no-route: no route answers `PATCH /api/plots/{…}`; the nearest is `DELETE /api/plots/{plot}`
  call   app/plots.tsx:8
  route  app/api/plots/[plot]/route.ts:1\n";
    assert!(text.contains(dead), "{text}");
    assert!(text.ends_with("3 findings. 6 calls checked, 0 not resolved, 1 to other servers.\n"));

    let table = project.run(["calls", "--format", "markdown"]).exits(1).stdout;
    assert!(table.contains("| `refused` | `app/plots.tsx:6` | `POST /api/plots always refuses this call: metres is a string, but must be a number` | `app/api/plots/route.ts:3` |"), "{table}");

    let mut command = project.command();
    command.args(["calls", "--format", "github"]).env("GITHUB_WORKSPACE", project.path(""));
    command.env("GITHUB_STEP_SUMMARY", project.path("summary"));
    let notes = Run::of(command.env("GITHUB_OUTPUT", project.path("output"))).exits(1).stdout;
    assert!(notes.contains("::error file=app/plots.tsx,line=8,col=28,title=no-route::"), "{notes}");
    assert!(notes.contains("::warning file=app/plots.tsx,line=10,"), "{notes}");
    assert!(project.read("summary").contains(&table));
    assert_eq!(project.read("output"), "call-findings=3\n");
}

#[test]
fn only_a_call_that_cannot_succeed_fails_the_run() {
    let (project, _) = project("next-own-routes");
    project.write("app/plots.tsx", "export const all = () => fetch('/api/plots?page=2')");
    let text = project.run(["calls", "--unused"]).exits(0).stdout;
    assert!(
        text.starts_with("ignored: `GET /api/plots` never reads the parameter `page`"),
        "{text}"
    );
    let unused =
        "2 routes with no caller in sight\n  POST /api/plots  app/api/plots/route.ts:3\n  DELETE";
    assert!(text.contains(unused), "{text}");
}

#[test]
fn callers_are_found_from_the_backends_folder() {
    let (project, marks) = project("clients");
    let alone = project.run(["calls", "server"]).exits(0).stdout;
    assert!(alone.starts_with("0 findings. 0 calls checked"), "{alone}");
    assert_eq!(
        items(&review(&project, &["server", "--callers", "web"])["findings"]).len(),
        marks.len()
    );
    project.run(["calls", "--callers", "nowhere"]).exits(2).says("cannot open the folder nowhere");

    commit_all(&project);
    assert_eq!(review(&project, &["server"])["findings"][0]["file"], "../web/src/direct.ts");
    let page = project.run(["explain", "GET /api/tides", "server", "--offline"]).exits(0).stdout;
    assert!(
        page.contains("Callers\n  ../web/src/direct.ts:8:42\n  ../web/src/page.jsx:7:17\n"),
        "{page}"
    );
}

#[test]
fn a_file_that_does_not_parse_hides_no_other() {
    let (project, marks) = project("next-own-routes");
    project.write("app/broken.tsx", "export const a = () => fetch(");
    project.write("app/endless.ts", "export const b = (n) => fetch(n) && b(b(n + '/a'))");
    let run = project.run(["calls", "--format", "json"]).exits(1).says("app/broken.tsx:1");
    let review: Json = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(items(&review["findings"]).len(), marks.len());
}
