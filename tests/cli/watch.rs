//! `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::fixtures::*;

struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[test]
fn the_output_follows_edits_and_survives_a_broken_one() {
    let store = shop();
    let mut run = Watching(
        store.command().args(WITHOUT_CORE).arg("--watch").stderr(Stdio::piped()).spawn().unwrap(),
    );
    let stderr = BufReader::new(run.0.stderr.take().unwrap());
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let wait_for = |text: &str| {
        for wanted in [text, "Watching"] {
            while !lines.recv_timeout(Duration::from_secs(120)).expect(wanted).contains(wanted) {}
        }
    };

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
