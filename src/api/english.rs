//! The English grammar that summaries need, such as plurals and verbs.

use itertools::Itertools;

use crate::api::words::{is_among, snake_case};

const VERBS: &str = "accept activate add adjust apply approve archive assign attach authorize \
    award ban begin block broadcast calculate cancel capture check claim cleanup clear \
    clone close compare complete confirm connect convert count create deactivate \
    decline delete deliver detach disable disconnect dismiss download duplicate \
    edit enable estimate execute export fetch finalize find fix flag fulfill \
    generate get import init initiate invite link list lock login logout lookup \
    mark merge migrate move notify pause pay populate prepare preview process publish \
    purge push reactivate rebuild receive recompute reconcile redeem redeliver \
    refresh refund regenerate register reindex reject release remove renew \
    reopen reorder reply request reschedule resend reset resolve restore resume \
    resync retrieve retry revoke run save schedule search seed select send set \
    share ship signup skip start stop submit subscribe suggest suspend switch sync test \
    toggle track transfer transition trigger unarchive unassign unblock unlink unlock \
    unpublish unsubscribe update upload upsert validate verify void withdraw";

pub fn is_verb(word: &str) -> bool {
    let is_redone = word.len() > 8 && word.starts_with("re") && word.ends_with("ate");
    let has_ending = word.len() > 6 && word.ends_with("ize");
    is_redone || has_ending || is_among(VERBS, word)
}

/// A verb that also names things, as in `refund-reasons`.
pub fn is_noun_too(verb: &str) -> bool {
    const BOTH: &str = "archive block claim download edit estimate export flag import invite link \
        lock process push refund release request schedule search share ship sync test track transfer \
        upload";
    is_among(BOTH, verb)
}

/// A word that picks some of a kind, as in `/wishlists/shared`.
pub fn is_modifier(word: &str) -> bool {
    let is_participle = word.len() > 5 && word.ends_with("ed") && !word.contains(' ');
    is_participle
        || is_among("active available current default latest pending popular recent", word)
}

pub fn with_acronyms(text: &str) -> String {
    const ACRONYMS: &str = "api b2b cms csv faq id mfa otp pdf seo sku sms url vat";
    let word = |it: &str| if is_among(ACRONYMS, it) { it.to_uppercase() } else { it.to_owned() };
    text.split(' ').map(word).join(" ")
}

/// A name from code or a path, in lower case and with spaces.
pub fn words(name: &str) -> String {
    snake_case(name).replace('_', " ")
}

pub fn is_plural(name: &str) -> bool {
    singular(name) != name
}

pub fn one(plural: &str) -> String {
    let name = singular(plural);
    let is_spelled = name.split(' ').next().is_some_and(|it| is_among("faq mfa sms", it));
    let has_vowel_sound = (name.starts_with(['a', 'e', 'i', 'o', 'u']) || is_spelled)
        && !["us", "uni", "ut"].iter().any(|start| name.starts_with(start));
    format!("{} {name}", if has_vowel_sound { "an" } else { "a" })
}

/// By the regular endings only: an inflection crate takes longer to start than a whole run.
pub fn singular(name: &str) -> String {
    // `pos` and `cms` are no plurals.
    if name.rsplit(' ').next().is_some_and(|it| it.len() <= 3 && !is_among("ads ids", it)) {
        return name.to_owned();
    }
    const ENDINGS: [(&str, &str); 13] = [
        ("people", "person"),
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
