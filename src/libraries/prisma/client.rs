//! `prisma` and `prisma.user`: their methods, transactions and extensions.

use better_any::tid;

use super::rows::Rows;
use super::schema::{Model, Schema};
use crate::libraries::selection::{entries, option};
use crate::typescript::{
    Access, Call, Data, Evaluator, Fate, Loc, Native, Observation, Prop, Props, Value,
};

#[derive(Clone, Copy)]
pub struct Client<'a>(Rows<'a>);
tid!(Client<'a>);

impl<'a> Client<'a> {
    pub fn new(ev: &Evaluator<'a>, schema: &'a Schema<'a>, options: Value<'a>) -> Self {
        // Options that are not known mostly hold an address or a logger.
        let omit = ev.union(ev.cases(options).into_iter().map(|case| match ev.force(case) {
            Value::Object(it) => option(ev, it.props, "omit"),
            _ => Value::Undefined,
        }));
        Client(Rows { schema, omit, extensions: &[], is_type: false })
    }

    fn extended(&'a self, ev: &Evaluator<'a>, extension: Value<'a>, at: Loc<'a>) -> Value<'a> {
        if let Value::Function(_) = ev.force(extension) {
            return ev.apply(extension, &[Value::Native(self)], at);
        }
        let extensions = ev.alloc_slice(&[self.0.extensions, &[extension]].concat());
        ev.native(Client(Rows { extensions, ..self.0 }))
    }

    /// What the latest extension has under these keys.
    fn added(&self, ev: &Evaluator<'a>, path: &[&str]) -> Option<Value<'a>> {
        let within = |it: &Value<'a>| path.iter().try_fold(*it, |it, key| ev.field(it, key));
        self.0.extensions.iter().rev().find_map(within)
    }

    fn transaction(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.map_cases(call.arg(0), &|work| match ev.force(work) {
            Value::Function(_) => ev.awaited(ev.apply(work, &[Value::Native(self)], call.at)),
            Value::List(_) => ev.awaited(ev.apply(Value::Global("Promise.all"), &[work], call.at)),
            _ => Value::UNKNOWN,
        })
    }
}

impl<'a> Native<'a> for Client<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        let Client(Rows { schema, .. }) = self;
        let delegate = |model| ev.native(Delegate { client: self, model, key: name });
        self.added(ev, &["client", name]).or_else(|| schema.model_at(name).map(delegate))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(match name {
            _ if self.added(ev, &["client", name]).is_some() => return None,
            "$extends" => self.extended(ev, call.arg(0), call.at),
            "$primary" | "$replica" => Value::Native(self),
            "$on" | "$use" => {
                self.0.schema.has_middleware.update(|has| has || name == "$use");
                Value::Undefined
            }
            "$connect" | "$disconnect" => ev.promise(Value::Undefined),
            "$transaction" => ev.promise(self.transaction(ev, call)),
            "$executeRaw" | "$executeRawUnsafe" | "$queryRaw" | "$queryRawUnsafe"
                if call.fate == Fate::Dropped =>
            {
                Value::UNKNOWN
            }
            "$executeRaw" | "$executeRawUnsafe" => {
                ev.note_access(Access { verb: Some("execute"), entity: None }, call);
                ev.promise(Value::Number)
            }
            "$queryRaw" | "$queryRawUnsafe" => {
                let text = if name == "$queryRaw" {
                    ev.member(call.arg(0), "0", call.at)
                } else {
                    call.arg(0)
                };
                let mut statement = *call;
                statement.args = ev.alloc_slice(&[text]);
                ev.note_unread("query", &statement);
                let rows = ev.cell(ev.array_of(Value::UNKNOWN));
                ev.promise(
                    call.type_args.first().map_or(rows, |ty| ev.typed_as(rows, *ty, call.at)),
                )
            }
            _ => return None,
        })
    }
}

