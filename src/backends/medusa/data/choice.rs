//! What a caller can choose with `fields`, and what a query's validator puts on the request.

use better_any::tid;
use itertools::Itertools;

use super::Entities;
use crate::http::Exchange;
use crate::typescript::{Evaluator, Item, Loc, Native, Presence, Prop, Value};

/// The member of `req` that lists the relations which are closed to a route's callers.
pub const RESTRICTED_FIELDS: &str = "~restricted";
const CHOICE: &str = "~choice";

pub struct Choice<'a> {
    /// The only paths that can be asked for, if there are any.
    pub allowed: &'a [&'a str],
    /// Texts and regular expressions for the names that no path may hold.
    pub hidden: &'a [Value<'a>],
}
tid!(Choice<'a>);

impl<'a> Native<'a> for Choice<'a> {}

impl<'a> Choice<'a> {
    /// `None` where the running request's route takes no `fields`.
    pub fn current(ev: &Evaluator<'a>) -> Option<&'a Self> {
        Exchange::current(ev)?.assigned(CHOICE)?.downcast()
    }

    fn permits(&self, ev: &Evaluator<'a>, path: &str) -> bool {
        let path = path.trim_end_matches(".*");
        (self.allowed.is_empty() || self.allowed.contains(&path))
            && !path.split('.').any(|name| is_hidden(ev, self.hidden, name))
    }
}

pub fn is_hidden<'a>(ev: &Evaluator<'a>, hidden: &[Value<'a>], name: &str) -> bool {
    hidden.iter().any(|rule| match *rule {
        Value::Regex(regex) => {
            ev.regex_test(regex, Value::Str(ev.alloc_str(name))).is(Value::Bool(true))
        }
        other => ev.text(other) == Some(name),
    })
}

fn values<'a>(ev: &Evaluator<'a>, lists: [Option<Value<'a>>; 2]) -> Vec<Value<'a>> {
    let items = lists.into_iter().flatten().flat_map(|list| ev.iterate(list));
    items.map(|item| ev.force(item.value)).collect()
}

impl<'a> Entities<'a> {
    /// `data` is what the validator's schema gives out.
    pub fn query_members(
        &self,
        ev: &Evaluator<'a>,
        request: Value<'a>,
        data: Value<'a>,
        config: Value<'a>,
        at: Loc<'a>,
    ) -> Vec<Prop<'a>> {
        let on_request = |name| Some(ev.member(request, name, at));
        let allowed = values(ev, [ev.field(config, "allowed"), on_request("allowed")]);
        let allowed = allowed.into_iter().filter_map(|it| ev.text(it)).collect_vec();
        let restricted = on_request(RESTRICTED_FIELDS).filter(|_| allowed.is_empty());
        let hidden = values(ev, [ev.field(config, "disallowed"), restricted]);
        let choice =
            ev.alloc(Choice { allowed: ev.alloc_slice(&allowed), hidden: ev.alloc_slice(&hidden) });
        let may_choose = ev.field(ev.plain(data), "fields").is_some() || ev.plain(data).is_open();

        let default = |item: &Item<'a>| {
            let Some(path) = ev.text(item.value) else { return *item };
            let path = match path.strip_prefix('*') {
                Some(relation) if !relation.is_empty() => ev.alloc_str(&format!("{relation}.*")),
                _ => path,
            };
            // A caller can take the defaults away, all but the key.
            let stays = !may_choose || self.default_fields || path == "id";
            let least =
                if stays && choice.permits(ev, path) { Presence::One } else { Presence::Optional };
            Item { value: Value::Str(path), presence: item.presence.max(least) }
        };
        let defaults = ev.field(config, "defaults").map_or(&[][..], |it| ev.iterate(it));
        let mut fields = defaults.iter().map(default).collect_vec();
        fields.extend((may_choose || fields.is_empty()).then_some(Item::many(Value::String)));

        let bounds = ["skip", "take"].map(|name| Prop::new(name, Value::Number));
        let pagination = ev.object(if ev.is_set(config, "isList") { &bounds } else { &[] });
        let fields = Prop::new("fields", ev.cell(ev.list(&fields)));
        let query_config = ev.cell(ev.object(&[fields, Prop::new("pagination", pagination)]));
        let list_config = ev.object(&[bounds[0], bounds[1], Prop::new("select", Value::UNKNOWN)]);
        let configs = ["queryConfig", "remoteQueryConfig"].map(|it| Prop::new(it, query_config));
        let lists = ["listConfig", "retrieveConfig"].map(|name| Prop::new(name, list_config));
        let parsed = ["validatedQuery", "filterableFields"].map(|name| Prop::new(name, data));
        let choice = may_choose.then(|| Prop::new(CHOICE, Value::Native(choice)));
        [configs, lists, parsed].into_iter().flatten().chain(choice).collect()
    }
}
