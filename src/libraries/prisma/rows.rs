//! What a query gives for its `select`, `include`, `omit` and aggregates.

use super::schema::{Field, Model, Schema};
use crate::libraries::selection::{self, chosen, is_on, open_row, option};
use crate::typescript::{Evaluator, Object, Prop, Props, Value};

/// What shapes the rows of one client.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub schema: &'a Schema<'a>,
    /// The client's own `omit`, by model.
    pub omit: Value<'a>,
    /// The arguments of `$extends`, in order.
    pub extensions: &'a [Value<'a>],
    /// The options and the rows are types.
    pub is_type: bool,
}

impl<'a> Rows<'a> {
    pub fn of_type(schema: &'a Schema<'a>) -> Self {
        Rows { schema, omit: Value::Undefined, extensions: &[], is_type: true }
    }

    fn entries(&self, ev: &Evaluator<'a>, options: Value<'a>) -> Option<&'a [Prop<'a>]> {
        match ev.force(options) {
            Value::Object(Object { props, rest: None, .. }) if self.is_type => Some(props),
            _ => selection::entries(ev, options),
        }
    }

    fn changeable(&self, ev: &Evaluator<'a>, value: Value<'a>) -> Value<'a> {
        if self.is_type { value } else { ev.cell(value) }
    }

    pub fn row(&self, ev: &Evaluator<'a>, model: &'a Model<'a>, options: Value<'a>) -> Value<'a> {
        ev.map_cases(options, &|case| {
            let Some(options) = self.entries(ev, case) else { return self.open(ev, model) };
            let [select, include, omit] =
                ["select", "include", "omit"].map(|it| option(ev, options, it));
            ev.map_cases(select, &|select| match select.is_nullish() {
                true => ev.map_cases(include, &|include| self.whole(ev, model, include, omit)),
                false => self.with(ev, model, Props::literal(), select),
            })
        })
    }

    fn open(&self, ev: &Evaluator<'a>, model: &'a Model<'a>) -> Value<'a> {
        self.changeable(ev, open_row(self.fields(ev, model)).finish(ev))
    }

    fn may_have_unseen_fields(&self, ev: &Evaluator<'a>) -> bool {
        self.extensions.iter().any(|it| self.entries(ev, *it).is_none())
    }

    /// What an object such as `{ user: … }` holds for a model.
    fn for_model(&self, ev: &Evaluator<'a>, model: &Model<'a>, by_model: Value<'a>) -> Value<'a> {
        ev.map_cases(by_model, &|case| {
            let Some(entries) = self.entries(ev, case) else { return Value::UNKNOWN };
            let is_own =
                |it: &&Prop| self.schema.model_at(it.name).is_some_and(|it| it.name == model.name);
            entries.iter().find(is_own).map_or(Value::Undefined, |it| ev.read(it))
        })
    }

    /// The fields that extensions compute, each with its definition.
    fn computed(&self, ev: &Evaluator<'a>, model: &Model<'a>) -> Vec<Prop<'a>> {
        let results = self.extensions.iter().filter_map(|it| ev.field(*it, "result"));
        let groups = results
            .flat_map(|it| [ev.field(it, "$allModels"), Some(self.for_model(ev, model, it))]);
        groups.flatten().filter_map(|it| self.entries(ev, it)).flatten().copied().collect()
    }

    /// The columns, and what is computed from them.
    fn fields(&self, ev: &Evaluator<'a>, model: &'a Model<'a>) -> Vec<Prop<'a>> {
        let mut fields = self.schema.columns(ev, model).to_vec();
        for Prop { name, value, .. } in self.computed(ev, model) {
            let value = match ev.field(value, "compute") {
                Some(it @ Value::Function(compute)) => {
                    ev.apply(it, &[ev.object(&fields)], compute.at())
                }
                _ => Value::UNKNOWN,
            };
            fields.retain(|it| it.name != name);
            fields.push(Prop::new(name, value));
        }
        fields
    }

    /// A row for which nothing is selected.
    fn whole(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        include: Value<'a>,
        omit: Value<'a>,
    ) -> Value<'a> {
        let by_client = self.for_model(ev, model, self.omit);
        if [include, omit, by_client].iter().all(|it| it.is_nullish())
            && self.computed(ev, model).is_empty()
            && !self.may_have_unseen_fields(ev)
        {
            return self.changeable(ev, self.schema.row(ev, model));
        }
        let entry = |omit, name, otherwise| {
            ev.map_cases(
                omit,
                &|case| match self.entries(ev, case).map(|it| option(ev, it, name)) {
                    Some(entry) => {
                        ev.map_cases(entry, &|it| if it.is_nullish() { otherwise } else { it })
                    }
                    None => Value::Boolean,
                },
            )
        };
        let mut props = Props::literal();
        for field in self.fields(ev, model) {
            let by_default = entry(by_client, field.name, Value::Bool(false));
            match is_on(ev, entry(omit, field.name, by_default)) {
                Some(true) => {}
                Some(false) => props.set(field),
                None => props.set(Prop { optional: true, ..field }),
            }
        }
        props.rest = self.may_have_unseen_fields(ev).then_some(Value::UNKNOWN);
        match self.entries(ev, include) {
            Some(_) => self.with(ev, model, props, include),
            None => {
                props.rest = Some(Value::UNKNOWN);
                self.changeable(ev, props.finish(ev))
            }
        }
    }

    /// Adds what a `select` or an `include` names.
    fn with(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        mut props: Props<'a>,
        named: Value<'a>,
    ) -> Value<'a> {
        let Some(entries) = self.entries(ev, named) else { return self.open(ev, model) };
        let fields = self.fields(ev, model);
        for entry in entries {
            let column = fields.iter().find(|it| it.name == entry.name);
            let value = |options| match model.field(entry.name) {
                Some(field) if let Some(target) = self.schema.target(field) => {
                    self.related(ev, field, target, options)
                }
                _ if entry.name == "_count" => self.relation_counts(ev, model, options),
                _ => column.map_or(Value::UNKNOWN, |it| it.value),
            };
            if let Some(prop) = chosen(ev, entry, value) {
                props.set(Prop { doc: column.and_then(|it| it.doc), ..prop });
            }
        }
        self.changeable(ev, props.finish(ev))
    }

    fn related(
        &self,
        ev: &Evaluator<'a>,
        field: &Field,
        target: &'a Model<'a>,
        options: Value<'a>,
    ) -> Value<'a> {
        let row = self.row(ev, target, options);
        match field {
            Field { is_list: true, .. } => self.changeable(ev, ev.array_of(row)),
            Field { is_nullable: true, .. } => ev.or_null(row),
            _ => row,
        }
    }

    /// `_count` within a row.
    fn relation_counts(
        &self,
        ev: &Evaluator<'a>,
        model: &Model<'a>,
        options: Value<'a>,
    ) -> Value<'a> {
        ev.map_cases(options, &|case| {
            let Some(options) = self.entries(ev, case) else { return ev.record(Value::Number) };
            ev.map_cases(option(ev, options, "select"), &|select| {
                if !select.is_nullish() {
                    return self.each(ev, select, &|_| Value::Number);
                }
                let lists =
                    model.fields.iter().filter(|it| it.is_list && self.schema.is_relation(it));
                let mut props = Props::literal();
                lists.for_each(|it| props.set(Prop::new(it.name, Value::Number)));
                self.changeable(ev, props.finish(ev))
            })
        })
    }

    /// A number, or one for each field that is named.
    pub fn counts(&self, ev: &Evaluator<'a>, fields: Value<'a>) -> Value<'a> {
        ev.map_cases(fields, &|case| match ev.force(case).widened() {
            Value::Undefined | Value::Boolean => Value::Number,
            _ => self.each(ev, case, &|_| Value::Number),
        })
    }

    /// An object with a value for each field that is named.
    fn each(
        &self,
        ev: &Evaluator<'a>,
        fields: Value<'a>,
        value: &dyn Fn(&str) -> Value<'a>,
    ) -> Value<'a> {
        ev.map_cases(fields, &|case| {
            let Some(entries) = self.entries(ev, case) else { return Value::PRESENT };
            let mut props = Props::literal();
            entries
                .iter()
                .filter_map(|it| chosen(ev, it, |_| value(it.name)))
                .for_each(|it| props.set(it));
            self.changeable(ev, props.finish(ev))
        })
    }

    /// The result of `aggregate`, or one group of `groupBy`.
    pub fn aggregates(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        options: Value<'a>,
    ) -> Value<'a> {
        let columns = self.schema.columns(ev, model);
        let column = |name: &str| columns.iter().find(|it| it.name == name).copied();
        let same = |name: &str| ev.or_null(column(name).map_or(Value::UNKNOWN, |it| it.value));
        let mean = |name: &str| match model.field(name) {
            Some(Field { ty: "Decimal", .. }) => same(name),
            _ => ev.or_null(Value::Number),
        };
        ev.map_cases(options, &|case| {
            let Some(entries) = self.entries(ev, case) else { return Value::PRESENT };
            let by = option(ev, entries, "by");
            let keys = match ev.force(by) {
                Value::Undefined => Some(Vec::new()),
                Value::List(_) => ev.exact_values(by),
                _ => Some(vec![by]),
            };
            let keys: Option<Vec<_>> =
                keys.and_then(|all| all.iter().map(|it| column(ev.text(*it)?)).collect());
            let mut props =
                if keys.is_some() { Props::literal() } else { open_row(columns.to_vec()) };
            keys.into_iter().flatten().for_each(|key| props.set(key));
            for entry in entries {
                let prop = match entry.name {
                    "_count" => chosen(ev, entry, |fields| self.counts(ev, fields)),
                    "_avg" => chosen(ev, entry, |fields| self.each(ev, fields, &mean)),
                    "_sum" | "_min" | "_max" => {
                        chosen(ev, entry, |fields| self.each(ev, fields, &same))
                    }
                    _ => None,
                };
                prop.into_iter().for_each(|it| props.set(it));
            }
            ev.cell(props.finish(ev))
        })
    }
}
