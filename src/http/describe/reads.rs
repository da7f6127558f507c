//! The schema that a handler's own reads of the request add up to.

use itertools::Itertools;

use crate::api::{Kind, Property, Schema};
use crate::http::input::{Input, Listing};
use crate::libraries::guard::Part;
use crate::typescript::{Describer, Evaluator, Prop, Value};

pub struct Reads<'e, 'a> {
    ev: &'e Evaluator<'a>,
}

impl<'e, 'a> Reads<'e, 'a> {
    pub fn new(ev: &'e Evaluator<'a>) -> Self {
        Reads { ev }
    }

    pub fn parsed(&self, input: &'a Input<'a>) -> Option<Value<'a>> {
        let parsed = input.parsed_types().collect_vec();
        (!parsed.is_empty()).then(|| self.ev.union(parsed))
    }

    pub fn schema(&self, describer: &mut Describer<'_, 'a>, input: &'a Input<'a>) -> Schema {
        let ev = self.ev;
        if let Some(data) = self.parsed(input) {
            let schema = describer.schema(data);
            return self.or_list(describer, input, schema);
        }
        let ty = input.ty(ev);
        if input.is_enum.get()
            && let Some(allowed) = self.allowed(describer, input, ty)
        {
            return allowed;
        }

        let cases = ty.map_or(Vec::new(), |ty| ev.cases(ev.non_nullish(ty)));
        let is_object = |case: &Value<'a>| matches!(ev.plain(*case), Value::Object(_));
        let is_scalar =
            |case: &Value<'a>| matches!(ev.plain(*case).widened(), Value::Number | Value::Boolean);
        let is_length = |member: &Input| member.name == "length";
        let is_list = input.item.get().is_some() && input.members.iter().all(is_length);
        let has_several_sources =
            !(input.members.is_empty() || is_list) || (input.types.len() > 1 && ty.is_some());
        let is_number =
            input.part != Part::Body && input.used_as.iter().any(|kind| kind.is(Value::Number));
        let mut schema = match (ty, input.item.get()) {
            _ if is_number && input.listing.get() == Listing::OrItem => {
                Schema::any_of(vec![Schema::number(), Schema::array(Schema::number())])
            }
            // A cast to `string` before a conversion tells how the value arrives, not what it is.
            _ if is_number => Schema::number(),
            // One item or a list of them.
            (None, Some(item)) if input.part == Part::Body && !is_list => {
                let mut fields = self.fields(describer, input);
                fields.retain(|field| field.name != "length");
                Schema::any_of(vec![
                    Schema::object(fields),
                    Schema::array(self.schema(describer, item)),
                ])
            }
            _ if has_several_sources && cases.len() <= 1 && cases.iter().all(is_object) => {
                Schema::object(self.fields(describer, input))
            }
            (Some(_), Some(item)) if matches!(cases[..], [only] if matches!(ev.plain(only), Value::List(_))) => {
                Schema::array(self.schema(describer, item))
            }
            // A type that takes any text and more, as a logger's does, says nothing of a query.
            _ if input.part != Part::Body
                && cases.iter().any(|it| it.is(Value::String))
                && cases.iter().any(is_scalar) =>
            {
                self.by_use(describer, input)
            }
            (Some(ty), _) => describer.schema(ty),
            (None, Some(item)) if input.part == Part::Body => self.list(describer, input, item),
            (None, _) => self.by_use(describer, input),
        };
        // A text may be a secret, or stand in for one.
        if let ([default @ (Value::Num(_) | Value::Bool(_))], Kind::Number(_) | Kind::Boolean) =
            (&input.defaults.iter().collect_vec()[..], &schema.kind)
        {
            let fits = matches!(default, Value::Num(_)) == matches!(schema.kind, Kind::Number(_));
            schema.default = describer.json(*default).filter(|_| fits).map(Box::new);
        }
        schema
    }

    /// Code that parses an input as one item may go through it instead where it is a list.
    pub fn or_list(
        &self,
        describer: &mut Describer<'_, 'a>,
        input: &'a Input<'a>,
        schema: Schema,
    ) -> Schema {
        let ev = self.ev;
        let is_list = |case: &Value<'a>| matches!(ev.plain(*case), Value::List(_));
        let is_lone = |data| !ev.cases(data).iter().any(is_list);
        // A sanitiser also goes through a list, which the schema then refuses.
        let is_taken = |item: &&'a Input<'a>| {
            self.parsed(item).is_some()
                || (input.is_parsed_as_item() && item.readers.get().is_some())
        };
        match input.item.get().filter(is_taken) {
            Some(item) if input.is_type_tested.get() && self.parsed(input).is_some_and(is_lone) => {
                Schema::any_of(vec![schema, Schema::array(self.schema(describer, item))])
            }
            _ => schema,
        }
    }

    fn list(
        &self,
        describer: &mut Describer<'_, 'a>,
        input: &'a Input<'a>,
        item: &'a Input<'a>,
    ) -> Schema {
        let list = Schema::array(self.schema(describer, item));
        let may_be_letter = item.members.is_empty() && item.item.get().is_none();
        match input.listing.get() {
            _ if input.is_walked_as_object() => Schema::default(),
            _ if input.is_tested_for_list() => list,
            Listing::Open => Schema::default(),
            Listing::Headed | Listing::Measured if may_be_letter => {
                Schema::any_of(vec![list, Schema::string()])
            }
            Listing::Headed | Listing::Measured | Listing::Iterated => list,
            Listing::OrItem => Schema::any_of(vec![self.schema(describer, item), list]),
        }
    }

    /// The constants that are all that a guard lets pass. A type that lists them says it better.
    fn allowed(
        &self,
        describer: &mut Describer<'_, 'a>,
        input: &Input<'a>,
        ty: Option<Value<'a>>,
    ) -> Option<Schema> {
        let ev = self.ev;
        let is_constant = |case: &Value<'a>| ev.plain(*case).constant().is_some();
        let is_sendable = |it: &Value<'a>| input.part == Part::Body || matches!(it, Value::Str(_));
        let constants = input.compared.iter().filter(is_sendable).map(|it| ev.literal(it));
        let nothing = ty.map(|ty| ev.filter(ty, |case| case.is(Value::Null)));
        let allowed = ev.union(constants.chain(nothing));
        // A header's value, or the only right one, may be a secret.
        let is_public = matches!(input.part, Part::Body | Part::Query) && input.compared.len() > 1;
        (is_public
            && !ty.is_some_and(|ty| ev.cases(ty).iter().any(is_constant))
            && !allowed.is(Value::Never))
        .then(|| describer.schema(allowed))
    }

    /// Adds what the code shows to the fields that a type declares.
    pub fn refine<'f>(
        &self,
        describer: &mut Describer<'_, 'a>,
        fields: impl IntoIterator<Item = &'f mut Property>,
        input: &'a Input<'a>,
    ) {
        for field in fields {
            let Some(member) = input.members.iter().find(|it| it.name == field.name) else {
                continue;
            };
            field.required |= member.is_needed.get();
            if field.schema.is_open()
                || (member.is_enum.get() && field.schema.kind == Schema::string().kind)
            {
                field.schema.kind = describer.nested(|it| self.schema(it, member)).kind;
            }
        }
    }

    fn by_use(&self, describer: &mut Describer<'_, 'a>, input: &Input<'a>) -> Schema {
        let ev = self.ev;
        let kind = |value: Value<'a>| match ev.plain(value).widened() {
            Value::List(_) if input.part != Part::Body => Some(ev.array_of(Value::String)),
            Value::List(_) => Some(ev.array_of(Value::UNKNOWN)),
            Value::Object(_) => Some(ev.record(Value::UNKNOWN)),
            plain @ (Value::String | Value::Number | Value::Boolean) => Some(plain),
            _ => None,
        };
        let is_constant =
            |value: &Value<'a>| value.constant().is_some() || matches!(value, Value::Cell(_));
        let mut kinds = input
            .used_as
            .iter()
            .chain(input.defaults.iter().filter(is_constant))
            .filter_map(kind)
            .collect_vec();
        let is_scalar = |kind: &Value| matches!(kind, Value::Number | Value::Boolean);
        if input.part != Part::Body && !kinds.iter().any(is_scalar) {
            kinds.push(Value::String);
        }
        if input.part != Part::Body && input.item.get().is_some() {
            kinds.push(ev.array_of(Value::String));
        }
        if kinds.is_empty() {
            Schema::default()
        } else {
            Schema::any_of(kinds.into_iter().map(|it| describer.schema(it)).collect())
        }
    }

    /// The fields that an input's types name, and then those that are only read.
    pub fn fields(&self, describer: &mut Describer<'_, 'a>, input: &'a Input<'a>) -> Vec<Property> {
        let ev = self.ev;
        let types = input.ty(ev).into_iter().chain(input.types.iter());
        let objects = types.filter_map(|ty| {
            if let Value::Object(object) = ev.plain(ev.non_nullish(ty)) {
                Some(object)
            } else {
                None
            }
        });
        // Any type but the first may be that of one branch alone, and so may the first.
        let is_always_typed = input.parent.is_some() || input.is_needed.get();
        let typed = objects.enumerate().flat_map(|(position, object)| {
            let is_binding = position == 0 && is_always_typed;
            object.props.iter().map(move |it| Prop {
                optional: it.optional
                    || !is_binding
                    || input.filled.iter().any(|name| name == it.name),
                ..*it
            })
        });
        let typed = typed.unique_by(|prop| prop.name).collect_vec();
        let mut members: indexmap::IndexMap<_, _> = input
            .members
            .iter()
            .enumerate()
            .map(|(position, member)| (member.name, (position, member)))
            .collect();
        let named = typed
            .iter()
            .map(|prop| {
                (prop.name, Some(prop), members.swap_remove(prop.name).map(|(_, member)| member))
            })
            .collect_vec();
        members.sort_unstable_by(|_, a, _, b| a.0.cmp(&b.0));
        let all = named
            .into_iter()
            .chain(members.into_iter().map(|(name, (_, member))| (name, None, Some(member))));
        all.filter_map(|(name, prop, member)| self.field(describer, input.part, name, prop, member))
            .collect()
    }

    pub fn field(
        &self,
        describer: &mut Describer<'_, 'a>,
        part: Part,
        name: &'a str,
        prop: Option<&Prop<'a>>,
        member: Option<&'a Input<'a>>,
    ) -> Option<Property> {
        let typed = prop.and_then(|prop| describer.property(prop));
        // People cast a query to a type with no `?`, as if every caller sent everything.
        let typed = typed.map(|it| Property { required: it.required && part == Part::Body, ..it });
        let Some(member) = member else { return typed };
        let mut schema = describer.nested(|describer| self.schema(describer, member));
        // Where the code asks whether a field is there, its answer counts before the type's.
        let is_at_top = member.parent.is_some_and(|it| it.parent.is_none());
        // No trial shows what the items of a list need, as the list may be empty.
        let mut holders = std::iter::successors(member.parent, |it| it.parent);
        let is_tried = holders.all(|it| it.is_field() || it.parent.is_none());
        let is_asked = match is_at_top {
            true => member.is_tested.get() || member.is_guarded.get(),
            false => member.is_demanded.get(),
        };
        let is_doubted = !member.defaults.is_empty() || (is_asked && is_tried);
        let is_promised = typed.as_ref().is_some_and(|it| it.required) && !is_doubted;
        // Others' payloads, such as a webhook's, hold null where they have nothing.
        let is_inner = !is_at_top || matches!(schema.kind, Kind::Object(_));
        let takes_null =
            (is_inner && member.ty(self.ev).is_none()) || (member.takes_null() && prop.is_none());
        // They also send amounts as text.
        if part == Part::Body
            && !is_at_top
            && member.ty(self.ev).is_none()
            && schema == Schema::number()
        {
            schema = Schema::any_of(vec![schema, Schema::string()]);
        }
        if part == Part::Body && takes_null && !member.is_needed.get() && !schema.is_open() {
            schema = Schema::any_of(vec![schema, Kind::Null.into()]);
        }
        schema.coerced |=
            member.is_coerced.get() && !member.is_type_tested.get() && !schema.is_open();
        schema.description = typed.and_then(|it| it.schema.description).or(schema.description);
        Some(Property {
            name: name.to_owned(),
            required: is_promised || member.is_needed.get(),
            schema,
        })
    }
}
