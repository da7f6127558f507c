//! A model, and what its queries give.

use better_any::tid;

use super::document::UNSAVED;
use super::projection::Projection;
use super::schema::Schema;
use crate::api::words::is_among;
use crate::libraries::query::{Builder, Query, Role, Step};
use crate::libraries::row::{any_row, assign, call_on, literal, props_of, row, rows};
use crate::libraries::selection::{entries, option};
use crate::typescript::{Access, Call, Evaluator, Loc, Native, Prop, Reach, Value};

const FILTERS: &str = "all allowDiskUse and batchSize collation comment elemMatch equals gt gte hint in \
    limit lt lte maxTimeMS ne near nin nor or read readConcern regex session size skip slice sort";
const OPTIONS: &str = "select populate lean orFail setOptions";
const OPERATIONS: &str = "find findOne findById findOneAndUpdate findByIdAndUpdate findOneAndReplace \
    findOneAndDelete findByIdAndDelete findOneAndRemove findByIdAndRemove count countDocuments \
    estimatedDocumentCount distinct exists updateOne updateMany replaceOne deleteOne deleteMany aggregate";

pub struct Model<'a> {
    pub name: &'a str,
    pub schema: &'a Schema<'a>,
}
tid!(Model<'a>);

/// The operation whose hooks a method runs.
fn hooked_as<'a>(ev: &Evaluator<'a>, method: &str) -> &'a str {
    ev.alloc_str(&method.replace("ById", "One"))
}

fn may_hold_document<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> bool {
    ev.cases(value).into_iter().any(|case| match ev.force(case) {
        Value::List(_) => ev.deeper(|| may_hold_document(ev, ev.element(case))).unwrap_or(true),
        other => other.is_open() || matches!(other, Value::Object(_)),
    })
}

impl<'a> Model<'a> {
    fn create(&'a self, ev: &Evaluator<'a>, name: &str, call: &Call<'a>) -> Value<'a> {
        if name != "insertMany"
            && let [given] = call.args
            && !super::given::check(ev, self.schema, *given, call.at).is_empty()
        {
            ev.throw(Value::Error, call.at);
            return Value::Never;
        }
        ev.note_access(Access { verb: Some("create"), entity: Some(self.name) }, call);
        let one = || self.call(ev, call);
        ev.promise(ev.map_cases(call.arg(0), &|given| match ev.force(given) {
            _ if name == "insertMany" && call.args.len() > 1 => Value::UNKNOWN,
            _ if name == "insertMany" => rows(ev, one()),
            Value::List(_) => rows(ev, one()),
            _ if call.args.len() > 1 => Value::UNKNOWN,
            _ => one(),
        }))
    }

    fn query(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let query = Query::start(ev, self, name, call);
        let next = ev.function(|_, _| Value::Undefined);
        let hooks = self.schema.hooks(ev, "pre", hooked_as(ev, name));
        // Only what they do to a search shows in its result.
        for hook in hooks.into_iter().filter(|_| name.starts_with("find")) {
            call_on(ev, hook, query, &[next], call.at);
        }
        query
    }

    fn found(
        &'a self,
        ev: &Evaluator<'a>,
        main: &Step<'a>,
        steps: &[Step<'a>],
    ) -> Option<Value<'a>> {
        let (mut projection, mut may_be_null) = (Projection::default(), true);
        let mut options = vec![main.call.arg(
            if main.name.ends_with("Delete") || main.name.ends_with("Remove") { 1 } else { 2 },
        )];
        if !main.name.contains("And") {
            projection.select(ev, main.call.arg(1));
        }
        for Step { name, call } in steps {
            match *name {
                "select" => projection.select(ev, call.arg(0)),
                "populate" => {
                    let options = literal(ev, &[("select", call.arg(1)), ("model", call.arg(2))]);
                    projection.populate(ev, call.arg(0), options)
                }
                "lean" => projection.is_lean = call.args.is_empty() || ev.truth(call.arg(0))?,
                "orFail" => may_be_null = false,
                "setOptions" => options.push(call.arg(0)),
                _ => {}
            }
        }
        for given in options {
            let given = entries(ev, given)?;
            let is_set = |name| ev.truth(option(ev, given, name));
            (!is_set("rawResult")? && !is_set("includeResultMetadata")?).then_some(())?;
            ["projection", "fields", "select"]
                .iter()
                .for_each(|it| projection.select(ev, option(ev, given, it)));
            projection.populate(ev, option(ev, given, "populate"), Value::Undefined);
            projection.is_lean |= is_set("lean")?;
        }
        let is_changed = [hooked_as(ev, main.name), "init"]
            .iter()
            .any(|it| !self.schema.hooks(ev, "post", it).is_empty());
        let one = if is_changed { any_row(ev) } else { projection.document(ev, self.schema) };
        Some(match main.name {
            "find" => rows(ev, one),
            _ if may_be_null => ev.or_null(one),
            _ => one,
        })
    }
}

fn operation<'s, 'a>(steps: &'s [Step<'a>]) -> Option<&'s Step<'a>> {
    steps.iter().rfind(|it| is_among(OPERATIONS, it.name))
}

