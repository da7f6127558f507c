//! The server on `shop.yaml`, in front of a mock store.

use std::process::Command;

use crate::session::{Session, command};
use crate::support::repository;

pub const SECRET_KEY: &str = "back-office-key";
pub const PUBLISHABLE_KEY: &str = "storefront-key";
pub const CUSTOMER_TOKEN: &str = "shopper-login";

pub fn server() -> Command {
    let mut command = command();
    command.args(["mcp", "--spec"]).arg(repository("tests/agents/shop.yaml"));
    command
}

pub fn connected(url: &str, flags: &[&str]) -> Session {
    Session::start(server().args(flags).envs([
        ("MEDUSA_BACKEND_URL", url),
        ("MEDUSA_SECRET_KEY", SECRET_KEY),
        ("MEDUSA_PUBLISHABLE_KEY", PUBLISHABLE_KEY),
        ("MEDUSA_CUSTOMER_TOKEN", CUSTOMER_TOKEN),
    ]))
}
