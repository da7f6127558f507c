//! The summary of an operation that no comment describes. The path gives the things, and what the
//! handler does gives the verb. With no sign of a verb, it only names the thing.

mod things;

use itertools::Itertools;

use self::things::{Pick, Thing, things};
use crate::api::english::{is_noun_too, is_plural, is_verb, one, singular, with_acronyms, words};
use crate::api::words::{capitalized, is_among};
use crate::api::{Action, ActionKind, Activity, Operation, Origin};

/// The verbs that a GET may be taken at its word for.
const READING: &str = "calculate check compare count download estimate export fetch find get list \
    lookup preview retrieve search suggest track validate verify";
/// And those that a DELETE may.
const REMOVING: &str = "cancel clear delete detach disconnect logout purge remove reset revoke \
    unassign unlink unsubscribe";
/// Plurals that name one whole.
const WHOLES: &str = "analytics credentials details insights metrics preferences settings \
    statistics stats totals";

/// For one of Medusa's own operations, whose paths keep to its conventions.
pub fn summary(method: &str, path: &str) -> String {
    write(method, path, None, true)
}

pub fn of(operation: &Operation, path: &str) -> String {
    let is_core = operation.origin == Origin::Core;
    let made = || write(operation.method.name(), path, Some(&operation.activity), is_core);
    operation.summary.clone().unwrap_or_else(made)
}

fn write(method: &str, path: &str, activity: Option<&Activity>, is_core: bool) -> String {
    let (things, method) = (things(path), method.to_ascii_uppercase());
    let Some((last, owners)) = things.split_last() else { return format!("{method} {path}") };
    let is_conventional = is_core && (path.starts_with("/admin/") || path.starts_with("/store/"));
    let subject = Subject { last, owners, activity, is_conventional };
    let text = match method.as_str() {
        "GET" => subject.read(),
        "HEAD" => format!("get the headers of {}", subject.phrase()),
        "OPTIONS" => format!("get the options of {}", subject.phrase()),
        "POST" if let Some(sender) = webhook_sender(path, &things) => {
            format!("receive {}", one(&format!("{sender} webhook")))
        }
        method => subject.changed(method),
    };
    capitalized(&with_acronyms(&text))
}

/// `stripe` of `/hooks/stripe`. Below `/admin`, webhooks are managed and not received.
fn webhook_sender(path: &str, things: &[Thing]) -> Option<String> {
    let (hooks, others): (Vec<_>, Vec<_>) =
        things.iter().partition(|it| is_among("hooks webhook webhooks", &it.name));
    let is_received = !path.starts_with("/admin/")
        && hooks.iter().any(|it| {
            it.name != "webhooks" || things.last().is_some_and(|last| last.name != it.name)
        })
        && things.iter().all(|it| it.pick == Pick::All && !is_verb(it.verb()));
    (is_received && !others.is_empty()).then(|| others.iter().map(|it| &it.name).join(" "))
}

/// A call that changes data, as a verb and its object.
struct Change {
    verb: String,
    object: String,
    is_direct: bool,
}

impl Change {
    fn of(action: &Action) -> Change {
        let name = words(&action.name);
        let name = name.split(' ').filter(|it| !matches!(*it, "workflow" | "soft")).join(" ");
        let (verb, object) = name.split_once(' ').unwrap_or((&name, ""));
        let object = object.trim_start_matches("begin ");
        // A generated method is in the plural, however many records it gets.
        let object = action.entity.as_ref().map_or(object.into(), |_| one(object));
        Change { verb: verb.into(), object, is_direct: action.is_direct }
    }

    /// As the notification is that `/contact` sends. A deletion is always worth naming.
    fn may_be_side_effect(&self, name: &str) -> bool {
        let own = || self.object.split(' ').chain([self.verb.as_str()]).map(singular);
        self.verb != "delete"
            && !name.split(' ').map(singular).any(|word| own().any(|it| it == word))
    }

    fn is_about(&self, name: &str) -> bool {
        let head = |text: &str| singular(text.rsplit(' ').next().unwrap_or_default());
        let is_indirect = self.object.starts_with("to ") || self.object.starts_with("from ");
        self.object.is_empty() || (!is_indirect && head(&self.object) == head(name))
    }
}

