//! A Mongoose document: its fields, virtuals and methods, and its JSON form.

use super::paths::{self, Kind};
use super::projection::Projection;
use super::schema::Schema;
use crate::libraries::row::{
    Holder, any_row, assign, call_on, copied, literal, props_of, prototype, row,
};
use crate::libraries::selection::entries;
use crate::typescript::{Access, Call, Evaluator, Loc, Object, Prop, Props, Value};

const HOLDER: Holder = Holder("_doc");
/// Mongoose's own mark of a document that `new` has made. It lists the required paths that were missing.
pub const UNSAVED: &str = "$isNew";

pub fn new<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, data: Value<'a>) -> Value<'a> {
    let members = schema.prototype.get_or_init(|| {
        prototype(ev, move |ev, this, name, at| Document { schema, this }.member(ev, name, at))
    });
    HOLDER.instance(ev, *members, data)
}

/// The paths that a hook may clear once they have been checked, as a password's confirmation is.
pub fn unset_on_save<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> &'a [&'a str] {
    if let Some(known) = schema.unset_on_save.get() {
        return known;
    }
    let saved = ev.shared(|| {
        ev.on_data(|| {
            let this = any_row(ev);
            for hook in schema.hooks(ev, "pre", "save") {
                ev.survive(|| call_on(ev, hook, this, &[Value::UNKNOWN], schema.at));
            }
            ev.force(this)
        })
    });
    let is_cleared =
        |it: &&Prop<'a>| ev.cases(it.value).iter().any(|it| matches!(it, Value::Undefined));
    let names: Vec<_> = props_of(ev, saved).iter().filter(is_cleared).map(|it| it.name).collect();
    schema.unset_on_save.get_or_init(|| ev.alloc_slice(&names))
}

#[derive(Clone, Copy)]
struct Document<'a> {
    schema: &'a Schema<'a>,
    this: Value<'a>,
}

impl<'a> Document<'a> {
    fn member(self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let (Document { schema, this }, data) = (self, HOLDER.data(ev, self.this));
        if let Some(path) = schema.paths(ev).iter().find(|it| it.name == name) {
            let is_plain =
                ev.field(path.options, "get").is_none() && !matches!(path.kind, Kind::Map(_));
            return is_plain.then(|| ev.member(data, name, at));
        }
        if let Some(it) = schema.virtuals.iter().rfind(|it| it.name == name) {
            let computed = it.getter.get().map(|getter| call_on(ev, getter, this, &[], at));
            return computed.or_else(|| Some(ev.member(data, name, at)));
        }
        ev.field(schema.methods, name).or_else(|| self.built_in(ev, name, at))
    }

