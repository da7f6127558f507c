//! Each framework's routes, and what its own exports do.

pub mod express;
pub mod fastify;
pub mod hono;
pub mod medusa;
pub mod nest;
pub mod next;
mod paths;
mod routers;
mod server;
mod serving;
mod start;
