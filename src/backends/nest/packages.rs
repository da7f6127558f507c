//! What the modules of other packages do to an app. Any that is not listed may add a global guard.

use crate::api::words::is_among;
use crate::typescript::split_package;

/// Beside NestJS's own, these only provide services.
const QUIET: &str = "@golevelup/nestjs-discovery @golevelup/nestjs-rabbitmq @liaoliaots/nestjs-redis \
    @mikro-orm/nestjs @nestjs-labs/nestjs-ioredis @nestjs-modules/ioredis @nestjs-modules/mailer \
    @nestjs-cls/transactional @ntegral/nestjs-sentry @sentry/nestjs @songkeys/nestjs-redis \
    @automapper/nestjs @ogma/nestjs-module nest-commander nest-knexjs nest-winston \
    nestjs-cloudinary nestjs-cls nestjs-command nestjs-form-data nestjs-slonik \
    nestjs-i18n nestjs-knex nestjs-kysely nestjs-minio nestjs-otel nestjs-pino nestjs-prisma \
    nestjs-redis nestjs-s3 nestjs-telegraf nestjs-typegoose";
/// These serve paths of their own, and leave the others alone.
const SERVING: &str = "@adminjs/nestjs @bull-board/nestjs @nestjs/graphql \
    @willsoto/nestjs-prometheus nestjs-temporal-core";

#[derive(PartialEq)]
pub enum Effect {
    None,
    AddsRoutes,
    Unknown,
}

pub fn effect_of(specifier: &str) -> Effect {
    match split_package(specifier).0 {
        package if is_among(SERVING, package) => Effect::AddsRoutes,
        package if package.starts_with("@nestjs/") || is_among(QUIET, package) => Effect::None,
        _ => Effect::Unknown,
    }
}
