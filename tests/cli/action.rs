//! The real steps of `action.yml`, with GitHub's environment files and a release server on loopback.

use std::collections::HashMap;
use std::process::Command;
use std::sync::LazyLock;

use oas_extract::document::tree::{entries, items};
use oas_extract::openapi::naming::sha256;
use pulldown_cmark::Options;

use crate::fixtures::*;
use crate::server::{Reply, Server};
use crate::support::{BINARY, PACKAGE_JSON, Run, Scratch, medusa_modules, repository};

const PROJECT: &str = r#"my "store" it's, $(touch hacked)"#;
const RELEASE: &str = concat!("/acme/oas-extract/releases/download/v", env!("CARGO_PKG_VERSION"));

/// The release holds a script that starts the binary under test, which is too large to pack each time.
static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Scratch::new();
    folder.write("oas-extract", format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
    let pack = "chmod +x oas-extract && tar -czf archive oas-extract";
    Run::of(Command::new("sh").args(["-c", pack]).current_dir(folder.path(""))).exits(0);
    std::fs::read(folder.path("archive")).unwrap()
});

fn releases(checksum: String) -> Server {
    Server::start(move |request| match request.path.strip_prefix(RELEASE) {
        Some("/oas-extract-x86_64-unknown-linux-musl.tar.gz") => Reply::ok(ARCHIVE.clone()),
        Some("/oas-extract-x86_64-unknown-linux-musl.sha256") => {
            Reply::ok(format!("{checksum}  archive.tar.gz\n"))
        }
        _ => Reply::status(404),
    })
}

/// A repository whose committed document is fresh.
fn workspace() -> Scratch {
    let workspace = Scratch::new();
    workspace.write(&format!("{PROJECT}/package.json"), PACKAGE_JSON);
    workspace.write(&format!("{PROJECT}/src/api/store/ping/route.ts"), PING);
    std::os::unix::fs::symlink(medusa_modules(), workspace.path("node_modules")).unwrap();
    workspace.run([PROJECT, "--base", "none"]).exits(0);
    commit_all(&workspace);
    workspace
}

struct Job {
    last_step: Run,
    outputs: HashMap<String, String>,
    summary: String,
}

