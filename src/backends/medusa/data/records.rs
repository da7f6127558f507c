//! Builds the record that a query returns, from a model and the selected fields.

use itertools::Itertools;

use super::Entities;
use super::choice::is_hidden;
use super::computed::{self, Computed};
use super::models::{Model, Relation};
use super::selection::{Field, Selection, Unlisted};
use crate::api::Component;
use crate::typescript::{Evaluator, Loc, Prop, Props, Record, Value, address};

/// Where a record stands: what holds for it, and for the records within it.
#[derive(Clone, Copy, Default)]
struct Load<'a> {
    unlisted: Unlisted<'a>,
    is_shared: bool,
    is_chosen: bool,
}

struct Mark<'a> {
    entities: &'a Entities<'a>,
    model: &'a Model<'a>,
    load: Load<'a>,
}

impl<'a> Record<'a> for Mark<'a> {
    fn entity(&self) -> usize {
        address(self.model)
    }

    fn definition(&self) -> (&'a str, Loc<'a>) {
        (self.model.key, self.model.at)
    }

    fn component(&self, ev: &Evaluator<'a>, audience: &str) -> Component {
        self.entities.component(ev, self.model, audience)
    }

    fn field(
        &self,
        ev: &Evaluator<'a>,
        audience: &str,
        name: &'a str,
    ) -> Option<(usize, Prop<'a>)> {
        let load = Load { is_shared: true, ..Load::default() };
        let prop = self.entities.field(ev, self.model, name, &Field::default(), load)?;
        let place = self.model.row(ev).props.iter().position(|column| column.name == name);
        let doc = self.entities.field_doc(ev, self.model, audience, name);
        Some((place.unwrap_or(usize::MAX), Prop { doc, ..prop }))
    }

    fn unlisted(&self, ev: &Evaluator<'a>) -> &'a [Prop<'a>] {
        self.entities.reachable(ev, self.model, self.load.unlisted)
    }

    fn is_shared(&self) -> bool {
        self.load.is_shared
    }

    fn is_chosen(&self) -> bool {
        self.load.is_chosen && !self.entities.default_fields
    }
}

impl<'a> Entities<'a> {
    /// One record, which the handler may change. Of an unknown model it has only the names.
    pub(super) fn record(
        &'a self,
        ev: &Evaluator<'a>,
        model: Option<&'a Model<'a>>,
        selection: &Selection<'a>,
    ) -> Value<'a> {
        let Selection { unlisted, is_chosen, .. } = *selection;
        let is_shared = is_chosen || !matches!(unlisted, Unlisted::Nothing);
        self.load(ev, model, selection, Load { unlisted, is_shared, is_chosen })
    }

    fn load(
        &'a self,
        ev: &Evaluator<'a>,
        model: Option<&'a Model<'a>>,
        asked: &Selection<'a>,
        mut load: Load<'a>,
    ) -> Value<'a> {
        let Some(model) = model else {
            let names = asked.fields.keys().map(|name| Prop::optional(name, Value::UNKNOWN));
            return ev.cell(ev.object(&names.collect_vec()));
        };
        let selection = computed::as_loaded(ev, self, model, asked);
        load.is_shared |= selection.every_column.is_some();
        let mut props = Props::default();
        for column in model.row(ev).props {
            match selection.every_column {
                Some(is_sure) => {
                    props.set(Prop { optional: column.optional || !is_sure, ..*column })
                }
                // Medusa often loads keys unasked, but not always.
                None if column.name == "id"
                    || (load.is_shared && model.is_foreign_key(ev, column.name)) =>
                {
                    props.set(Prop { optional: true, ..*column })
                }
                None => {}
            }
        }
        for (&name, field) in &selection.fields {
            let is_sure = field.is_sure || props.get(name).is_some_and(|known| !known.optional);
            let prop = self
                .field(ev, model, name, field, load)
                .unwrap_or(Prop::optional(name, Value::UNKNOWN));
            props.set(Prop {
                optional: field.is_there.map_or(prop.optional || !is_sure, |it| !it),
                ..prop
            });
        }
        props.record = Some(ev.alloc(Mark { entities: self, model, load }));
        ev.cell(props.finish(ev))
    }

    /// A field where it is asked for. `None` where the model has no such field.
    fn field(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        name: &'a str,
        field: &Field<'a>,
        load: Load<'a>,
    ) -> Option<Prop<'a>> {
        let relation = match computed::field(ev, self, model, name, field) {
            Some(Computed::Value(prop)) => return Some(prop),
            Some(Computed::Relation(relation)) => relation,
            None if let Some(column) = ev.prop(model.row(ev), name) => return Some(*column),
            None => self.relation(ev, model, name)?,
        };
        let Relation { target, is_list, may_be_list, is_nullable, is_link } = relation;
        let record =
            self.load(ev, target, field.inner.as_ref().unwrap_or(&Selection::default()), load);
        let one = if is_nullable { ev.or_null(record) } else { record };
        let value = match is_list {
            true => ev.cell(ev.array_of(one)),
            false if may_be_list => ev.union([one, ev.cell(ev.array_of(record))]),
            // Even a record that must exist is null once it is soft-deleted.
            false => ev.or_null(record),
        };
        let is_sure = !is_link && field.inner.is_some() && (is_list || !is_nullable);
        Some(Prop { optional: !is_sure, ..Prop::new(name, value) })
    }

    /// Every field that may be there unlisted. Each is worked out when it is read.
    fn reachable(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        unlisted: Unlisted<'a>,
    ) -> &'a [Prop<'a>] {
        let hidden = match unlisted {
            Unlisted::Nothing => return &[],
            Unlisted::Module => None,
            Unlisted::Everything(hidden) => Some(hidden),
        };
        let key =
            (address(model), hidden.map(|rules| rules.iter().map(|it| it.identity()).collect()));
        if let Some(known) = self.reachable.borrow().get(&key) {
            return known;
        }
        let props = ev.shared(|| {
            let columns = model.row(ev).props.iter().map(|column| column.name);
            let links = hidden.map(|_| self.link_names(ev, model)).unwrap_or_default();
            let names =
                columns.chain(model.names(ev)).chain(computed::names(ev, self, model)).chain(links);
            let load = Load { unlisted, is_shared: true, is_chosen: false };
            let prop = |name| {
                let field =
                    move |ev: &Evaluator<'a>| self.field(ev, model, name, &Field::default(), load);
                Prop::optional(
                    name,
                    ev.lazy(move |ev| field(ev).map_or(Value::UNKNOWN, |it| it.value)),
                )
            };
            let shown =
                names.unique().filter(|name| !is_hidden(ev, hidden.unwrap_or_default(), name));
            ev.alloc_slice(&shown.map(prop).collect_vec())
        });
        self.reachable.borrow_mut().insert(key, props);
        props
    }
}
