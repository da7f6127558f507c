//! What we take from Medusa's own types: names, descriptions, and the types of fields that the code
//! does not show.
//!
//! Those types mark some fields as required that are not always loaded, and miss some nulls, so we do
//! not trust them on either.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Entities;
use super::models::Model;
use super::selection::{Selection, Unlisted};
use crate::api::{Component, ModelPlace, Schema};
use crate::backends::medusa::installed::{TYPES, is_medusas};
use crate::typescript::{
    Evaluator, FrameworkTypes, Loc, Named, Object, Prop, Props, Value, address, jsdoc,
};

impl<'a> FrameworkTypes<'a> for Entities<'a> {
    fn owns(&self, named: &Named<'a>) -> bool {
        is_medusas(named.at.source)
    }

    fn loosened(&'a self, ev: &Evaluator<'a>, ty: Value<'a>) -> Value<'a> {
        let case = |case| match (case, ev.plain(case)) {
            (Value::Named(named), _) if !self.owns(named) => case,
            (Value::Named(named), Value::Object(object)) => self.of_named(ev, named, object),
            (_, Value::Object(object)) => self.partial(ev, object).finish(ev),
            (_, list @ Value::List(_)) => {
                ev.array_of(ev.lazy(move |ev| self.loosened(ev, ev.element(list))))
            }
            (_, other) => other.widened(),
        };
        ev.nested(|| ev.union(ev.cases(ty).into_iter().map(case)))
    }

    fn is_published(&self, at: Loc<'a>) -> bool {
        at.source.package == Some(TYPES)
    }
}

/// The names that Medusa's types may give a model, without the audience.
fn spellings(model: &Model) -> Vec<String> {
    let (name, module) =
        (model.key.to_upper_camel_case(), model.module().unwrap_or_default().to_upper_camel_case());
    match name.strip_prefix(&module) {
        // Without its module, `ProductProductOption` would be another of that module's models.
        Some(short) if short.is_empty() || short.starts_with(&module) => vec![name],
        Some(short) => vec![name.clone(), short.to_owned()],
        None => vec![module + &name, name.clone(), name.trim_end_matches("Item").to_owned()],
    }
}

