//! The fields that a query gives, by its `select`, `populate` and `lean`.

use super::document;
use super::model::Model;
use super::paths::{Kind, Path};
use super::schema::Schema;
use crate::libraries::row::{any_row, props_of, row, rows};
use crate::libraries::selection::{Selection, entries, is_on};
use crate::typescript::{Evaluator, Prop, Props, Value};

/// A schema may hold itself.
const MAX_DEPTH: usize = 5;

#[derive(Clone, Default)]
pub struct Projection<'a> {
    selection: Selection<'a>,
    /// Each path with its options.
    populated: Vec<(&'a str, Value<'a>)>,
    /// Any reference may be populated.
    may_populate: bool,
    pub is_lean: bool,
    /// It was not read from the database, so it hides nothing.
    is_new: bool,
    /// Nothing has checked it or given it timestamps yet.
    pub is_unsaved: bool,
    depth: usize,
}

impl<'a> Projection<'a> {
    pub fn of_new() -> Self {
        Projection { is_new: true, ..Projection::default() }
    }

    pub fn select(&mut self, ev: &Evaluator<'a>, given: Value<'a>) {
        let selection = &mut self.selection;
        if let Some(text) = ev.text(given) {
            for word in text.split_whitespace() {
                match word.split_at_checked(1) {
                    Some(("-", name)) => selection.without.push(name),
                    Some(("+", name)) => selection.also.push(name),
                    _ => selection.only.push(word),
                }
            }
        } else if let Value::List(_) = ev.force(given) {
            let all = ev.exact_values(given).unwrap_or(vec![Value::UNKNOWN]);
            all.into_iter().for_each(|it| self.select(ev, it));
        } else if let Some(all) = entries(ev, given) {
            for entry in all {
                // An operator such as `$slice` is neither.
                match is_on(ev, ev.read(entry))
                    .filter(|_| ev.force(entry.value).constant().is_some())
                {
                    Some(true) => selection.only.push(entry.name),
                    Some(false) => selection.without.push(entry.name),
                    None => selection.is_unsure = true,
                }
            }
        } else {
            selection.is_unsure = true;
        }
    }

    pub fn populate(&mut self, ev: &Evaluator<'a>, given: Value<'a>, options: Value<'a>) {
        match (ev.force(given), ev.text(given), ev.text_field(given, "path")) {
            (Value::Undefined | Value::Null, ..) => {}
            (Value::List(_), ..) => {
                let all = ev.exact_values(given).unwrap_or(vec![Value::UNKNOWN]);
                all.into_iter().for_each(|it| self.populate(ev, it, options));
            }
            (_, Some(paths), _) => {
                self.populated.extend(paths.split_whitespace().map(|it| (it, options)))
            }
            (.., Some(paths)) => self.populate(ev, Value::Str(paths), given),
            _ => self.may_populate = true,
        }
    }

    pub fn touches(&self, name: &str) -> bool {
        self.may_populate || self.populated.iter().any(|(it, _)| it.split('.').next() == Some(name))
    }

    /// What it asks of the fields below one.
    fn within(&self, name: &str) -> Self {
        let below = |(path, options): &(&'a str, Value<'a>)| match path.strip_prefix(name)? {
            "" => Some(("", *options)),
            rest => Some((rest.strip_prefix('.')?, *options)),
        };
        let populated = self.populated.iter().filter_map(below).collect();
        Projection {
            selection: self.selection.within(name),
            populated,
            depth: self.depth + 1,
            ..*self
        }
    }

    pub fn document(&self, ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> Value<'a> {
        if schema.is_unsure.get() || self.depth > MAX_DEPTH {
            return any_row(ev);
        }
        let data = row(ev, self.data(ev, schema));
        if self.is_lean { data } else { document::new(ev, schema, data) }
    }

    pub fn data(&self, ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> Vec<Prop<'a>> {
        let mut fields = self.fields(ev, schema, schema.paths(ev));
        let unset = document::unset_on_save(ev, schema);
        for it in &mut fields {
            it.optional |= unset.contains(&it.name) || (self.is_unsaved && it.name != "_id");
        }
        for it in schema.virtuals.iter().filter(|it| self.touches(it.name)) {
            let target =
                self.within(it.name).target(ev, schema, it.options).unwrap_or(Value::UNKNOWN);
            let value = match () {
                _ if ev.is_set(it.options, "count") => Value::Number,
                _ if ev.is_set(it.options, "justOne") => ev.or_null(target),
                _ => rows(ev, target),
            };
            fields
                .extend(ev.field(it.options, "localField").map(|_| Prop::optional(it.name, value)));
        }
        fields
    }

