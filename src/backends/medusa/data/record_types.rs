//! Medusa's types of records, such as `ProductDTO`, which promise fields that are not always loaded.

use crate::backends::medusa::installed::{TYPES, is_medusas};
use crate::typescript::{self, Evaluator, Loc, Named, Object, Prop, Value};

pub struct RecordTypes;

impl<'a> typescript::RecordTypes<'a> for RecordTypes {
    fn owns(&self, named: &Named<'a>) -> bool {
        is_medusas(named.at.source)
    }

    fn is_record(&self, ev: &Evaluator<'a>, named: &'a Named<'a>) -> bool {
        self.owns(named)
            && matches!(ev.force(Value::Named(named)), Value::Object(it) if ev.prop(it, "id").is_some())
    }

    fn loaded(&self, ev: &Evaluator<'a>, record: &'a Object<'a>, field: &Prop<'a>) -> Prop<'a> {
        match field.name {
            // The type of a country has an `id` that no country has.
            "id" => {
                Prop { optional: field.optional || ev.prop(record, "iso_2").is_some(), ..*field }
            }
            // Some of these objects are declared as numbers.
            name if name.starts_with("raw_") => {
                Prop { optional: true, value: Value::Any, ..*field }
            }
            _ => Prop { optional: true, value: ev.or_null(field.value), ..*field },
        }
    }

    fn is_published(&self, at: Loc<'a>) -> bool {
        at.source.package == Some(TYPES)
    }
}
