//! `drizzle-zod`, which makes a zod schema of a table.

use super::columns::{Column, RAW_NUMERIC, SQLITE_INTEGER};
use super::tables::Table;
use crate::libraries::selection::entries;
use crate::typescript::{Call, Evaluator, Loc, Prop, Space, Value};

/// `is_early` is for versions up to 0.5.
pub fn export<'a>(ev: &Evaluator<'a>, name: &'a str, is_early: bool) -> Option<Value<'a>> {
    let purpose = name.strip_prefix("create")?.strip_suffix("Schema")?;
    Some(ev.function(move |ev, call| schema(ev, purpose, is_early, call).unwrap_or(Value::UNKNOWN)))
}

struct Zod<'e, 'a> {
    ev: &'e Evaluator<'a>,
    z: Value<'a>,
    at: Loc<'a>,
}

fn schema<'a>(
    ev: &Evaluator<'a>,
    purpose: &str,
    is_early: bool,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let zod = Zod { ev, z: ev.provided("zod", "z", Space::Value, call.at)?, at: call.at };
    let (table, refinements) = (ev.downcast::<Table>(call.arg(0))?, entries(ev, call.arg(1))?);
    let shape = table.object(ev, |key, column| {
        let mut schema =
            match refinements.iter().find(|it| it.name == key).map(|it| ev.force(it.value)) {
                Some(refine @ Value::Function(_)) if is_early => {
                    let all = table.object(ev, |key, it| Some(Prop::new(key, zod.column(it))));
                    ev.apply(refine, &[all], call.at)
                }
                Some(refine @ Value::Function(_)) => {
                    ev.apply(refine, &[zod.column(column)], call.at)
                }
                Some(replacement) if is_early => replacement,
                Some(replacement) => return Some(Prop::new(key, replacement)),
                None => zod.column(column),
            };
        if column.is_nullable {
            schema = zod.call(schema, "nullable", &[]);
        }
        if purpose == "Update"
            || (purpose == "Insert" && (column.is_nullable || column.has_default))
        {
            schema = zod.call(schema, "optional", &[]);
        }
        (purpose == "Select" || !column.is_generated).then_some(Prop::new(key, schema))
    });
    Some(zod.call(zod.z, "object", &[shape]))
}

impl<'a> Zod<'_, 'a> {
    fn call(&self, receiver: Value<'a>, method: &'a str, args: &[Value<'a>]) -> Value<'a> {
        self.ev.invoke(receiver, method, &Call::new(self.ev.alloc_slice(args), self.at))
    }

    fn column(&self, column: &Column<'a>) -> Value<'a> {
        (0..column.dimensions)
            .fold(self.item(column), |item, _| self.call(self.z, "array", &[item]))
    }

    fn item(&self, column: &Column<'a>) -> Value<'a> {
        let (ev, plain) = (self.ev, |name| self.call(self.z, name, &[]));
        let members: Option<Vec<_>> =
            ev.cases(column.stored).iter().map(|it| it.constant()).collect();
        match (column.stored, column.kind, column.length) {
            _ if let Some(members) = members => self.call(self.z, "enum", &[ev.list_of(members)]),
            (Value::String, "uuid", _) => self.call(plain("string"), "uuid", &[]),
            (Value::String, "char", Some(length)) => {
                self.call(plain("string"), "length", &[Value::Num(length)])
            }
            (Value::String, "varchar" | "text", Some(length)) => {
                self.call(plain("string"), "max", &[Value::Num(length)])
            }
            (Value::String, ..) | (_, RAW_NUMERIC, _) => plain("string"),
            (Value::Number, kind, _)
                if matches!(kind, "integer" | SQLITE_INTEGER)
                    || kind.ends_with("int")
                    || kind.ends_with("serial") =>
            {
                self.call(plain("number"), "int", &[])
            }
            (Value::Number, ..) => plain("number"),
            (Value::Boolean, ..) => plain("boolean"),
            (Value::Date, ..) => plain("date"),
            _ => plain("any"),
        }
    }
}