/// Runs the `run` steps until one fails. The cache steps are GitHub's own, and are passed over.
fn run_action(workspace: &Scratch, server: &Server, inputs: &[(&str, &str)]) -> Job {
    let action = oas_extract::yaml::parse(include_str!("../../action.yml")).unwrap();
    let defaults = entries(&action["inputs"])
        .map(|(name, it)| (name.as_str(), it["default"].as_str().unwrap()));
    let given =
        defaults.chain([("project", PROJECT), ("base", "none")]).chain(inputs.iter().copied());
    let mut context: HashMap<_, _> =
        given.map(|(name, value)| (format!("${{{{ inputs.{name} }}}}"), value)).collect();
    context.insert("${{ github.action_repository }}".into(), "acme/oas-extract");

    let runner = Scratch::new();
    let files = ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"];
    files.iter().for_each(|name| runner.write(name, ""));
    let mut last_step = None;
    for step in items(&action["runs"]["steps"]) {
        let Some(script) = step["run"].as_str() else { continue };
        assert!(!script.contains("${{"), "an expression reaches the shell");
        let path = runner.read("GITHUB_PATH").replace('\n', ":");
        let path = format!(
            "{path}{}:{}",
            workspace.path("tools").display(),
            std::env::var("PATH").unwrap()
        );
        let mut bash = Command::new("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script])
            .current_dir(workspace.path(""));
        bash.envs(
            entries(&step["env"]).map(|(name, value)| (name, context[value.as_str().unwrap()])),
        );
        bash.envs(files.map(|name| (name, runner.path(name))));
        bash.envs([
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("no_proxy", "127.0.0.1"),
            ("PATH", &path),
        ]);
        bash.env("GITHUB_SERVER_URL", &server.url).env("GITHUB_ACTION_PATH", repository(""));
        bash.env("GITHUB_WORKSPACE", workspace.path("")).env("RUNNER_TEMP", runner.path("temp"));
        if last_step.insert(Run::of(&mut bash)).code != Some(0) {
            break;
        }
    }
    assert!(!workspace.path("hacked").exists());
    let set = parse_outputs(&runner.read("GITHUB_OUTPUT"));
    let outputs = entries(&action["outputs"]).filter_map(|(name, it)| {
        let source = it["value"]
            .as_str()?
            .strip_prefix("${{ steps.extract.outputs.")?
            .strip_suffix(" }}")?;
        Some((name.clone(), set.get(source)?.clone()))
    });
    Job {
        last_step: last_step.unwrap(),
        outputs: outputs.collect(),
        summary: runner.read("GITHUB_STEP_SUMMARY"),
    }
}

fn parse_outputs(text: &str) -> HashMap<String, String> {
    let (mut lines, mut outputs) = (text.lines(), HashMap::new());
    while let Some(line) = lines.next() {
        let (name, value) = match line.split_once("<<") {
            Some((name, end)) => {
                (name, lines.by_ref().take_while(|it| *it != end).collect::<Vec<_>>().join("\n"))
            }
            None => line.split_once('=').map(|(name, value)| (name, value.to_owned())).unwrap(),
        };
        outputs.insert(name.to_owned(), value);
    }
    outputs
}

#[test]
fn a_clean_project_passes_and_sets_every_output() {
    let workspace = workspace();
    let inputs = [("check", "true"), ("strict", "true"), ("diff", "main"), ("fail-on", "any")];
    let job = run_action(&workspace, &releases(sha256(&ARCHIVE)), &inputs);
    job.last_step.exits(0);
    assert!(job.outputs["document"].ends_with(&format!("{PROJECT}/{DOCUMENT}")));
    assert!(std::path::Path::new(&job.outputs["records"]).is_file());
    let counts = ["operations", "custom-operations", "warnings", "changed", "breaking-changes"];
    assert_eq!(counts.map(|name| job.outputs[name].as_str()), ["1", "1", "0", "false", "0"]);
    assert!(job.summary.contains("No API changes.") && !job.summary.contains("Warnings"));
}

#[test]
fn a_stale_project_fails_with_annotations_and_its_diff() {
    let (workspace, server) = (workspace(), releases(sha256(&ARCHIVE)));
    workspace.write(&format!("{PROJECT}/src/api/store/ping/route.ts"), UNRESOLVED);
    let job = run_action(&workspace, &server, &[("check", "true"), ("diff", "main")]);
    let stdout = job.last_step.exits(1).stdout;
    let folder = PROJECT.replace(',', "%2C");
    assert!(
        stdout.contains(&format!("::warning file={folder}/src/api/store/ping/route.ts,line=")),
        "{stdout}"
    );
    assert!(stdout.contains(&format!("::error file={folder}/{DOCUMENT},")), "{stdout}");
    assert!(
        job.summary.contains("| `GET /store/ping` |") && job.outputs["breaking-changes"] == "1"
    );

    run_action(&workspace, &server, &[("diff", "main")]).last_step.exits(0);
    run_action(&workspace, &server, &[("diff", "main"), ("fail-on", "breaking")])
        .last_step
        .exits(1);
    run_action(&workspace, &server, &[("check", "yes")]).last_step.exits(2);
}

#[test]
fn a_dead_call_fails_where_calls_are_checked() {
    let (workspace, server) = (workspace(), releases(sha256(&ARCHIVE)));
    workspace.write("web/ping.ts", "export const ping = () => fetch('/store/pong')");
    run_action(&workspace, &server, &[]).last_step.exits(0);
    let job = run_action(&workspace, &server, &[("calls", "true")]);
    assert!(job.last_step.exits(1).stdout.contains("::error file=web/ping.ts,line=1,"));
    assert!(job.summary.contains("| `no-route` |") && job.outputs["call-findings"] == "1");
}

/// The job of a project with one warning in each of these folders of `src/api/store`.
fn job_with_warnings(folders: impl Iterator<Item = String>) -> Job {
    let workspace = workspace();
    for (number, folder) in folders.enumerate() {
        let route = UNRESOLVED.replace("not-installed", &format!("absent-{number}"));
        workspace.write(&format!("{PROJECT}/src/api/store/{folder}/route.ts"), &route);
    }
    run_action(&workspace, &releases(sha256(&ARCHIVE)), &[("diff", "main")])
}

#[test]
fn the_summary_has_every_warning_as_text() {
    let odd = "a|b `c` <img src=x> **d** @e";
    let job = job_with_warnings((0..11).map(|it| format!("r{it}")).chain([odd.to_owned()]));
    job.last_step.exits(0);
    let mut html = String::new();
    let events = pulldown_cmark::Parser::new_ext(&job.summary, Options::ENABLE_TABLES);
    pulldown_cmark::html::push_html(&mut html, events);
    assert!(
        html.starts_with("<h2>API changes</h2>") && html.contains("<h2>New warnings (12)</h2>")
    );
    assert_eq!(html.matches("</code></td><td>unresolved</td><td><code>").count(), 12, "{html}");
    assert!(html.contains("/store/a|b `c` &lt;img src=x&gt; **d** @e/route.ts:"), "{html}");
    assert!(!html.contains("<img") && !html.contains("<strong>"), "{html}");
}

#[test]
fn a_summary_too_large_for_github_counts_what_it_leaves_to_the_log() {
    let deep = vec!["x".repeat(250); 12].join("/");
    let job = job_with_warnings((0..350).map(|it| format!("{deep}/r{it}")));
    assert!(job.summary.len() < 1024 * 1024 && job.summary.starts_with("## API changes\n"));
    let left_out = 350 - job.summary.matches("| unresolved |").count();
    assert!(job.summary.contains(&format!("\nAnd {left_out} more, in the step's log.\n")));
    assert_eq!(job.last_step.exits(0).stdout.matches("warning[unresolved]").count(), 350);
}

#[test]
fn a_shallow_checkout_fetches_the_revision_to_compare_with() {
    let (origin, clone) = (workspace(), Scratch::new());
    let git = |arguments: &[&str]| {
        Run::of(Command::new("git").args(arguments).current_dir(clone.path(""))).exits(0)
    };
    git(&["clone", "--depth=1", &format!("file://{}", origin.path("").display()), "."]);
    git(&["update-ref", "-d", "refs/remotes/origin/main"]);
    std::os::unix::fs::symlink(medusa_modules(), clone.path("node_modules")).unwrap();
    let job = run_action(&clone, &releases(sha256(&ARCHIVE)), &[("diff", "origin/main")]);
    job.last_step.exits(0);
    assert!(job.summary.contains("No API changes."));
}

#[test]
fn a_broken_project_fails_on_its_line() {
    let workspace = workspace();
    workspace.write(&format!("{PROJECT}/src/api/store/ping/route.ts"), BROKEN);
    let stdout = run_action(&workspace, &releases(sha256(&ARCHIVE)), &[]).last_step.exits(2).stdout;
    assert!(
        stdout.starts_with("::error file=") && stdout.contains("/ping/route.ts,line=2,"),
        "{stdout}"
    );
}

#[test]
fn a_projects_text_is_never_a_workflow_command() {
    let workspace = workspace();
    workspace.write(&format!("{PROJECT}/oas-extract.toml"), r#"only = "a\n::notice::hello""#);
    let stdout = run_action(&workspace, &releases(sha256(&ARCHIVE)), &[]).last_step.exits(2).stdout;
    let (before, rest) = stdout.split_once("::stop-commands::").unwrap();
    let (token, messages) = rest.split_once('\n').unwrap();
    assert!(before.starts_with("::error ") && before.lines().count() == 1, "{before}");
    assert!(messages.contains("\n::notice::") && messages.ends_with(&format!("\n::{token}::\n")));
}

#[test]
fn a_binary_with_a_wrong_checksum_never_runs() {
    let job = run_action(&workspace(), &releases(sha256(b"another")), &[]);
    assert!(job.last_step.exits(2).stdout.contains("checksum") && job.outputs.is_empty());
}

/// A stand-in takes Cargo's place here. `tests/install/run` has the real one install the crate.
#[test]
fn with_no_release_the_source_is_built() {
    let workspace = workspace();
    workspace.write(
        "tools/cargo",
        format!("#!/bin/sh\ntest -f \"$4/Cargo.lock\" && ln -s '{BINARY}' \"$6/bin\"\n"),
    );
    Run::of(Command::new("chmod").arg("+x").arg(workspace.path("tools/cargo"))).exits(0);
    let job = run_action(&workspace, &Server::start(|_| Reply::status(404)), &[]);
    job.last_step.exits(0);
    assert_eq!(job.outputs["operations"], "1");
}
