//! What a call that is not followed does to stored data, by its method, package and statement.

use std::sync::LazyLock;

use regex::Regex;

use crate::api::words::{is_among, snake_case};
use crate::typescript::{Call, Evaluator, UnreadCall, Value};

/// The first words of methods that store something.
const STORING: &str = "bulk create decrement del delete destroy increment insert persist remove soft \
    truncate update upsert";
/// Those of other methods that change data or move money.
const ACTING: &str = "accept activate adjust approve archive authorize batch begin cancel capture charge \
    complete confirm deactivate decline dismiss fulfill link mark process redeem refresh refund restore \
    revoke save transfer";
/// The last words of what is made in memory, as by `createHash` or `createQueryBuilder`.
const IN_MEMORY: &str = "builder cipheriv client context decipheriv element hash hmac instance listener \
    listeners logger scope sign stream transport url verify";
const OTHER_CHANGES: &str = "findByIdAndDelete findByIdAndRemove findByIdAndUpdate findOneAndDelete \
    findOneAndRemove findOneAndReplace findOneAndUpdate findOrCreate replaceOne drop dropCollection \
    dropDatabase flushall flushdb getdel hdel lpop lrem rpop spop srem xdel zrem";
const OTHER_ACTS: &str = "put patch putObject sendMail sendEmail";
const REDIS_KEYS: &str = "getset hmset hset hsetnx lpush lset ltrim mset rpush sadd setnx xadd";
const REDIS_COUNTS: &str = "decr decrby hincrby incr incrby incrbyfloat zadd zincrby";

const REDIS_EXPIRIES: &str = "ex px exat pxat expiration expirationTtl";
/// Without `Sync`.
const FILE_CHANGES: &str = "copy copyFile cp emptyDir move outputFile outputJson remove rename rm rmdir \
    truncate unlink writeFile writeJson";
const FILE_ADDITIONS: &str = "appendFile createWriteStream";
const SQL_METHODS: &str =
    "all any exec execute get none one oneOrNone prepare query raw run sql unsafe";

pub enum Effect {
    None,
    Change,
    /// It is a change where a handler makes it.
    Likely,
    /// Stores a record that was changed before.
    Save,
    /// Sets a key of Redis.
    Key,
    Count,
}

pub fn effect<'a>(ev: &Evaluator<'a>, unread: &UnreadCall<'a>) -> Effect {
    let UnreadCall { method, package, ref call, access } = *unread;
    let when = |is_so: bool, effect| if is_so { effect } else { Effect::None };
    let is_of =
        |names: &[&str]| package.is_some_and(|it| names.iter().any(|name| it.contains(name)));
    match method {
        _ if let Some(access) = access => when(access.verb.is_some(), Effect::Change),
        _ if matches!(package, Some("fs" | "fs-extra")) => match method.trim_end_matches("Sync") {
            name if is_among(FILE_CHANGES, name) => Effect::Change,
            name => when(is_among(FILE_ADDITIONS, name), Effect::Likely),
        },
        // The tag of a template, as in sql`DELETE …`.
        "" => when(
            is_of(&["postgres", "@neondatabase/"]) && statement(ev, call).is_some_and(changes_rows),
            Effect::Change,
        ),
        // An outside service may well be read by a POST.
        "fetch" => {
            let method = ev.text_field(call.arg(1), "method");
            when(method.is_some_and(|it| is_among("put patch delete", it)), Effect::Change)
        }
        _ if is_among(SQL_METHODS, method) => {
            when(statement(ev, call).is_some_and(changes_rows), Effect::Change)
        }
        "set" | "unlink" | "rename" => {
            when(is_of(&["redis", "valkey", "/kv"]) && !has_expiry(ev, call), Effect::Key)
        }
        "save" => Effect::Save,
        _ if is_among(REDIS_KEYS, method) => Effect::Key,
        _ if is_among(REDIS_COUNTS, method) => Effect::Count,
        _ if is_among(OTHER_CHANGES, method) || starts_with(STORING, method) => Effect::Change,
        _ => when(
            is_among(OTHER_ACTS, method) && !has_expiry(ev, call) || starts_with(ACTING, method),
            Effect::Likely,
        ),
    }
}

pub fn is_writing_method(name: &str) -> bool {
    starts_with(STORING, name) || starts_with(ACTING, name)
}

fn starts_with(verbs: &str, method: &str) -> bool {
    let name = snake_case(method);
    let mut words = name.split('_');
    words.next().is_some_and(|verb| is_among(verbs, verb))
        && !words.next_back().is_some_and(|noun| is_among(IN_MEMORY, noun))
}

/// The SQL that a call is given, or the start of it.
pub fn statement<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Option<&'a str> {
    let given = call.arg(0);
    let within = || ev.text(option(ev, given, "text sql")?);
    let tagged = || {
        matches!(ev.force(given), Value::List(_))
            .then(|| ev.text(ev.iterate(given).first()?.value))?
    };
    ev.text(given).or(call.leading_text).or_else(within).or_else(tagged)
}

fn changes_rows(sql: &str) -> bool {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?isx)
            ^ (?: \s | --[^\n]* | /\*.*?\*/ )* (?: with\s .* [()] \s* )?
              (?: insert | update | delete | replace | merge | truncate | alter | drop ) (?: \s | $ )";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    CHANGE.is_match(sql)
}

/// What expires by itself is a cache or a lock.
fn has_expiry<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> bool {
    call.args.iter().skip(2).any(|it| {
        ev.text(*it).is_some_and(|it| is_among(REDIS_EXPIRIES, it))
            || option(ev, *it, REDIS_EXPIRIES).is_some()
    })
}

/// A field with one of these names. It is only looked at, so no input counts as read.
pub fn option<'a>(ev: &Evaluator<'a>, options: Value<'a>, names: &str) -> Option<Value<'a>> {
    let Value::Object(options) = ev.force(options) else { return None };
    options.props.iter().find(|it| is_among(names, it.name)).map(|it| it.value)
}
