//! Copies collected descriptions and examples to the matching places in our document.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::{Inline, LICENCE, Prose, Words, parts};
use crate::document::tree::{self, entries, get, items};
use crate::document::{Document, paths, references};

impl Prose {
    pub fn lend_to(&self, document: &mut Json) {
        let core = tree::operations(document).map(|(.., it)| it).filter(|it| is_core(it)).collect();
        let (spoken_of, cores) =
            rayon::join(|| self.of_operations(document), || references::reachable(document, core));
        let mut lender = Lender {
            prose: self,
            document: Document(document),
            loans: FxHashMap::default(),
            pending: VecDeque::new(),
            seen: FxHashSet::default(),
        };
        // A namesake comes first, as it knows a component best.
        for (name, schema) in entries(&document["components"]["schemas"]) {
            if let Some(words) = self.schemas.get(name)
                && cores.contains(&format!("schemas/{name}"))
            {
                lender.schema(&[schema], &[words]);
            }
        }
        for (path, operation, words) in &spoken_of {
            lender.operation(path, operation, words);
        }
        while let Some((component, words)) = lender.pending.pop_front() {
            lender.fields(&[component], &[words]);
        }
        for tag in items(&document["tags"]) {
            if let Some(words) = self.tags.get(&tree::text(&tag["name"]).to_lowercase()) {
                lender.lend(tag, &Json::Null, words);
            }
        }
        let granted = lender.granted();
        apply(document, &granted, PARALLEL_LEVELS);
        if let Some(licence) = &self.licence {
            document[LICENCE] = licence.clone();
        }
    }

    /// Core's operations with their words. One that is not published takes those of its cases, as
    /// `/auth/{actor_type}/{auth_provider}` does of `/auth/user/{auth_provider}`.
    fn of_operations<'a, 'd>(
        &'a self,
        document: &'d Json,
    ) -> Vec<(&'d str, &'d Json, Cow<'a, Words>)> {
        let ours = tree::operations(document).into_group_map_by(|(_, method, _)| *method);
        let mut found = Vec::new();
        for (method, published) in &self.operations {
            let routes = ours.get(method.as_str()).filter(|all| all.iter().any(|it| is_core(it.2)));
            let Some(routes) = routes else { continue };
            let mut others: BTreeMap<_, _> =
                published.iter().map(|(path, words)| (paths::pattern(path), words)).collect();
            let mut unpublished = BTreeMap::new();
            for &(path, _, operation) in routes {
                match others.remove(&paths::pattern(path)) {
                    Some(words) => found.push((path, operation, Cow::Borrowed(words))),
                    None => drop(unpublished.insert(path, (operation, Words::default()))),
                }
            }
            for (case, words) in others {
                let wider = routes.iter().map(|it| it.0).filter(|route| paths::fits(route, &case));
                let route = wider.min_by_key(|route| paths::precedence(route));
                if let Some((_, joined)) = route.and_then(|route| unpublished.get_mut(route)) {
                    joined.join(words);
                }
            }
            found.extend(
                unpublished.into_iter().map(|(path, (it, all))| (path, it, Cow::Owned(all))),
            );
        }
        found.retain(|(_, operation, _)| is_core(operation));
        found
    }
}

fn is_core(operation: &Json) -> bool {
    operation["x-origin"] == "core"
}

/// Tells values apart while the document is read, and finds them again when it is changed.
fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

struct Loan<'a> {
    value: &'a Json,
    /// What an example must fit.
    schema: &'a Json,
}

/// The new entries of each object, by its address.
type Granted = FxHashMap<usize, Mutex<Vec<(String, Json)>>>;

/// Down to each path, and each section of the components.
const PARALLEL_LEVELS: usize = 2;

struct Lender<'a> {
    prose: &'a Prose,
    document: Document<'a>,
    /// By an object's address and a key. The first offer stands.
    loans: FxHashMap<(usize, &'a str), Loan<'a>>,
    /// Our components, each with the words of a place that refers to it.
    pending: VecDeque<(&'a Json, &'a Words)>,
    seen: FxHashSet<(usize, usize)>,
}

impl<'a> Lender<'a> {
    fn offer(&mut self, node: &'a Json, key: &'a str, loan: Loan<'a>) {
        self.loans.entry((address(node), key)).or_insert(loan);
    }

    fn lend(&mut self, node: &'a Json, schema: &'a Json, words: &'a Words) {
        // A parameter's own description holds facts from the code, such as the default fields.
        let is_kept = |key: &str| get(node, "in").and(get(node, key)).is_some();
        for (key, value) in words.own.iter().filter(|(key, _)| !is_kept(key)) {
            self.offer(node, key, Loan { value, schema });
        }
    }

