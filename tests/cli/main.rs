//! The command line, the document, the base, the diff, the docs page and the Action.

#[path = "../support/mod.rs"]
mod support;

mod action;
mod base;
mod calls;
mod check;
mod config;
mod consumers;
mod dependencies;
mod diff;
mod docs;
mod earlier;
mod emit;
mod entities;
mod explain;
mod fixtures;
mod formats;
mod inputs;
mod kept_text;
mod lost_imports;
mod mangled;
mod manual;
mod network;
mod output;
mod packages;
mod prisma;
mod project;
mod prose;
mod random;
mod routes;
mod server;
mod stand_ins;
mod watch;
