//! The comments on a handler, or on what it runs, as a summary and a description.

use itertools::Itertools;

use crate::api::words::{capitalized, is_among};
use crate::api::{Action, ActionKind, Activity, Method, Operation, Origin};
use crate::http::Route;
use crate::secrets::mask;
use crate::typescript::jsdoc::JsDoc;
use crate::typescript::{Evaluator, Remark, sentences};

/// A longer sentence is no summary.
const MAX_SUMMARY: usize = 160;

pub fn write(route: &Route, operation: &mut Operation) {
    let handler = &route.handler;
    let docs = handler.docs.iter().map(|&text| Remark { text, is_doc: true });
    let (mut near, mut far) = (docs.collect_vec(), Vec::new());
    if route.origin != Origin::Core {
        near.extend(handler.at.remark().filter(|it| !it.is_doc));
        near.extend(&handler.remarks);
        far.extend(handler.at.source.remarks().filter(|it| names(&it.inside(), route)));
    }
    // A tag counts wherever it stands, and the words come from the first comment that has any.
    let tags =
        near.iter().chain(&handler.around).map(|it| JsDoc::parse(&it.inside())).collect_vec();
    let all = near.iter().chain(&far).map(|it| words(it, route.method)).collect_vec();
    let chosen = all.iter().find(|it| it.0.is_some()).or(all.iter().find(|it| it.1.is_some()));
    (operation.summary, operation.description) =
        chosen.cloned().unwrap_or_else(|| of_activity(route, &operation.activity));
    operation.deprecated = tags.iter().any(|doc| doc.deprecated);
    operation.internal = tags.iter().any(|doc| doc.internal);
}

/// What a route's definition says of it comes before any comment.
pub fn keep_own<'a>(ev: &Evaluator<'a>, route: &Route<'a>, operation: &mut Operation) {
    for &given in &route.definitions {
        let text = |name| ev.text_field(given, name).map(|it| mask(it).to_string());
        operation.summary = text("summary").or(operation.summary.take());
        operation.description = text("description").or(operation.description.take());
        let tags = ev.field(given, "tags").and_then(|it| ev.exact_values(it)).unwrap_or_default();
        operation.tags.extend(tags.into_iter().filter_map(|it| ev.text(it)).map(String::from));
        operation.deprecated |= ev.is_set(given, "deprecated");
        operation.internal |= ev.is_set(given, "hide");
    }
}

/// The method, the path and the rest of a line such as `GET /store/brands - List brands`.
fn route_line(line: &str) -> Option<(Vec<Method>, &str, &str)> {
    let line = sentences::undecorated(line).trim_start_matches([' ', '*', '/', '-', '`']);
    let labels = ["@route", "Route:", "Endpoint:", "API:"];
    let mut rest = labels.iter().find_map(|it| line.strip_prefix(it)).unwrap_or(line).trim();
    let mut methods = Vec::new();
    loop {
        let end = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
        let Some(method) = Method::parse(&rest[..end]) else { break };
        let (is_upper, after) = (&rest[..end] == method.name(), rest[end..].trim_start());
        if !is_upper && !after.starts_with('/') {
            break;
        }
        methods.push(method);
        let next = after.trim_start_matches(['/', '|', ',', '&', ' ']);
        rest = if Method::ALL.iter().any(|it| next.starts_with(it.name())) { next } else { after };
    }
    let has_path = rest.starts_with('/') || rest.starts_with("http");
    let (path, rest) =
        if has_path { rest.split_once(' ').unwrap_or((rest, "")) } else { ("", rest) };
    // A sketch of the body may follow the path.
    let sketch = rest.trim_start().strip_prefix('{').and_then(|it| it.rsplit_once('}'));
    let rest = sketch.map_or(rest, |(_, after)| after);
    let words = rest.trim_start_matches(['-', '–', '—', ':', '→', '>', '|', ' ']);
    let is_route = !methods.is_empty() && (has_path || words.len() < rest.len() || rest.is_empty());
    is_route.then_some((methods, path, words))
}

/// Whether a comment names this very method and path.
fn names(comment: &str, route: &Route) -> bool {
    let shape = |path: &str| {
        let path = path.split('?').next().unwrap_or_default().trim_end_matches(['.', ':', '`']);
        let segments = path.split('/').filter(|it| !it.is_empty());
        segments.map(|it| if it.starts_with([':', '[', '{', '<']) { ":" } else { it }).join("/")
    };
    comment.lines().filter_map(route_line).any(|(methods, path, _)| {
        methods.contains(&route.method) && shape(path) == shape(route.pattern)
    })
}

/// The lines that speak of this method, without the route, which the document has already.
fn part_for(text: &str, method: Method) -> String {
    let routes = text.lines().filter_map(route_line);
    let is_shared = routes.into_iter().any(|(methods, ..)| !methods.contains(&method));
    let opens_with_own = text.lines().find_map(route_line).is_some_and(|it| it.0.contains(&method));
    let (mut is_ours, mut has_words) = (!is_shared, false);
    let mut lines = text.lines().filter_map(|line| {
        let own = match route_line(line) {
            // Once a sentence is under way, a route is a part of it or an example.
            Some(_) if has_words && (!is_shared || line.starts_with(' ')) => line,
            Some((methods, _, rest)) => {
                is_ours = methods.contains(&method);
                rest
            }
            None if has_words && !sentences::undecorated(line).is_empty() => line,
            None => sentences::undecorated(line),
        };
        has_words |= is_ours && !own.trim().is_empty();
        is_ours.then_some(own)
    });
    let part = lines.join("\n");
    // Prose that only mentions another route is still about this one.
    let opens_with_prose = text.lines().next().is_some_and(|it| route_line(it).is_none());
    let names_own = opens_with_own || !part.is_empty();
    if !names_own && opens_with_prose { text.to_owned() } else { part.trim().to_owned() }
}

