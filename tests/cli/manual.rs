//! The manual stays true: its guides print what they show, and its links lead somewhere.
//!
//! In a guide, a code block with `title="PATH"` is saved as that file, and each `$` line of a
//! `console` block is run. `UPDATE_EXPECT=1` writes what the commands print into the guide.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs, iter};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::fixtures::commit_all;
use crate::support::{BINARY, Run, Scratch, files_in, medusa_modules, oas_extract, repository};

/// The info string of each fenced block, and where its content lies.
fn code_blocks(page: &str) -> Vec<(String, Range<usize>)> {
    let block = |(event, range): (Event, Range<usize>)| {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { return None };
        let text = &page[range.clone()];
        let content = range.start + text.find('\n')? + 1..range.start + text.rfind("```")?;
        Some((info.to_string(), content))
    };
    Parser::new(page).into_offset_iter().filter_map(block).collect()
}

/// Runs the commands of a block, and gives each with its output. One may fail only if `echo $?` follows it.
fn transcript(project: &Scratch, block: &str) -> String {
    let path = env::var_os("PATH").unwrap();
    let folders = iter::once(Path::new(BINARY).parent().unwrap().into());
    let path = env::join_paths(folders.chain(env::split_paths(&path))).unwrap();
    let (mut text, mut status) = (String::new(), 0);
    for line in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
        assert!(status == 0 || line == "echo $?", "exit {status}:\n{text}");
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("exec 2>&1; (exit {status}); {line}"));
        shell.envs(oas_extract().get_envs().filter_map(|(name, value)| Some((name, value?))));
        let run = Run::of(shell.env("PATH", &path).current_dir(project.path("")));
        status = run.code.unwrap();
        text += &format!("$ {line}\n{}", run.stdout);
    }
    assert_eq!(status, 0, "{text}");
    text
}

fn follow(guide: &str, project: &Scratch) {
    let file = repository("docs/guides").join(guide);
    let page = fs::read_to_string(&file).unwrap();
    let (mut true_page, mut done) = (String::new(), 0);
    for (info, content) in code_blocks(&page) {
        if let Some((_, title)) = info.split_once(" title=") {
            project.write(title.trim_matches('"'), &page[content]);
        } else if info == "console" {
            true_page += &page[done..content.start];
            done = content.end;
            true_page += &transcript(project, &page[content]);
        }
    }
    assert!(done > 0, "{guide} has no commands");
    true_page += &page[done..];
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(file, true_page).unwrap();
    } else {
        assert!(page == true_page, "{guide} is stale. UPDATE_EXPECT=1 makes it:\n{true_page}");
    }
}

fn copy_of(fixture: &str) -> Scratch {
    let project = Scratch::new();
    project.copy(&repository(fixture), ".", |name| !["node_modules", "openapi"].contains(&name));
    project
}

fn small_shop() -> Scratch {
    let shop = copy_of("fixtures/small-shop");
    std::os::unix::fs::symlink(medusa_modules(), shop.path("backend/node_modules")).unwrap();
    commit_all(&shop);
    shop
}

#[test]
fn the_guide_to_a_medusa_store_is_true() {
    follow("medusa.md", &small_shop());
}

#[test]
fn the_guide_to_pull_requests_is_true() {
    follow("pull-requests.md", &small_shop());
}

#[test]
fn the_guide_to_other_backends_is_true() {
    follow("other-backends.md", &copy_of("fixtures/small-app"));
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
                anchors.push(kept.collect::<String>().to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let docs = files_in(&repository("docs"), |name| !name.ends_with(".png"));
    let others = [
        "README.md",
        "CHANGELOG.md",
        "CONTRIBUTING.md",
        "ARCHITECTURE.md",
        "tests/cases/README.md",
    ];
    let pages = docs.iter().map(|(name, _)| format!("docs/{name}")).chain(others.map(String::from));
    let mut broken = Vec::new();
    for name in pages {
        let file = repository(&name);
        for event in Parser::new(&fs::read_to_string(&file).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (path, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            let resolves = target.exists() && (anchor.is_empty() || has_anchor());
            if !resolves && !path.contains("://") {
                broken.push(format!("{name}: {dest_url}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