    fn fields(
        &self,
        ev: &Evaluator<'a>,
        schema: &'a Schema<'a>,
        paths: &[Path<'a>],
    ) -> Vec<Prop<'a>> {
        let field = |path: &Path<'a>| {
            let is_hidden = if self.is_new { Some(false) } else { path.is_hidden };
            let keeps_id =
                path.name == "_id" && self.depth == 0 && !self.selection.without.contains(&"_id");
            let is_chosen = match keeps_id && !self.selection.is_unsure {
                true => Some(true),
                false => self.selection.has(path.name, is_hidden),
            };
            (is_chosen != Some(false)).then_some(())?;
            let value = self.within(path.name).value(ev, schema, path);
            let (is_there, value) = match path.kind {
                // An object with nothing in it is left out.
                Kind::Nested(_) => (props_of(ev, value).iter().any(|it| !it.optional), value),
                Kind::Plain(it) if it.is_open() => (false, value),
                Kind::Map(_) | Kind::Document(_) if !path.is_required => (false, ev.or_null(value)),
                _ if path.is_required => (true, value),
                Kind::Array(_)
                    if ev.field(path.options, "default").is_none_or(|it| !it.is_nullish()) =>
                {
                    (path.has_default && !self.is_lean, value)
                }
                _ if path.name == "__v" => (false, value),
                _ => (path.has_default && !self.is_lean, ev.or_null(value)),
            };
            Some(Prop { optional: !is_there || is_chosen.is_none(), ..Prop::new(path.name, value) })
        };
        paths.iter().filter_map(field).collect()
    }

    /// The document that a reference is replaced with, if it is populated.
    fn target(
        &self,
        ev: &Evaluator<'a>,
        schema: &'a Schema<'a>,
        path: Value<'a>,
    ) -> Option<Value<'a>> {
        let Some((_, options)) = self.populated.iter().rfind(|(it, _)| it.is_empty()) else {
            let is_reference = ["ref", "refPath"].iter().any(|it| ev.field(path, it).is_some());
            return (is_reference && (self.may_populate || !self.populated.is_empty()))
                .then_some(Value::PRESENT);
        };
        let option = |name| ev.field(*options, name);
        let model = option("model").or(ev.field(path, "ref")).and_then(|it| match ev.text(it) {
            Some(name) => schema.registry.named(name),
            None => ev.downcast::<Model>(it),
        });
        let is_plain = ["transform", "options", "justOne"].iter().all(|it| option(it).is_none());
        let Some(model) = model.filter(|_| is_plain) else { return Some(Value::PRESENT) };
        let mut inner = Projection { is_lean: self.is_lean, ..Projection::default() };
        inner.select(ev, option("select").unwrap_or(Value::Undefined));
        inner.populate(ev, option("populate").unwrap_or(Value::Undefined), Value::Undefined);
        // Its model's hooks run for this query too.
        let is_hooked =
            ["pre", "post"].iter().any(|it| !model.schema.hooks(ev, it, "find").is_empty());
        inner.selection.is_unsure |= is_hooked;
        inner.may_populate |= is_hooked;
        Some(ev.nested(|| inner.document(ev, model.schema)))
    }

    fn value(&self, ev: &Evaluator<'a>, schema: &'a Schema<'a>, path: &Path<'a>) -> Value<'a> {
        match path.kind {
            Kind::Plain(value) => {
                self.target(ev, schema, path.options).map_or(value, |it| ev.or_null(it))
            }
            Kind::Nested(paths) => row(ev, self.fields(ev, schema, paths)),
            Kind::Document(inner) => self.document(ev, inner),
            Kind::Array(item) => rows(ev, ev.non_nullish(self.value(ev, schema, item))),
            Kind::Map(_) if !self.populated.is_empty() => any_row(ev),
            Kind::Map(item) => {
                let mut props = Props::default();
                props.add_rest(ev, self.value(ev, schema, item));
                props.finish(ev)
            }
        }
    }
}
