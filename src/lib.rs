//! Reads a TypeScript backend and describes everything that it serves.
//!
//! Modules are listed in the order of `ARCHITECTURE.md`: each imports only from those above it.

pub mod diagnostic;
pub mod digest;

pub mod api;

pub mod secrets;

pub mod yaml;

pub mod markdown;

pub mod typescript;

pub mod libraries;

pub mod project;

pub mod http;

mod stand_ins;

pub mod backends;

pub mod extract;

pub mod document;

mod network;
pub mod openapi;

pub mod diff;
pub mod docs;
pub mod search;

pub mod catalog;

pub mod mcp;

pub mod cli;
