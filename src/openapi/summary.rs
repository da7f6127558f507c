//! An operation's summary in English, from its method and path alone.

use heck::ToSnakeCase;

use crate::document::paths::{parameter_name, segments};

/// Last segments that name what is done, and not what it is done to.
const VERBS: &str = "accept activate add adjust apply approve archive assign authorize calculate \
    cancel capture check claim clear clone close complete confirm convert create deactivate decline \
    delete deliver disable dismiss download duplicate edit enable export fulfill generate import \
    invite link lock mark merge move notify pause preview process publish receive redeem refresh \
    refund register reject release remove renew reorder request resend reset resolve restore \
    resume retry revoke run schedule search send set ship skip start stop submit subscribe suspend \
    sync test toggle track transfer trigger unarchive unassign unlink unlock unpublish unsubscribe \
    update upload validate verify void withdraw";

/// `List products`, `Cancel an order`, `Delete a variant of a product`.
pub fn summary(method: &str, path: &str) -> String {
    let things = things(path);
    let Some((last, owners)) = things.split_last() else {
        return format!("{} {path}", method.to_uppercase());
    };
    let owner = owners.last();
    let of = owner.filter(|it| it.pick != Pick::All).map(|it| format!(" of {}", it.phrase()));
    let of = of.unwrap_or_default();
    let name = &last.name;
    let method = method.to_ascii_uppercase();
    let (first_word, other_words) = name.split_once(' ').unwrap_or((name, ""));
    let is_action = last.pick == Pick::All && VERBS.split(' ').any(|verb| verb == first_word);
    let is_list = last.pick == Pick::All && singular(name) != *name;
    // `/products/stats` is about products, though it belongs to no one product.
    let topic = owner.filter(|it| it.pick == Pick::All).map(|it| singular(&it.name) + " ");
    let full = format!("{}{name}", topic.unwrap_or_default());

    let text = match (method.as_str(), owner) {
        ("POST" | "PUT" | "PATCH", Some(owner)) if name == "batch" || name == "bulk" => {
            let parent = owners.iter().rev().nth(1).filter(|it| it.pick != Pick::All);
            let of = parent.map(|it| format!(" of {}", it.phrase())).unwrap_or_default();
            format!("manage {}{of} in bulk", owner.phrase())
        }
        ("GET" | "POST" | "PUT" | "PATCH", _) if is_action => match owner {
            Some(owner) if other_words.is_empty() => format!("{name} {}", owner.phrase()),
            Some(owner) => format!("{name} for {}", owner.phrase()),
            None => name.clone(),
        },
        ("GET", _) if is_list => format!("list {full}{of}"),
        ("POST", _) if is_list && of.is_empty() => format!("create {}", one(&full)),
        ("POST", _) if is_list => format!("add {name}{}", of.replacen(" of ", " to ", 1)),
        ("DELETE", _) if is_list && !of.is_empty() => {
            format!("remove {name}{}", of.replacen(" of ", " from ", 1))
        }
        _ => {
            let verb = match method.as_str() {
                "GET" => "get",
                "POST" if last.pick == Pick::All && of.is_empty() => "submit",
                "POST" | "PATCH" => "update",
                "PUT" => "set",
                "DELETE" => "delete",
                "HEAD" => "get the headers of",
                _ => "get the options of",
            };
            format!("{verb} {}{of}", if last.pick == Pick::All { full } else { last.phrase() })
        }
    };
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[derive(PartialEq)]
enum Pick {
    All,
    One,
    /// `/customers/me`.
    Caller,
}

/// A fixed segment, with what the next one picks from it.
struct Thing {
    name: String,
    pick: Pick,
}

impl Thing {
    fn phrase(&self) -> String {
        match self.pick {
            Pick::All => self.name.clone(),
            Pick::One => one(&self.name),
            Pick::Caller => format!("the logged-in {}", singular(&self.name)),
        }
    }
}

fn things(path: &str) -> Vec<Thing> {
    let mut things: Vec<Thing> = Vec::new();
    let has_prefix = matches!(segments(path).next(), Some("admin" | "store"));
    for segment in segments(path).skip(has_prefix.into()) {
        match (things.last_mut(), parameter_name(segment)) {
            (Some(thing), Some(_)) => thing.pick = Pick::One,
            (Some(thing), None) if segment == "me" => thing.pick = Pick::Caller,
            (None, Some(_)) => {}
            (_, None) => {
                things.push(Thing {
                    name: segment.to_snake_case().replace('_', " "),
                    pick: Pick::All,
                });
            }
        }
    }
    things
}

fn one(plural: &str) -> String {
    let name = singular(plural);
    let has_vowel_sound = name.starts_with(['a', 'e', 'i', 'o', 'u'])
        && !["us", "uni", "ut"].iter().any(|start| name.starts_with(start));
    format!("{} {name}", if has_vowel_sound { "an" } else { "a" })
}

/// By the regular endings only: an inflection crate takes longer to start than a whole run.
fn singular(name: &str) -> String {
    const ENDINGS: [(&str, &str); 12] = [
        ("sses", "ss"),
        ("tuses", "tus"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ies", "y"),
        ("ss", "ss"),
        ("us", "us"),
        ("sis", "sis"),
        ("tics", "tics"),
        ("news", "news"),
        ("s", ""),
    ];
    let changed =
        ENDINGS.iter().find_map(|(many, one)| Some([name.strip_suffix(many)?, one].concat()));
    changed.unwrap_or_else(|| name.to_owned())
}
