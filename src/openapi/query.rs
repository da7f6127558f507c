//! Writes a query as flat parameters that every client can send.
//!
//! OpenAPI has no style for a nested value, or for "one value or a list". So each field becomes plain
//! parameters for its common forms, and its full schema is kept in `x-nested-query`.

use itertools::Itertools;

use crate::api::{Component, Kind, ObjectShape, Parameters, Property, Schema};

/// How deep an object's fields get parameters of their own: `variants[options][value]`.
const MAX_LEVELS: usize = 3;
/// It ends a cycle of references.
const MAX_REFERENCES: usize = 8;

const PAGING: [&str; 9] =
    ["limit", "offset", "page", "skip", "take", "page_size", "pageSize", "per_page", "perPage"];
const RANGE_OPERATORS: [(&str, &str); 4] =
    [("$gt", "Above"), ("$gte", "At or above"), ("$lt", "Below"), ("$lte", "At or below")];
const MATCH_OPERATORS: [(&str, &str); 3] = [
    ("$in", "One of"),
    ("$nin", "None of"),
    ("$ilike", "Like, in any case and with `%` for any text,"),
];

/// Leaves only sendable fields in `query`, and moves what they cannot say to its `nested`.
pub fn flatten(query: &mut Parameters, path: &str, components: &[Component]) {
    for mut field in std::mem::take(&mut query.fields) {
        let before = query.fields.len();
        // Generators give a path's parameter and a query's of the same name one variable.
        let is_shadowed = !field.required && path.contains(&format!("{{{}}}", field.name));
        let is_whole = !is_shadowed
            && Flattener { components, is_flat: query.is_flat, flat: &mut query.fields }
                .add(&field, 1);
        if !is_whole {
            let has_own =
                query.fields[before..].iter().any(|it| plain_name(&it.name) == field.name);
            field.schema.description.take_if(|_| has_own);
            query.nested.push(field);
        }
    }
}

/// A header is a text, whatever the code makes of it.
pub fn make_texts(headers: &mut Parameters) {
    for Property { schema, .. } in &mut headers.fields {
        if !matches!(schema.kind, Kind::String(_) | Kind::Enum(_)) {
            (schema.kind, schema.default) = (Schema::string().kind, None);
        }
    }
}

fn plain_name(name: &str) -> &str {
    name.strip_suffix("[]").unwrap_or(name)
}

/// Whether a parameter is an operator on a field, as `created_at[$gte]` is.
pub fn is_operator(name: &str) -> bool {
    name.contains("[$")
}

/// The forms that a value can take.
#[derive(Default)]
struct Forms<'s> {
    scalars: Vec<&'s Schema>,
    /// Lists of scalars.
    lists: Vec<&'s Schema>,
    objects: Vec<&'s ObjectShape>,
    /// It has a form that no parameter can send, such as a list of objects.
    has_other: bool,
}

struct Flattener<'f> {
    components: &'f [Component],
    is_flat: bool,
    flat: &'f mut Vec<Property>,
}