impl<'a> Builder<'a> for Model<'a> {
    fn role(&'a self, name: &str) -> Option<Role> {
        match name {
            "where" => Some(Role::Shapes),
            _ if is_among(OPERATIONS, name) => Some(Role::Shapes),
            _ => Role::among(name, [FILTERS, OPTIONS, "exec"]),
        }
    }

    fn own_method(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        ev.field(self.schema.query_helpers, name)
    }

    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>> {
        // A hook's `this.find(…)` only adds a filter, and so does `exists` after `where`.
        let main = operation(steps).filter(|it| !matches!(it.name, "find" | "exists"));
        let main = main.or(steps.iter().find(|it| is_among(OPERATIONS, it.name)))?;
        let counts = |names: &[&'a str]| {
            let counts = names.iter().map(|it| Prop::new(it, Value::Number));
            row(ev, counts.chain([Prop::new("acknowledged", Value::Boolean)]))
        };
        Some(match main.name {
            "count" if steps[0].name == "aggregate" => return None,
            "count" | "countDocuments" | "estimatedDocumentCount" => Value::Number,
            "distinct" => rows(ev, Value::UNKNOWN),
            "aggregate" => rows(ev, Value::PRESENT),
            "exists" => ev.or_null(row(ev, [Prop::new("_id", Value::PRESENT)])),
            "deleteOne" | "deleteMany" => counts(&["deletedCount"]),
            // An update with nothing in it is not sent, and has no counts.
            "updateOne" | "updateMany" | "replaceOne" => {
                ev.union([counts(&["matchedCount", "modifiedCount", "upsertedCount"]), counts(&[])])
            }
            _ => self.found(ev, main, steps)?,
        })
    }

    fn access(&'a self, _: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a> {
        let verbs = [
            ("update", "update"),
            ("replace", "update"),
            ("delete", "delete"),
            ("remove", "delete"),
        ];
        let has = |word| steps.iter().any(|it| it.name.to_ascii_lowercase().contains(word));
        Access {
            verb: verbs.into_iter().find(|it| has(it.0)).map(|it| it.1),
            entity: Some(self.name),
        }
    }
}

impl<'a> Native<'a> for Model<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if ev.is_starting() {
            return Value::UNKNOWN;
        }
        let check = || super::given::check(ev, self.schema, call.arg(0), call.at);
        let missing = call.is_new.then(check).filter(|it| !it.is_empty());
        ev.escape(Value::UNKNOWN, call.args, Reach::empty(), call.at);
        let mut projection = Projection::of_new();
        // A reference that is given a document keeps it.
        let is_reference =
            |name| self.schema.paths(ev).iter().any(|it| it.name == name && it.is_reference(ev));
        for given in props_of(ev, call.arg(0)).iter().filter(|it| is_reference(it.name)) {
            if may_hold_document(ev, given.value) {
                projection.populate(
                    ev,
                    Value::Str(given.name),
                    literal(ev, &[("transform", Value::PRESENT)]),
                );
            }
        }
        projection.is_unsaved = call.is_new;
        let made = projection.document(ev, self.schema);
        if call.is_new && !self.schema.is_unsure.get() {
            assign(
                ev,
                made,
                literal(ev, &[(UNSAVED, missing.map_or(Value::Boolean, |it| ev.list_of(it)))]),
                call.at,
            );
        }
        made
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            _ if let Some(own) = ev.field(self.schema.statics, name) => own,
            "modelName" => Value::Str(self.name),
            "schema" => Value::Native(self.schema),
            "create" | "insertOne" | "insertMany" => {
                ev.function(move |ev, call| self.create(ev, name, call))
            }
            _ if is_among(OPERATIONS, name) => ev.function(move |ev, call| {
                match call.args.iter().any(|it| matches!(it, Value::Function(_))) {
                    // Older versions take a callback.
                    true => {
                        ev.note_unread(name, call);
                        ev.call_unknown(Value::UNKNOWN, call)
                    }
                    false => self.query(ev, name, call),
                }
            }),
            _ => ev.unread_package("mongoose", "", at),
        })
    }
}