struct Subject<'a> {
    last: &'a Thing,
    owners: &'a [Thing],
    activity: Option<&'a Activity>,
    is_conventional: bool,
}

impl Subject<'_> {
    /// ` of an order`.
    fn owner(&self, preposition: &str) -> String {
        let at = self.owners.iter().rposition(|it| it.pick != Pick::All);
        let phrase = at.map(|at| self.owners[at].phrase(&self.owners[..at]));
        phrase.map(|it| format!(" {preposition} {it}")).unwrap_or_default()
    }

    fn name(&self) -> String {
        self.last.full_name(self.owners)
    }

    fn phrase(&self) -> String {
        self.last.phrase(self.owners) + &self.owner("of")
    }

    /// What the path names without its last segment.
    fn parent(&self) -> Option<Self> {
        self.owners.split_last().map(|(last, owners)| Subject { last, owners, ..*self })
    }

    fn is_list(&self) -> bool {
        let name = self.name();
        let is_whole = name.rsplit(' ').next().is_some_and(|it| is_among(WHOLES, it));
        self.last.pick == Pick::All && is_plural(&name) && !is_whole
    }

    fn changes(&self) -> Vec<Change> {
        let actions = self.activity.map(Activity::changes).unwrap_or_default();
        // `set.delete` and `hash.update` look like writes too.
        let is_known =
            |it: &&Action| it.kind != ActionKind::Unread || words(&it.name).contains(' ');
        actions.into_iter().filter(is_known).map(Change::of).collect()
    }

    /// Whether the last segment names what is done, and not what it is done to.
    fn is_action(&self) -> bool {
        let (verb, changes) = (self.last.verb(), self.changes());
        let is_item = self.last.pick != Pick::All;
        let is_thing = if changes.iter().any(|it| it.verb == verb) {
            false
        } else if is_item {
            is_noun_too(verb) || (!changes.is_empty() && self.last.name != verb)
        } else {
            is_noun_too(verb) && changes.iter().any(|it| self.is_object_of(it))
        };
        is_verb(verb) && !is_thing
    }

    /// `refund-reasons` of `createRefundReasons`, or `request` of `confirmReturnRequest`.
    fn is_object_of(&self, change: &Change) -> bool {
        let is_start = matches!(change.verb.as_str(), "begin" | "create");
        change.object.contains(self.last.verb()) && (self.last.name.contains(' ') || !is_start)
    }

    fn action(&self) -> String {
        let name = &self.last.name;
        let Some(parent) = self.parent().filter(|it| it.last.name != "custom") else {
            return name.clone();
        };
        match name.split_once(' ') {
            None => format!("{name} {}", parent.phrase()),
            Some((verb, rest)) if rest.starts_with("as ") || rest.starts_with("to ") => {
                format!("{verb} {} {rest}", parent.phrase())
            }
            _ if name.contains(&singular(&parent.last.name)) => name.clone(),
            _ => format!("{name} for {}", parent.phrase()),
        }
    }

    fn read(&self) -> String {
        let (verb, name) = (self.last.verb(), &self.last.name);
        let lists = self.activity.map_or(&[][..], |it| &it.lists);
        let sends_many = self.is_list() && (self.activity.is_none() || !lists.is_empty());
        if self.is_action() && !(is_noun_too(verb) && sends_many) {
            let parent = self.parent().map(|it| format!(" for {}", it.phrase()));
            if is_among(READING, verb) || self.changes().iter().any(|it| it.verb == verb) {
                return self.action();
            } else if !is_noun_too(verb) {
                return format!("get \"{name}\"{}", parent.unwrap_or_default());
            }
        }
        let lists = lists.iter().map(|it| words(it)).filter(|it| is_plural(it)).collect_vec();
        let own = lists.iter().find(|it| singular(it) == singular(name));
        let is_alone = self.activity.is_some_and(|it| !it.sends_record);
        let only = lists.iter().exactly_one().ok().filter(|_| is_alone);
        match (&self.last.pick, own, only) {
            _ if sends_many => format!("list {}", self.phrase()),
            (Pick::All, Some(list), _) => format!("list {list}{}", self.owner("of")),
            (Pick::One(key), Some(list), _) => format!("list {list} by {key}"),
            (Pick::One(key), _, Some(list)) if key != "id" => format!("list {list} by {key}"),
            (Pick::One(key), ..) if self.last.is_uncounted() => {
                format!("get {} by {key}", self.phrase())
            }
            _ => format!("get {}", self.phrase()),
        }
    }

    fn changed(&self, method: &str) -> String {
        let (name, changes) = (&self.last.name, self.changes());
        if let Some(parent) = self.parent().filter(|_| name == "batch" || name == "bulk") {
            let verb = if method == "DELETE" { "delete" } else { "manage" };
            return format!("{verb} {} in bulk", parent.phrase());
        }
        if self.is_action() && (method != "DELETE" || is_among(REMOVING, self.last.verb())) {
            return self.action();
        }
        let only = changes.iter().exactly_one().ok();
        let only = only.filter(|it| it.is_direct && is_verb(&it.verb) && !it.object.is_empty());
        let does = |verb: &str| changes.iter().any(|it| it.verb == verb);
        let only_updates =
            does("update") && changes.iter().all(|it| it.is_direct && it.verb != "create");
        let (is_item, is_plural) = (self.last.pick != Pick::All, is_plural(name));
        match (method, self.own_verb(&changes), only) {
            ("DELETE", _, Some(it)) if it.verb == "cancel" => format!("cancel {}", it.object),
            ("DELETE", ..) if changes.is_empty() || does("delete") => self.with_verb("delete"),
            ("DELETE", ..) => self.with_verb("remove"),
            (_, Some(verb), _) => self.with_verb(verb),
            ("PUT" | "PATCH", ..) => self.with_verb("update"),
            _ if only_updates && (is_item || self.is_setting()) => self.with_verb("update"),
            _ if is_plural && (does("batch") || does("link")) => self.with_verb("manage"),
            _ if self.is_conventional && is_item => self.with_verb("update"),
            _ if self.is_conventional && is_plural && !does("update") => self.with_verb("create"),
            (.., Some(it)) if self.is_conventional || !it.may_be_side_effect(name) => {
                format!("{} {}", it.verb, it.object)
            }
            _ if is_item => singular(&self.name()) + &self.owner("of"),
            _ => self.phrase(),
        }
    }

    /// What the handler does to the very thing that the path names.
    fn own_verb(&self, changes: &[Change]) -> Option<&'static str> {
        let own = || changes.iter().filter(|it| it.is_about(&self.last.name));
        let does = |verb: &str| own().any(|it| it.verb == verb);
        let makes = does("create") || does("add");
        match (makes, does("update"), does("delete") || does("remove")) {
            _ if does("upsert") => Some("create or update"),
            (true, true, false) => Some("create or update"),
            (true, _, true) if self.last.pick == Pick::All => Some("manage"),
            (true, false, false) if self.last.pick == Pick::All => Some("create"),
            (false, true, _) => Some("update"),
            (false, false, true) => Some("delete"),
            _ => None,
        }
    }

    /// `POST /orders/{id}/status` sets it, though it is the order that the handler updates.
    fn is_setting(&self) -> bool {
        let head = self.last.name.rsplit(' ').next().unwrap_or_default();
        is_among("config configuration metadata preferences profile settings status", head)
    }

    fn with_verb(&self, verb: &str) -> String {
        let (name, has_owner) = (self.name(), !self.owner("of").is_empty());
        match (verb, self.is_list(), has_owner) {
            ("create", true, true) => format!("add {name}{}", self.owner("to")),
            ("create", false, true) => format!("create {name}{}", self.owner("for")),
            ("create" | "create or update", true, false) => format!("{verb} {}", one(&name)),
            ("delete" | "remove", true, true) => format!("remove {name}{}", self.owner("from")),
            _ => format!("{verb} {}", self.phrase()),
        }
    }
}