impl<'f> Flattener<'f> {
    fn forms<'s>(&self, schema: &'s Schema) -> Forms<'s>
    where
        'f: 's,
    {
        let mut forms = Forms::default();
        self.note(schema, &mut forms, MAX_REFERENCES);
        forms
    }

    fn note<'s>(&self, schema: &'s Schema, forms: &mut Forms<'s>, depth: usize)
    where
        'f: 's,
    {
        let Some(depth) = depth.checked_sub(1) else { return forms.has_other = true };
        match &schema.kind {
            Kind::Never => {}
            Kind::Null => forms.has_other = true,
            Kind::Object(shape) => forms.objects.push(shape),
            Kind::Array(shape) => {
                let mut items = Forms::default();
                self.note(&shape.items, &mut items, depth);
                match items.scalars.is_empty() || !shape.prefix.is_empty() {
                    true => forms.has_other = true,
                    false => forms.lists.push(schema),
                }
            }
            Kind::AnyOf(cases) => cases.iter().for_each(|case| self.note(case, forms, depth)),
            Kind::AllOf(parts) => {
                forms.has_other = true;
                parts.iter().take(1).for_each(|part| self.note(part, forms, depth));
            }
            Kind::Ref(id) => self.note(&self.components[id.0].schema, forms, depth),
            _ => forms.scalars.push(schema),
        }
    }

    /// True where one parameter says all that the field's schema does.
    fn add(&mut self, field: &Property, level: usize) -> bool {
        let Forms { scalars, lists, objects, has_other } = self.forms(&field.schema);
        let ways = scalars.len() + lists.len() + objects.len() + usize::from(has_other);
        let required = field.required && (objects.is_empty() || ways == 1);
        let own = |name: String, kind| Property {
            name,
            required,
            schema: Schema { kind, ..field.schema.clone() },
        };
        let plain = match (one_scalar(&scalars, &field.name), lists.first()) {
            // A date is compared, and seldom one of several.
            (Some(kind), _) if lists.is_empty() || is_ordered(field, &scalars) => {
                Some(own(field.name.clone(), kind))
            }
            // The server reads `id=a` as a text, and only `id[]=a` as a list of one.
            (None, Some(list)) if !self.is_flat => {
                Some(own(format!("{}[]", field.name), self.list(list)))
            }
            (_, Some(list)) => {
                let mut many = own(field.name.clone(), self.list(list));
                many.schema.default.take_if(|it| !it.is_array());
                many.schema.examples.retain(|it| it.is_array());
                Some(many)
            }
            (_, None) => None,
        };
        let is_whole = plain.as_ref().is_some_and(|it| {
            ways == 1 && (lists.first().is_none_or(|list| list.kind == it.schema.kind))
        });
        let has_plain = plain.is_some();
        self.flat.extend(plain);
        match objects.first().filter(|_| !self.is_flat) {
            Some(map) if map.properties.is_empty() && !has_plain && level == 1 => {
                let additional = one_scalar(&self.forms(&map.additional).scalars, "")
                    .unwrap_or(Schema::string().kind)
                    .into();
                let map = ObjectShape { additional, ..ObjectShape::default() };
                self.flat.push(own(field.name.clone(), Kind::Object(Box::new(map))));
            }
            Some(object) if level < MAX_LEVELS => {
                if level == 1 {
                    self.add_operators(field, object, is_ordered(field, &scalars));
                }
                for inner in object.properties.iter().filter(|it| !it.name.starts_with('$')) {
                    let name = format!("{}[{}]", field.name, inner.name);
                    self.add(
                        &Property {
                            name,
                            required: required && inner.required,
                            schema: inner.schema.clone(),
                        },
                        level + 1,
                    );
                }
            }
            _ => {}
        }
        is_whole
    }

    fn add_operators(&mut self, field: &Property, operators: &ObjectShape, is_ordered: bool) {
        let usual: &[_] = if is_ordered { &RANGE_OPERATORS } else { &MATCH_OPERATORS };
        for (operator, meaning) in usual {
            let Some(found) = operators.properties.iter().find(|it| it.name == *operator) else {
                continue;
            };
            let mut schema = found.schema.clone();
            schema.description = Some(format!("{meaning} this, for `{}`.", field.name));
            let name = format!("{}[{operator}]", field.name);
            self.add(&Property { name, required: false, schema }, MAX_LEVELS);
        }
    }

    fn list(&self, list: &Schema) -> Kind {
        let mut kind = list.kind.clone();
        if let Kind::Array(shape) = &mut kind {
            let item = one_scalar(&self.forms(&shape.items).scalars, "");
            shape.items.kind = item.unwrap_or_default();
        }
        kind
    }
}

fn is_ordered(field: &Property, scalars: &[&Schema]) -> bool {
    let is_ordered = |it: &&Schema| match &it.kind {
        Kind::Number(_) => true,
        Kind::String(rules) => {
            rules.format.as_ref().is_some_and(|format| format.starts_with("date"))
        }
        _ => false,
    };
    ["_at", "_date"].iter().any(|end| field.name.ends_with(end)) || scalars.iter().any(is_ordered)
}

/// Of several types, the one that a client should send. A text beside it is its spelling.
fn one_scalar(scalars: &[&Schema], name: &str) -> Option<Kind> {
    let rank = |it: &&&Schema| match it.kind {
        Kind::Boolean => 0,
        Kind::Number(_) if PAGING.contains(&name) => 0,
        Kind::String(_) => 1,
        _ => 2,
    };
    let mut kind = scalars.iter().sorted_by_key(rank).next()?.kind.clone();
    match &mut kind {
        Kind::Number(rules) => rules.integer |= PAGING.contains(&name),
        Kind::Open => kind = Schema::string().kind,
        Kind::Enum(values) => {
            let listed = |it: &&Schema| match &it.kind {
                Kind::Enum(own) => own.to_vec(),
                _ => Vec::new(),
            };
            *values = scalars.iter().flat_map(listed).unique().collect();
        }
        // A text of several forms, such as a day or a month.
        Kind::String(_)
            if scalars.iter().filter(|it| rank(it) == 1).map(|it| &it.kind).dedup().count() > 1 =>
        {
            kind = Schema::string().kind
        }
        _ => {}
    }
    Some(kind)
}
