//! Search, the MCP server and the catalog, through the real binary and against loopback servers.

#[path = "../support/mod.rs"]
mod support;

mod mock;
mod session;
mod shop;

mod calls;
mod catalog_loading;
mod catalog_queries;
mod catalog_reference;
mod catalog_route;
mod describe;
mod http;
mod other_backends;
mod own_routes;
mod ranking;
mod reach;
mod records;
mod safety;
mod secrets;