impl<'a> Entities<'a> {
    fn of_named(
        &'a self,
        ev: &Evaluator<'a>,
        named: &'a Named<'a>,
        object: &'a Object<'a>,
    ) -> Value<'a> {
        if let Some(known) = self.loosened.borrow().get(&address(named)) {
            return *known;
        }
        let value = ev.shared(|| {
            match self.model_of_type(ev, named).filter(|_| ev.prop(object, "id").is_some()) {
                Some(model) => {
                    let mut selection =
                        Selection { unlisted: Unlisted::Module, ..Selection::default() };
                    selection.add("id", "", true);
                    ev.force(self.record(ev, Some(model), &selection))
                }
                None => {
                    let mut props = self.partial(ev, object);
                    let name = ev.alloc_str(&format!("Partial{}", named.name));
                    props.label = (named.args.is_empty() && !object.props.is_empty())
                        .then_some((name, named.at));
                    props.finish(ev)
                }
            }
        });
        *self.loosened.borrow_mut().entry(address(named)).or_insert(value)
    }

    fn partial(&'a self, ev: &Evaluator<'a>, object: &'a Object<'a>) -> Props<'a> {
        let mut props = Props::of(object);
        for prop in props.iter_mut() {
            let (name, ty) = (prop.name, prop.value);
            let loose = move |ev: &Evaluator<'a>| match ev.force(ty) {
                method @ Value::Function(_) => method,
                // Some of these objects are declared as numbers.
                _ if name.starts_with("raw_") => Value::Any,
                _ => ev.union([self.loosened(ev, ty), Value::Null, Value::Undefined]),
            };
            prop.value = ev.lazy(loose);
        }
        props
    }

    /// Product's for `ProductDTO` and `AdminProduct`.
    fn model_of_type(&'a self, ev: &Evaluator<'a>, named: &Named<'a>) -> Option<&'a Model<'a>> {
        let name = named.name.strip_suffix("DTO").or_else(|| {
            ["Admin", "Store", "Base"].iter().find_map(|it| named.name.strip_prefix(it))
        })?;
        let key = name.trim_end_matches("Preview").to_snake_case();
        self.core_entity(ev, &key)
    }

    fn medusa_type(&self, ev: &Evaluator<'a>, file: &str, name: &str) -> Option<&'a Named<'a>> {
        let file = self.installed.folder(TYPES)?.join(format!("dist/{file}.d.ts"));
        let Value::Named(named) =
            ev.exported_type(ev.module(file.to_str()?), ev.alloc_str(name))?
        else {
            return None;
        };
        Some(named)
    }

    /// The type of `HttpTypes` that stands for one of core's models.
    fn http_type(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        audience: &str,
    ) -> Option<&'a Named<'a>> {
        model.module()?;
        let key = (address(model), audience == "Store");
        if let Some(known) = self.http_types.borrow().get(&key) {
            return *known;
        }
        let is_record = |named: &&'a Named<'a>| matches!(ev.force(Value::Named(named)), Value::Object(it) if model.resembles(ev, it));
        let find = |name: &String| {
            self.medusa_type(ev, "http/index", &format!("{audience}{name}")).filter(is_record)
        };
        let found = ev.shared(|| spellings(model).iter().find_map(find));
        *self.http_types.borrow_mut().entry(key).or_insert(found)
    }

    pub(super) fn component(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        audience: &str,
    ) -> Component {
        let own = self.http_type(ev, model, audience);
        let mut schema = Schema::object(Vec::new());
        jsdoc::annotate(&mut schema, own.and_then(|it| it.doc));
        let plain = model.key.to_upper_camel_case();
        let (name, qualifier) = match (model.module(), own) {
            (None, _) => (plain, (audience == "Store").then(|| audience.to_owned())),
            (Some(module), Some(named)) => (named.name.to_owned(), Some(module.to_owned())),
            (Some(module), None) => {
                let admins = self.http_type(ev, model, "Admin").map(|it| &it.name["Admin".len()..]);
                (format!("{audience}{}", admins.unwrap_or(&plain)), Some(module.to_owned()))
            }
        };
        Component {
            name,
            qualifiers: qualifier.into_iter().collect(),
            schema,
            is_preferred: true,
            is_framework_type: false,
            model: ModelPlace(model.module().is_none().then(|| model.at.place())),
        }
    }

    pub(super) fn declared_fields(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
    ) -> &'a [Prop<'a>] {
        match self.http_type(ev, model, "Admin").map(|it| ev.force(Value::Named(it))) {
            Some(Value::Object(object)) => object.props,
            _ => &[],
        }
    }

    pub(super) fn field_doc(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        audience: &str,
        name: &str,
    ) -> Option<&'a str> {
        [audience, "Admin"].iter().find_map(|audience| {
            match ev.force(Value::Named(self.http_type(ev, model, audience)?)) {
                Value::Object(object) => ev.prop(object, name)?.doc,
                _ => None,
            }
        })
    }

    /// One of Medusa's types of amounts, which JSON writes as numbers.
    fn amounts(
        &'a self,
        ev: &Evaluator<'a>,
        file: &str,
        name: &'a str,
        label: &'a str,
        always: &[&str],
    ) -> Value<'a> {
        let Some(named) = self.medusa_type(ev, file, name) else { return Value::UNKNOWN };
        if let Some(known) = self.loosened.borrow().get(&address(label)) {
            return *known;
        }
        let value = ev.shared(|| {
            let Value::Object(object) = ev.force(Value::Named(named)) else {
                return Value::UNKNOWN;
            };
            let mut props = self.partial(ev, object);
            for (prop, declared) in props.iter_mut().zip(object.props) {
                let cases = ev.cases(declared.value);
                if !prop.name.starts_with("raw_")
                    && cases.iter().any(|it| matches!(it, Value::Number))
                {
                    let null = cases.iter().copied().find(|it| matches!(it, Value::Null));
                    *prop = Prop {
                        value: ev.union([Value::Number].into_iter().chain(null)),
                        optional: true,
                        ..*prop
                    };
                }
                if always.contains(&prop.name.trim_start_matches("raw_")) {
                    *prop = Prop { optional: false, ..*prop };
                }
            }
            props.label = Some((label, named.at));
            props.finish(ev)
        });
        *self.loosened.borrow_mut().entry(address(label)).or_insert(value)
    }

    pub(super) fn order_summary(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        static LABEL: &str = "OrderTotals";
        // A summary is stored, so an old order's lacks what later releases added.
        let always = [
            "paid_total",
            "refunded_total",
            "transaction_total",
            "pending_difference",
            "current_order_total",
            "original_order_total",
        ];
        self.amounts(ev, "order/common", "OrderSummaryDTO", LABEL, &always)
    }

    pub(super) fn calculated_price(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        static LABEL: &str = "CalculatedPrice";
        self.amounts(ev, "pricing/common/price-set", "CalculatedPriceSet", LABEL, &[])
    }
}
