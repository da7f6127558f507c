//! Reads a TypeScript backend and describes everything that it serves.
//!
//! Modules are listed in the order of `ARCHITECTURE.md`: each imports only from those above it.

pub mod api;
pub mod backends;
pub mod calls;
pub mod catalog;
pub mod cli;
pub mod diagnostic;
pub mod diff;
pub mod digest;
pub mod docs;
pub mod document;
pub mod extract;
pub mod http;
pub mod libraries;
pub mod markdown;
pub mod mcp;
mod network;
pub mod openapi;
mod pool;
pub mod project;
pub mod search;
pub mod secrets;
mod stand_ins;
pub mod typescript;
pub mod yaml;
