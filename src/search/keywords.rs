//! The words by which an operation can be found, beyond its prose and its parameters.

use std::sync::LazyLock;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::words;
use crate::document::paths::parameter_name;
use crate::document::tree::{entries, items};
use crate::document::{Location, Operation, is_error};

const MAX_KEYWORDS: usize = 80;
/// They stand in the names and messages of any handler.
const COMMONPLACES: &str = "workflow module service step data result success message error failed \
    required invalid missing must not found no count limit offset ok retrieve emit event bus";

/// The most telling first: the path, the tags, and what the handler runs, sends and says.
pub fn keywords(operation: Operation) -> Vec<String> {
    let node = operation.node;
    let segments = operation.path.split('/').filter(|it| parameter_name(it).is_none());
    let tags = items(&node["tags"]).iter().filter_map(|it| it.as_str());
    let named = segments.chain(tags).flat_map(words::split);

    let activity = entries(&node["x-activity"]).flat_map(|(_, names)| items(names));
    let mut phrases =
        activity.chain([&node["x-workflow"]]).filter_map(|it| it.as_str()).collect_vec();
    // Core's replies and messages are much alike, and its paths say enough.
    if operation.origin() != "core" {
        phrases.extend(
            reply_fields(operation)
                .into_iter()
                .chain(choices(operation))
                .chain(messages(operation)),
        );
    }
    static DULL: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| words::FILLERS.split(' ').chain(COMMONPLACES.split(' ')).collect());
    let is_telling = |word: &String| {
        word.len() > 1
            && !DULL.contains(word.as_str())
            && !word.bytes().all(|it| it.is_ascii_digit())
    };
    let phrases = IndexSet::<_, FxBuildHasher>::from_iter(phrases).into_iter();
    let all = named.chain(phrases.flat_map(words::split).filter(is_telling));
    let mut keywords = IndexSet::with_capacity_and_hasher(MAX_KEYWORDS, FxBuildHasher);
    for word in all {
        if keywords.insert(word) && keywords.len() == MAX_KEYWORDS {
            break;
        }
    }
    keywords.into_iter().collect()
}

/// The fields of a successful reply and, where it only wraps a few things, theirs.
fn reply_fields(operation: Operation<'_>) -> Vec<&str> {
    const WIDEST: usize = 30;
    let document = operation.document;
    let contents = operation.success().into_iter().flat_map(|it| entries(&it["content"]));
    let outer = contents.flat_map(|(_, it)| document.members(&it["schema"])).collect_vec();
    let inner = outer.iter().map(|it| document.members(it.schema).collect_vec());
    let inner = inner.filter(|fields| fields.len() <= WIDEST).flatten().collect_vec();
    outer.iter().chain(&inner).map(|it| it.name).collect()
}

/// The values that a request may choose from, such as the statuses that it can set.
fn choices(operation: Operation<'_>) -> Vec<&str> {
    const MOST: usize = 10;
    let document = operation.document;
    let body = operation.body().into_iter().flat_map(|(_, schema)| document.fields(schema));
    let fields = body.chain(operation.parameters(Location::Query));
    let lists = fields.flat_map(|it| document.parts(it.schema)).map(|it| items(&it["enum"]));
    lists.filter(|it| it.len() <= MOST).flatten().filter_map(|it| it.as_str()).collect()
}

fn messages(operation: Operation<'_>) -> impl Iterator<Item = &str> {
    let errors = operation.responses().filter(|(status, _)| is_error(status));
    errors.flat_map(|(_, response)| crate::document::messages(response))
}
