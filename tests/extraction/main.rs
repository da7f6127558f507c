//! What the extractor makes of source code, judged by zod and by Medusa's own router.

#[path = "../support/mod.rs"]
mod support;

mod boundary;
mod cached_core;
mod classes;
mod fuzz;
mod handlers;
mod independence;
mod judge;
mod limits;
mod loaders;
mod random_classes;
mod random_handlers;
mod random_validators;
mod random_zod;
mod routing;
mod same_bytes;
mod types;
mod validators;
mod values;
mod verdicts;
mod watchdog;
mod zod;
