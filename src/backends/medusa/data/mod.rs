//! Medusa's data layer: modules, models, links, and the queries and services that read them.

mod entities;
mod joins;
mod link_definitions;
mod links;
mod models;
mod modules;
mod plural;
mod query;
mod record_types;
mod selection;
mod services;

pub use entities::Entities;
pub use links::{core_module, define_module};
pub use models::{entity_type, model_builders};
pub use query::{Query, query_members};
pub use record_types::RecordTypes;
pub use services::service;
