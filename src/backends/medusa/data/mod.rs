//! Medusa's data layer: modules, models, links, and the queries and services that read them.

mod choice;
mod computed;
mod entities;
mod framework_types;
mod injected;
mod joins;
mod link_definitions;
mod links;
mod misuse;
mod models;
mod modules;
mod plural;
mod query;
mod records;
mod selection;
mod services;
mod tables;

pub use choice::RESTRICTED_FIELDS;
pub use entities::Entities;
pub use injected::repository;
pub use links::{ModuleDefinition, core_module, define_module};
pub use models::{entity_type, model_builders};
pub use query::Query;
pub use services::{core_service, service};