    fn built_in(self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            "id" => ev.map_cases(ev.member(self.this, "_id", at), &|id| match id {
                Value::String | Value::Number => Value::String,
                _ => Value::UNKNOWN,
            }),
            "isNew" => Value::Boolean,
            "isModified" | "isSelected" | "equals" => ev.function(|_, _| Value::Boolean),
            "toJSON" | "toObject" => ev.function(move |ev, call| self.plain(ev, name, call)),
            "save" | "deleteOne" | "remove" | "updateOne" => ev.function(move |ev, call| {
                let models = self.schema.registry.models.iter();
                let entity = models
                    .filter(|it| std::ptr::eq(it.schema, self.schema))
                    .map(|it| it.name)
                    .next();
                if name == "save" {
                    // What it stores was assigned before, so it is judged as any other `save`.
                    ev.note_unread(name, call);
                    if call.args.is_empty() && self.lacks_required(ev) {
                        ev.throw(Value::Error, call.at);
                        return Value::Never;
                    }
                }
                let verb = if name == "updateOne" { "update" } else { "delete" };
                ev.note_access(Access { verb: (name != "save").then_some(verb), entity }, call);
                ev.promise(if name == "save" { self.saved(ev, call.at) } else { Value::UNKNOWN })
            }),
            "populate" => ev.function(move |ev, call| self.populate(ev, call)),
            "set" => ev.function(move |ev, call| {
                let given = ev.text(call.arg(0)).map(|key| literal(ev, &[(key, call.arg(1))]));
                assign(ev, self.this, given.unwrap_or(call.arg(0)), call.at);
                self.this
            }),
            _ => return None,
        })
    }

    fn lacks_required(self, ev: &Evaluator<'a>) -> bool {
        let Value::Object(own @ Object { rest: None, .. }) = ev.force(self.this) else {
            return false;
        };
        let missing = ev.field(self.this, UNSAVED).and_then(|it| ev.exact_values(it));
        missing
            .into_iter()
            .flatten()
            .filter_map(|it| ev.text(it))
            .any(|it| ev.prop(own, it).is_none())
    }

    /// A new document has passed its checks now, so it has what they require.
    fn saved(self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        if props_of(ev, self.this).iter().any(|it| it.name == UNSAVED && !it.optional) {
            let data = HOLDER.data(ev, self.this);
            let sure =
                Projection::of_new().data(ev, self.schema).into_iter().filter(|it| !it.optional);
            let is_reference = |name| {
                self.schema.paths(ev).iter().any(|it| it.name == name && it.is_reference(ev))
            };
            let kept = sure.map(|it| match ev.field(data, it.name) {
                Some(value) if is_reference(it.name) => Prop { value, ..it },
                _ => it,
            });
            assign(ev, data, row(ev, kept), at);
        }
        self.this
    }

    fn populate(self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let mut projection = Projection::default();
        projection.populate(ev, call.arg(0), literal(ev, &[("select", call.arg(1))]));
        let data = HOLDER.data(ev, self.this);
        let mut filled = projection.data(ev, self.schema);
        filled.retain(|it| projection.touches(it.name));
        for it in &mut filled {
            it.optional |= props_of(ev, data).iter().all(|old| old.name != it.name || old.optional);
        }
        assign(ev, data, row(ev, filled), call.at);
        ev.note_access(Access { verb: None, entity: None }, call);
        ev.promise(self.this)
    }

    /// What a path holds once this is assigned to it. Mongoose casts it to the path's type.
    fn cast(self, ev: &Evaluator<'a>, assigned: &Prop<'a>) -> Option<Value<'a>> {
        let path = self.schema.paths(ev).iter().find(|it| it.name == assigned.name)?;
        let whole = || ev.field(HOLDER.data(ev, self.this), path.name).unwrap_or(Value::UNKNOWN);
        let is_reference = path.is_reference(ev);
        Some(ev.map_cases(assigned.value, &|case| match (ev.plain(case), path.kind) {
            (Value::Undefined | Value::Null, _) => case,
            (Value::Object(it), _) if is_reference && ev.has_prototype(it) => case,
            (Value::Unknown(_) | Value::Any | Value::List(_), _)
                if is_reference && !case.is_tracked() =>
            {
                Value::UNKNOWN
            }
            (plain, kind) => {
                let value = if let Kind::Plain(value) = kind { value } else { whole() };
                match plain.is_open() && !path.is_required {
                    true => ev.union([value, Value::Null, Value::Undefined]),
                    false => value,
                }
            }
        }))
    }

    /// `toJSON()` or `toObject()`, each by the schema's option of its name.
    fn plain(self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Value<'a> {
        let (Document { schema, this }, at) = (self, call.at);
        let options = literal(ev, &[]);
        for given in [schema.option(ev, method), call.arg(0)] {
            assign(ev, options, given, at);
        }
        if entries(ev, options).is_none() || ev.field(options, "depopulate").is_some() {
            return any_row(ev);
        }
        let is_on = |name| ev.field(options, name).map_or(Some(false), |it| ev.truth(it));
        let mut props = HOLDER.fields(ev, this, |it| self.cast(ev, it));
        let has_virtuals =
            is_on(if ev.field(options, "virtuals").is_some() { "virtuals" } else { "getters" });
        self.add_virtuals(ev, &mut props, has_virtuals, at);
        for path in schema.paths(ev).iter().filter(|_| is_on("getters") != Some(false)) {
            if let (Some(_), Some(field)) = (ev.field(path.options, "get"), props.get(path.name)) {
                field.value = Value::UNKNOWN;
            }
        }
        if ev.field(options, "versionKey").is_some_and(|it| ev.truth(it) == Some(false)) {
            props.remove("__v");
        }
        let data = copied(ev, props.finish(ev), &|it| ev.invoke(it, method, &Call::new(&[], at)));
        match ev.field(options, "transform").map(|it| ev.force(it)) {
            None | Some(Value::Bool(_)) => data,
            // One that is passed in runs on each subdocument too.
            Some(transform @ Value::Function(_))
                if ev.field(call.arg(0), "transform").is_none() =>
            {
                let result = ev.apply(transform, &[this, data, options], at);
                ev.map_cases(result, &|it| if let Value::Undefined = it { data } else { it })
            }
            Some(_) => any_row(ev),
        }
    }

    fn add_virtuals(
        self,
        ev: &Evaluator<'a>,
        props: &mut Props<'a>,
        is_on: Option<bool>,
        at: Loc<'a>,
    ) {
        let has_id = props.get("_id").is_some()
            && paths::is_on(ev, self.schema.option(ev, "id")) == Some(true);
        let own = self.schema.virtuals.iter().map(|it| it.name).filter(|it| !it.contains('.'));
        for name in own.chain((has_id && props.get("id").is_none()).then_some("id")) {
            match is_on {
                Some(false) => props.remove(name),
                _ => {
                    let value = self.member(ev, name, at).unwrap_or(Value::UNKNOWN);
                    props.set(Prop { optional: is_on.is_none(), ..Prop::new(name, value) })
                }
            }
        }
    }
}