/// A summary and a description. Only JSDoc is meant for readers, so any other comment gives no
/// more than its first sentence.
fn words(comment: &Remark, method: Method) -> (Option<String>, Option<String>) {
    let JsDoc { text, summary, .. } = JsDoc::parse(&comment.inside());
    // A key is known by the dashes around it, which would go with a banner's.
    let text = part_for(&mask(&text.unwrap_or_default()), method);
    let present = |text: &str| (comment.is_doc && !text.is_empty()).then(|| text.to_owned());
    if summary.is_some() {
        return (summary, present(&text));
    }
    match sentences::first(&text).filter(|(it, _)| !is_filler(it) && !is_remark(it)) {
        Some((sentence, rest)) if sentence.chars().count() <= MAX_SUMMARY => {
            (Some(as_summary(&sentence)), present(rest))
        }
        Some((sentence, _)) => (main_clause(&sentence), present(&text).or(Some(sentence))),
        None => (None, present(&text)),
    }
}

/// `GET handler`, `Route`, `(admin only)`.
fn is_filler(sentence: &str) -> bool {
    const FILLERS: &str = "get post put patch delete handler handlers handle route routes api \
        endpoint request requests method main admin store public the";
    let mut words = sentence.trim_end_matches('.').split_whitespace();
    (sentence.starts_with('(') && sentence.ends_with(')'))
        || words.all(|word| is_among(FILLERS, word))
}

/// What follows the subject of `This endpoint lists …` or `GET handler to list …`.
fn predicate(sentence: &str) -> Option<&str> {
    let mut rest = sentence;
    let mut has_noun = false;
    while let Some((word, after)) = rest.split_once(' ') {
        let is_noun = is_among("endpoint route handler", word);
        if has_noun && is_among("to that", word) {
            return Some(after);
        } else if !is_noun && !is_among("this api get post put patch delete", word) {
            break;
        }
        (rest, has_noun) = (after, has_noun || is_noun);
    }
    (has_noun && sentence.starts_with("This ")).then_some(rest)
}

/// It tells something about the route, but not what the route does.
fn is_remark(sentence: &str) -> bool {
    let verb = predicate(sentence).and_then(|it| it.split(' ').next());
    let opening = sentence.split(' ').next().unwrap_or_default();
    verb.is_some_and(|it| is_among("is was has requires must should can needs", it))
        || is_among("requires we must", opening)
}

fn as_summary(sentence: &str) -> String {
    capitalized(predicate(sentence).unwrap_or(sentence).trim_end_matches(['.', '。']))
}

/// What stands before the aside of a long sentence.
fn main_clause(sentence: &str) -> Option<String> {
    let breaks = [" — ", " – ", " - ", ": ", "; ", ", so ", " so that ", ", which "];
    let clause = &sentence[..breaks.iter().filter_map(|it| sentence.find(it)).min()?];
    let is_whole = clause.matches('(').count() == clause.matches(')').count();
    (is_whole && clause.contains(' ') && clause.chars().count() <= MAX_SUMMARY)
        .then(|| as_summary(clause))
}

/// The comment on a method is as often a note on how it works.
fn says_what_it_does(action: &Action) -> bool {
    const OPENINGS: &str = "fetch fetches find finds get gets list lists return returns";
    let text = action.description.as_deref().unwrap_or_default().to_lowercase();
    let stem: String = action.name.chars().take_while(char::is_ascii_lowercase).take(5).collect();
    let mut opening = text.split(' ').take(5);
    action.kind == ActionKind::Workflow
        || opening.any(|word| word.starts_with(&stem) || is_among(OPENINGS, word))
}

/// The words of the one workflow or method that does all the work.
fn of_activity(route: &Route, activity: &Activity) -> (Option<String>, Option<String>) {
    let mut main = activity.changes();
    // A read is the whole work only of a GET. Elsewhere it prepares something out of sight.
    if !route.method.takes_body() {
        main = activity.actions.iter().filter(|it| it.is_direct).collect();
    }
    let is_core = route.origin == Origin::Core;
    if is_core {
        let workflows = main.iter().filter(|it| it.kind == ActionKind::Workflow);
        // Those that make any link at all say nothing of this route.
        let workflows = workflows.filter(|it| !it.name.ends_with("LinksWorkflow"));
        let text = workflows.filter_map(|it| it.description.as_deref()).join("\n\n");
        return (None, Some(text).filter(|it| !it.is_empty()));
    }
    let [action] = main[..] else { return (None, None) };
    let Some(text) =
        action.description.as_deref().filter(|_| action.is_direct && says_what_it_does(action))
    else {
        return (None, None);
    };
    // Core's workflows speak of any number of records, where a route's path is more exact.
    match sentences::first(text).filter(|_| !action.is_frameworks) {
        Some((sentence, rest)) if sentence.chars().count() <= MAX_SUMMARY => {
            (Some(as_summary(&sentence)), (!rest.is_empty()).then(|| rest.to_owned()))
        }
        _ => (None, Some(text.to_owned())),
    }
}
