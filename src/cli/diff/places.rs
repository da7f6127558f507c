//! Where in the project's source each change lies.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::api::{Api, Operation};
use crate::cli::report;
use crate::diagnostic::Place;
use crate::diff::{Change, Kind, Line};
use crate::document::{Document, paths};

/// `api` is the project as it is now. A route that is gone has only its file, from the `old` document.
pub fn locate(changes: &mut [Change], api: &Api, old: &Json, root: &Path) {
    let key = |it: &Operation| paths::pattern(&format!("{} {}", it.method.name(), it.path));
    let operations: FxHashMap<_, _> = api.operations.iter().map(|it| (key(it), it)).collect();
    let is_own = |place: &&Place| {
        place.file.strip_prefix(root).is_ok_and(|it| !it.iter().any(|it| it == "node_modules"))
    };
    for change in changes {
        let name = &*change.operations[0];
        let place = operations.get(&paths::pattern(name)).and_then(|operation| {
            let models = model(change, api).into_iter();
            models.chain(part(change, operation)).chain([&operation.place]).find(is_own)
        });
        let gone = || {
            let operation = Document(old).operations().find(|it| it.name() == name)?;
            let file =
                operation.node["x-source"].as_str().filter(|_| operation.origin() == "custom")?;
            Some(Line { file: file.into(), line: None })
        };
        change.place = match place {
            Some(it) => Some(Line { file: report::file(&it.file, root), line: Some(it.line) }),
            None if change.kind == Kind::RouteRemoved => gone(),
            None => None,
        };
    }
}

/// The place of the model whose field was added, removed or given another type.
fn model<'a>(change: &Change, api: &'a Api) -> Option<&'a Place> {
    // Whether a field is always there is up to the route.
    let is_routes =
        matches!(change.kind, Kind::ResponseFieldOptional | Kind::ResponseFieldRequired);
    let name = change.component.as_deref().filter(|_| !is_routes)?;
    // Where two audiences see it, one has a name such as `Company_Store`.
    let (name, audience) = name.split_once('_').map_or((name, None), |it| (it.0, Some(it.1)));
    let mut entities = api
        .components
        .iter()
        .filter(|it| it.name == name && audience.is_none_or(|own| it.qualifiers == [own]));
    entities.find_map(|it| it.model.0.as_ref())
}

fn part<'a>(change: &Change, operation: &'a Operation) -> &'a [Place] {
    let mut words = change.at.split([' ', ':']);
    let places = match (change.kind, words.next(), words.next()) {
        (Kind::RouteFails, ..) => operation.fault.as_ref().map(|it| std::slice::from_ref(&it.1)),
        (Kind::LoginTightened | Kind::LoginRelaxed, ..) => Some(&operation.security.places[..]),
        (_, Some("body"), _) => operation.body.as_ref().map(|it| &it.places[..]),
        (_, Some("query" | "default"), _) => operation.query.as_ref().map(|it| &it.places[..]),
        (_, Some("header"), _) => operation.headers.as_ref().map(|it| &it.places[..]),
        (_, Some("response"), Some(status)) => {
            let mut all = operation.responses.iter();
            all.find(|(it, _)| it.to_string() == status).map(|(_, it)| &it.places[..])
        }
        _ => None,
    };
    places.unwrap_or_default()
}