    fn operation(&mut self, path: &str, operation: &'a Json, words: &'a Words) {
        self.lend(operation, &Json::Null, words);
        for (name, part) in parts(path, operation, |it| it) {
            let Some(words) = words.within.get(&name).filter(|_| get(part, "$ref").is_none())
            else {
                continue;
            };
            let media = entries(tree::at(part, "content"));
            let media = media.filter_map(|(name, it)| Some((it, words.within.get(name)?)));
            for (holder, words) in media.chain([(part, words)]) {
                let schema = tree::at(holder, "schema");
                self.lend(holder, schema, words);
                self.fields(&[schema], &[words]);
            }
        }
    }

    /// `schemas` describe one place, as the members of a union do. What the code says there stands.
    fn schema(&mut self, schemas: &[&'a Json], words: &[&'a Words]) {
        for (key, value) in words.iter().flat_map(|it| &it.own) {
            if schemas.iter().all(|schema| get(schema, key).is_none()) {
                schemas.iter().for_each(|schema| self.offer(schema, key, Loan { value, schema }));
            }
        }
        self.fields(schemas, words);
    }

    fn fields(&mut self, schemas: &[&'a Json], words: &[&'a Words]) {
        let Inline { fields, named } = Inline::of(schemas);
        if fields.is_empty() && named.is_empty() {
            return;
        }
        let words = self.with_named(words);
        let all = tree::at(tree::at(self.document.0, "components"), "schemas");
        let components = named.into_iter().filter_map(|name| all.get(name)).collect_vec();
        for (&component, &words) in components.iter().cartesian_product(&words) {
            let may_spread = !self.prose.is_in_place && !words.within.is_empty();
            if may_spread && self.seen.insert((address(component), address(words))) {
                self.pending.push_back((component, words));
            }
        }
        for (name, schemas) in fields {
            let said = words.iter().filter_map(|it| it.within.get(name)).collect_vec();
            // A refinement of a component does not repeat what that one says.
            let is_refined =
                components.iter().any(|it| get(tree::at(it, "properties"), name).is_some());
            if !said.is_empty() && !is_refined {
                self.schema(&schemas, &said);
            }
        }
    }

    /// `words`, and those of the schemas that they name, however indirectly.
    fn with_named(&self, words: &[&'a Words]) -> Vec<&'a Words> {
        let (mut all, mut next) = (words.to_vec(), 0);
        while let Some(&words) = all.get(next) {
            for named in words.named.iter().filter_map(|name| self.prose.schemas.get(name)) {
                if !all.iter().any(|it| std::ptr::eq(*it, named)) {
                    all.push(named);
                }
            }
            next += 1;
        }
        all
    }

    /// The loans, but for the examples that our schemas refuse.
    fn granted(self) -> Granted {
        let document = self.document;
        let grant = |((node, key), Loan { value, schema }): ((usize, &str), Loan)| {
            let value = match key {
                "example" => Some(value.clone()).filter(|it| accepts(document, schema, it))?,
                "examples" => {
                    let mut all = value.as_object()?.clone();
                    all.retain(|_, it| {
                        it.get("value").is_some_and(|it| accepts(document, schema, it))
                    });
                    (!all.is_empty()).then_some(Json::Object(all))?
                }
                _ => value.clone(),
            };
            Some((node, (key.to_owned(), value)))
        };
        let granted: Vec<_> = self.loans.into_par_iter().filter_map(grant).collect();
        let mut by_node = Granted::default();
        for (node, entry) in granted {
            by_node.entry(node).or_default().get_mut().push(entry);
        }
        by_node
    }
}

fn accepts(document: Document, schema: &Json, example: &Json) -> bool {
    let options = jsonschema::draft202012::options().should_validate_formats(true);
    let whole = references::bundle(document.0, schema);
    whole.and_then(|it| options.build(&it).ok()).is_some_and(|it| it.is_valid(example))
}

/// Children come first, since a new entry may move its siblings to other addresses.
fn apply(node: &mut Json, granted: &Granted, parallel_levels: usize) {
    let at = address::<Json>(node);
    let object = match node {
        Json::Object(object) => object,
        Json::Array(items) => return items.iter_mut().for_each(|item| apply(item, granted, 0)),
        _ => return,
    };
    match parallel_levels.checked_sub(1) {
        Some(levels) => {
            let values = object.values_mut().collect_vec();
            values.into_par_iter().for_each(|value| apply(value, granted, levels));
        }
        None => object.values_mut().for_each(|value| apply(value, granted, 0)),
    }
    let Some(new) = granted.get(&at) else { return };
    let new = std::mem::take(&mut *new.lock()).into_iter();
    for (key, value) in new.sorted_by(|left, right| left.0.cmp(&right.0)) {
        let heading = object.keys().position(|it| it == "summary" || it == "in");
        match heading.filter(|_| key == "description" && !object.contains_key(&key)) {
            Some(heading) => object.shift_insert(heading + 1, key, value),
            None => object.insert(key, value),
        };
    }
}