/// A query that throws when it runs.
struct Refused<'a>(Loc<'a>);
tid!(Refused<'a>);

impl<'a> Native<'a> for Refused<'a> {
    fn awaited(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        ev.throw(Value::Error, self.0);
        Some(Value::Never)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, _: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        Some(ev.promise(ev.awaited(Value::Native(self))))
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Refused<'a> {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.promise(Value::UNKNOWN)
    }
}

/// `prisma.user`.
struct Delegate<'a> {
    client: &'a Client<'a>,
    model: &'a Model<'a>,
    key: &'a str,
}
tid!(Delegate<'a>);

impl<'a> Delegate<'a> {
    /// Prisma converts nothing, so an input that is stored as it came has its column's type.
    fn observe_stored(&self, ev: &Evaluator<'a>, options: Value<'a>) {
        let columns = self.client.0.schema.columns(ev, self.model);
        for data in ["data", "create", "update"].into_iter().filter_map(|it| ev.field(options, it))
        {
            for column in columns {
                if matches!(column.value, Value::String | Value::Number | Value::Boolean)
                    && let Some(input) = ev.field(data, column.name).filter(|it| it.is_tracked())
                {
                    ev.observe(input, Observation::UsedAs(column.value));
                }
            }
        }
    }

    /// Prisma refuses a new row without a column that it needs, and a search for one row by nothing.
    fn lacks_argument(&self, ev: &Evaluator<'a>, method: &str, options: Value<'a>) -> bool {
        let given =
            |name| ev.field(options, name).and_then(|it| entries(ev, it)).unwrap_or_default();
        let is_needed = |name| self.model.field(name).is_some_and(|it| it.is_needed());
        let is_relation =
            |name| self.model.field(name).is_some_and(|it| self.client.0.schema.is_relation(it));
        self.client.0.extensions.is_empty()
            && !self.client.0.schema.has_middleware.get()
            && match method {
                // A relation and its key stand for each other.
                "create" if given("data").iter().any(|it| is_relation(it.name)) => false,
                "create" => {
                    given("data").iter().any(|it| ev.is_missing(it.value) && is_needed(it.name))
                }
                "findUnique" | "findUniqueOrThrow" | "update" | "upsert" | "delete" => {
                    matches!(given("where"), [only] if ev.is_missing(only.value))
                }
                _ => false,
            }
    }

    fn added(&self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        [self.key, "$allModels"].iter().find_map(|key| self.client.added(ev, &["model", key, name]))
    }
}

impl<'a> Native<'a> for Delegate<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        self.added(ev, name)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if self.added(ev, name).is_some() {
            return None;
        }
        let (Client(rows), model, options) = (self.client, self.model, call.arg(0));
        // A query runs only once something waits for it.
        if call.fate == Fate::Dropped {
            return Some(Value::UNKNOWN);
        }
        if self.lacks_argument(ev, name, options) {
            return Some(ev.native(Refused(call.at)));
        }
        let row = || rows.row(ev, model, options);
        let list = |row| ev.cell(ev.array_of(row));
        let result = match name {
            "findUnique" | "findFirst" => ev.or_null(row()),
            "findUniqueOrThrow" | "findFirstOrThrow" | "create" | "update" | "upsert"
            | "delete" => row(),
            "findMany" | "createManyAndReturn" | "updateManyAndReturn" => list(row()),
            "createMany" | "updateMany" | "deleteMany" => {
                let mut props = Props::literal();
                props.set(Prop::new("count", Value::Number));
                ev.cell(props.finish(ev))
            }
            "count" => ev.map_cases(options, &|case| match entries(ev, case) {
                Some(known) => rows.counts(ev, option(ev, known, "select")),
                None => Value::PRESENT,
            }),
            "aggregate" => rows.aggregates(ev, model, options),
            "groupBy" => list(rows.aggregates(ev, model, options)),
            _ => return None,
        };
        let verb =
            ["create", "update", "upsert", "delete"].into_iter().find(|it| name.starts_with(it));
        self.observe_stored(ev, options);
        super::errors::may_fail(ev, name, call);
        ev.note_access(Access { verb, entity: Some(model.name) }, call);
        Some(ev.promise(result))
    }
}
