//! `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::fixtures::*;
use crate::support::Scratch;

pub struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Starts the watch, and gives a function that waits for a run which says a text.
pub fn watch(project: &Scratch, flags: &[&str]) -> (Watching, impl Fn(&str) + use<>) {
    let mut command = project.command();
    command.args(WITHOUT_CORE).args(flags).arg("--watch").stderr(Stdio::piped());
    let mut run = Watching(command.spawn().unwrap());
    let stderr = BufReader::new(run.0.stderr.take().unwrap());
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let wait_for = move |text: &str| {
        for wanted in [text, "Watching"] {
            while !lines.recv_timeout(Duration::from_secs(120)).expect(wanted).contains(wanted) {}
        }
    };
    (run, wait_for)
}

#[test]
fn a_new_file_and_a_mended_one_count_in_any_folder() {
    let server = |import: &str| {
        format!("const app = require('express')()\nrequire('{import}')(app)\napp.listen(3000)")
    };
    let routes = |count: usize| {
        format!(
            "module.exports = (app) => {{ for (let it = 0; it < {count}; it++) app.get(`/${{it}}`, (req, res) => res.json({{}})) }}"
        )
    };
    let repository = Scratch::new();
    repository.write(
        "api/package.json",
        r#"{ "main": "server.js", "dependencies": { "express": "^5" } }"#,
    );
    repository.write("api/server.js", server("./lib/routes"));
    repository.write("api/lib/routes.js", BROKEN);
    let (_run, wait_for) = watch(&repository, &["api", "--force"]);
    wait_for("lib/routes.js:2");
    repository.write("api/lib/routes.js", routes(2));
    wait_for("2 operations");

    repository.write("api/server.js", server("./new/deep/routes"));
    wait_for("");
    repository.write("api/new/deep/routes.js", routes(3));
    wait_for("3 operations");

    repository.write("shared/routes.js", BROKEN);
    repository.write("api/server.js", server("../shared/routes"));
    wait_for("shared/routes.js:2");
    repository.write("shared/routes.js", routes(4));
    wait_for("4 operations");
}

#[test]
fn the_output_follows_edits_and_survives_a_broken_one() {
    let store = shop();
    let (_run, wait_for) = watch(&store, &[]);
    wait_for("2 operations");
    store.write("src/api/store/new/deep/route.ts", BROKEN);
    wait_for("deep/route.ts:2");
    store.write("src/api/store/new/deep/route.ts", PING);
    wait_for("3 operations");
    store.write("oas-extract.toml", "exclude = ['/store']");
    wait_for("1 operation");
    assert_eq!(operations(&store.json(DOCUMENT)), ["GET /admin/margins"]);

    // Neither the overlay nor its folder is there yet.
    store.write("oas-extract.toml", "overlays = ['docs/api/title.yaml']");
    wait_for("title.yaml");
    for title in ["First", "Second"] {
        let action = format!("{{ target: $.info, update: {{ title: {title} }} }}");
        store.write("docs/api/title.yaml", format!("overlay: 1.1.0\nactions: [{action}]"));
        while store.json(DOCUMENT)["info"]["title"] != title {
            wait_for("3 operations");
        }
    }
}
