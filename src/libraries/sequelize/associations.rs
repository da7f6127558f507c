//! `belongsTo` and its like: the names under which rows are included, and the keys that they add.

use better_any::tid;
use heck::ToUpperCamelCase;

use super::model::{Model, Scoped};
use crate::api::english;
use crate::typescript::{Call, Evaluator, Native, Value};

pub struct Association<'a> {
    /// It may be defined after the association is.
    pub target: Scoped<'a>,
    pub kind: &'a str,
    pub options: Value<'a>,
}
tid!(Association<'a>);

impl<'a> Native<'a> for Association<'a> {}

/// A column that an association adds to a model, and the model whose key it holds.
#[derive(Clone, Copy)]
pub struct ForeignKey<'a> {
    pub name: &'a str,
    pub to: &'a Model<'a>,
    pub options: Value<'a>,
}

/// Where English leaves no doubt. Sequelize knows many exceptions, which a wrong guess would miss.
fn plural(name: &str) -> Option<String> {
    const IRREGULAR: [&str; 26] = [
        "s", "f", "fe", "o", "um", "a", "i", "ex", "ix", "z", "man", "person", "child", "ouse",
        "foot", "tooth", "oose", "ox", "sheep", "fish", "deer", "ment", "tion", "ware", "rice",
        "money",
    ];
    let lower = name.to_ascii_lowercase();
    let is_regular =
        ["comment", "payment", "attachment", "document", "action", "notification", "session"];
    if IRREGULAR.iter().any(|it| lower.ends_with(it))
        && !is_regular.iter().any(|it| lower.ends_with(it))
    {
        return None;
    }
    Some(match name.strip_suffix('y').filter(|it| !it.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if ["x", "ch", "sh"].iter().any(|it| name.ends_with(it)) => format!("{name}es"),
        None => format!("{name}s"),
    })
}

fn singular(name: &str) -> Option<&str> {
    (!name.ends_with(['s', 'a', 'i'])).then_some(name)
}

impl<'a> Association<'a> {
    pub fn define(
        ev: &Evaluator<'a>,
        source: &'a Model<'a>,
        kind: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let (target, options) = (source.resolve(ev, call.arg(0))?, call.arg(1));
        let association = ev.alloc(Association { target, kind, options });
        source.associations.push(association);
        let (holder, to) =
            if kind == "belongsTo" { (source, target.model) } else { (target.model, source) };
        let given = ev.field(options, "foreignKey");
        let default = || {
            let alias = association.alias(ev).filter(|_| kind != "hasMany");
            let key = to.primary_key(ev)?.to_upper_camel_case();
            let stem = singular(alias.unwrap_or(to.name.get())).filter(|it| !it.contains('_'))?;
            Some(ev.alloc_str(&[stem, &key].concat()))
        };
        let name = given.and_then(|it| ev.text(it).or(ev.text_field(it, "name"))).or_else(|| {
            given.is_none_or(|it| matches!(ev.force(it), Value::Object(_))).then(default)?
        });
        if let Some(name) = name.filter(|_| kind != "belongsToMany") {
            holder.foreign_keys.push(ForeignKey { name, to, options });
        }
        Some(Value::Native(association))
    }

    pub fn is_many(&self) -> bool {
        self.kind.ends_with("Many")
    }

    pub fn alias(&self, ev: &Evaluator<'a>) -> Option<&'a str> {
        let alias = ev.field(self.options, "as")?;
        ev.text(alias).or(ev.text_field(alias, if self.is_many() { "plural" } else { "singular" }))
    }

    /// The key of what is included, and whether that is sure.
    pub fn name(&self, ev: &Evaluator<'a>) -> (&'a str, bool) {
        let model = self.target.model;
        let (own, has_own) = (model.name.get(), ev.field(model.options.get(), "name").is_some());
        match (self.alias(ev), self.is_many()) {
            (Some(alias), _) => (alias, true),
            (None, false) => (own, singular(own).is_some() && !has_own),
            (None, true) => match plural(own) {
                Some(name) => (ev.alloc_str(&name), !has_own),
                None if english::is_plural(own) => (own, false),
                None => (ev.alloc_str(&format!("{own}s")), false),
            },
        }
    }
}
