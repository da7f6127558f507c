//! What the exports of single packages do. No library knows of routes.

pub mod drizzle;
pub mod form_parsers;
pub mod guard;
pub mod harmless;
pub mod knex;
pub mod kysely;
pub mod mongoose;
pub mod multer;
pub mod observers;
pub mod prisma;
mod query;
pub mod row;
pub mod rxjs;
mod selection;
pub mod sequelize;
pub mod sql;
pub mod status_codes;
pub mod supabase;
pub mod typeorm;
pub mod zod;
