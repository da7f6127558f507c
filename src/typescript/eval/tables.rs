//! Large constant data, such as an imported JSON file.
//!
//! At the top of a file its every row counts: a validator may take its choices from there. To a
//! handler it is a list or a map of one shape, so that neither the work nor the reply's schema
//! grows with the rows.

use indexmap::IndexMap;

use super::{Evaluator, Props};
use crate::typescript::value::*;

/// With more entries, an object is a map and a list's items are not told apart. A list of the
/// world's countries stays below it.
const MAX_ENTRIES: usize = 256;
/// It ends the walk through data that holds itself.
const MAX_DEPTH: usize = 24;

/// The join of many JSON values, without their constants.
#[derive(Default)]
struct Shape<'a> {
    scalars: Vec<Value<'a>>,
    /// Of the lists among the values.
    items: Option<Box<Shape<'a>>>,
    objects: usize,
    /// Each with the number of objects that have it.
    fields: IndexMap<&'a str, (usize, Shape<'a>)>,
    /// The values under any key, once the keys have become too many to name.
    entries: Option<Box<Shape<'a>>>,
}

impl<'a> Shape<'a> {
    /// `None` where the value is not plain data.
    fn add(&mut self, ev: &Evaluator<'a>, value: Value<'a>, depth: usize) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        ev.spend(1).then_some(())?;
        match ev.force(value).widened() {
            Value::List(list) => {
                let items = self.items.get_or_insert_default();
                ev.items(list).iter().try_for_each(|item| items.add(ev, item.value, depth))?;
            }
            Value::Object(Object { props, exact: true, rest: None, .. }) => {
                self.objects += 1;
                for prop in *props {
                    let is_full = props.len().max(self.fields.len()) > MAX_ENTRIES;
                    let shape = if is_full && !self.fields.contains_key(prop.name) {
                        self.entries.get_or_insert_default()
                    } else {
                        let (count, shape) = self.fields.entry(prop.name).or_default();
                        *count += usize::from(!prop.optional);
                        shape
                    };
                    shape.add(ev, prop.value, depth)?;
                }
            }
            scalar @ (Value::String | Value::Number | Value::Boolean | Value::Null) => {
                if !self.scalars.iter().any(|known| known.is(scalar)) {
                    self.scalars.push(scalar);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn value(&self, ev: &Evaluator<'a>) -> Value<'a> {
        let list = self.items.as_ref().map(|items| ev.array_of(items.value(ev)));
        let object = (self.objects > 0).then(|| self.object(ev));
        let containers = list.into_iter().chain(object).map(|content| ev.cell(content));
        ev.union(self.scalars.iter().copied().chain(containers))
    }

    fn object(&self, ev: &Evaluator<'a>) -> Value<'a> {
        if let Some(entries) = &self.entries {
            let shapes = self.fields.values().map(|(_, shape)| shape).chain([&**entries]);
            return ev.record(ev.union(shapes.map(|shape| shape.value(ev))));
        }
        let mut props = Props::literal();
        for (name, (count, shape)) in &self.fields {
            props.set(Prop { optional: *count < self.objects, ..Prop::new(name, shape.value(ev)) });
        }
        props.finish(ev)
    }
}

impl<'a> Evaluator<'a> {
    /// The value itself. If it is a large table, the running handler sees only its shape from now on.
    #[inline]
    pub(super) fn summarised(&self, value: Value<'a>) -> Value<'a> {
        if let Value::Cell(slot) = value
            && self.in_handler()
            && let Some(shape) = self.table_shape(slot.peek())
        {
            self.write(slot, shape);
        }
        value
    }

    /// `None` for anything but a large list or object of plain data.
    pub(in crate::typescript) fn table_shape(&self, content: Value<'a>) -> Option<Value<'a>> {
        let entries = match content {
            Value::Object(object) => object.props.len(),
            Value::List(list) => list.items.get().len(),
            _ => 0,
        };
        if entries <= MAX_ENTRIES {
            return None;
        }
        let mut shape = Shape::default();
        shape.add(self, content, MAX_DEPTH)?;
        Some(self.force(shape.value(self)))
    }
}
