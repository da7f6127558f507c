//! Tells secrets from harmless text, by name and by look. The document's redaction and the masking
//! of a store's replies share these rules.

mod look;
mod name;
mod text;

pub use look::{could_be_password, is_placeholder, is_strong_password, looks_generated};
pub use name::Secrecy;
pub use text::{MASK, mask};
