//! Arguments, configuration, printing and the exit status.

mod base;
mod build;
mod calls;
mod catalog;
mod check;
mod config;
mod diff;
mod docs;
mod earlier;
mod explain;
mod extract;
mod github;
mod mcp;
mod output;
mod printed;
mod report;
mod search;
mod spliced;
mod summary;
mod watch;
mod watched;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

pub use config::ProjectArgs;

/// Writes an OpenAPI document of a Medusa, Express, Fastify, Hono, NestJS or Next.js backend, read from its source.
#[derive(Parser)]
#[command(name = "oas-extract", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    extract: extract::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Show an operation, and the place in the code that each part came from
    Explain(explain::Args),
    /// Check the HTTP calls in the repository against the backend's routes
    Calls(calls::Args),
    /// Compare two documents, or a Git revision with the working tree, by what callers notice
    Diff(diff::Args),
    /// Write a reference page that works offline as one file
    Docs(docs::Args),
    /// Find the operations that match a query
    Search(search::Args),
    /// Serve the API to agents over MCP
    Mcp(mcp::Args),
    /// Serve any JSON records to agents over MCP
    Catalog(catalog::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command that did its job ends. An `Err` is a job that could not be done, and exits 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success,
    /// A finding that was asked for, such as a stale file under `--check`.
    Finding,
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Finding) => ExitCode::from(1),
        Err(error) => {
            report::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<Outcome> {
    let Some(command) = cli.command else { return extract::run(&cli.extract) };
    match command {
        Command::Explain(args) => explain::run(&args),
        Command::Calls(args) => calls::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Docs(args) => docs::run(&args),
        Command::Search(args) => search::run(&args),
        Command::Mcp(args) => mcp::run(&args),
        Command::Catalog(args) => catalog::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "oas-extract", &mut script);
            report::data(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
        }
    }
}
