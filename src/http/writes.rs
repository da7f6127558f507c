//! Whether a handler changes data, by the calls in which its code ends.

use heck::ToSnakeCase;

use crate::typescript::{Evaluator, UnreadCall};

/// The first words of methods that store something or move money.
const VERBS: &[&str] = &[
    "accept",
    "activate",
    "adjust",
    "approve",
    "archive",
    "authorize",
    "batch",
    "begin",
    "bulk",
    "cancel",
    "capture",
    "charge",
    "complete",
    "confirm",
    "create",
    "deactivate",
    "decline",
    "decrement",
    "del",
    "delete",
    "destroy",
    "dismiss",
    "fulfill",
    "increment",
    "insert",
    "link",
    "mark",
    "persist",
    "process",
    "redeem",
    "refresh",
    "refund",
    "remove",
    "restore",
    "revoke",
    "save",
    "soft",
    "transfer",
    "truncate",
    "update",
    "upsert",
];
/// The last words of what is made in memory, as by `createHash` or `createQueryBuilder`.
const IN_MEMORY: &[&str] = &[
    "builder",
    "cipheriv",
    "client",
    "context",
    "decipheriv",
    "element",
    "hash",
    "hmac",
    "instance",
    "listener",
    "listeners",
    "logger",
    "scope",
    "sign",
    "stream",
    "transport",
    "url",
    "verify",
];
const SQL_VERBS: &[&str] = &["insert", "update", "delete", "merge", "truncate", "alter", "drop"];

pub fn is_write<'a>(ev: &Evaluator<'a>, unread: &UnreadCall<'a>) -> bool {
    let UnreadCall { method, call, access } = *unread;
    let is_among =
        |words: &[&str], word: &str| words.iter().any(|it| it.eq_ignore_ascii_case(word));
    match method {
        _ if let Some(access) = access => access.verb.is_some(),
        // An outside service may well be read by a POST.
        "fetch" => ev
            .text_field(call.arg(1), "method")
            .is_some_and(|method| is_among(&["put", "patch", "delete"], method)),
        "raw" | "query" | "execute" => {
            ev.text(call.arg(0)).or(call.leading_text).is_some_and(|sql| {
                sql.split_whitespace().next().is_some_and(|word| is_among(SQL_VERBS, word))
            })
        }

        _ => is_writing_method(method),
    }
}

pub fn is_writing_method(name: &str) -> bool {
    let name = name.to_snake_case();
    let mut words = name.split('_');
    let verb = words.next().unwrap_or_default();
    VERBS.contains(&verb) && !words.next_back().is_some_and(|noun| IN_MEMORY.contains(&noun))
}
