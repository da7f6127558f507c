//! Decides whether a request goes to the backend. A base URL is judged by the paths that are called on
//! it, and never by the name of its variable.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use super::Backend;
use super::routes::{self, Answer, Routes};
use crate::backends::next;
use crate::calls::call::{Base, Call, Request};
use crate::calls::url::HOLE;
use crate::document::paths::segments;
use crate::project::Manifest;

/// A front end that depends on one of these answers requests itself.
const SERVERS: [&str; 10] = [
    "next",
    "nuxt",
    "astro",
    "express",
    "hono",
    "fastify",
    "@sveltejs/kit",
    "@remix-run/react",
    "@react-router/dev",
    "@tanstack/react-start",
];
/// What Medusa serves beside its routes.
const MEDUSAS_OTHERS: [&str; 3] = ["health", "static", "app"];

pub enum Host {
    /// It goes to the backend. Holds the whole path, and whether that is certain.
    Backend(String, bool),
    Other,
    Unknown,
}

/// A base with the package that uses it, or with the file where it has no name.
type Key<'a> = (&'a Base, &'a Path);

/// What the backend's paths have before those of a base's calls, and whether the base surely is its.
type Verdict = (String, bool);

pub struct Hosts<'a> {
    backend: &'a Backend<'a>,
    routes: &'a Routes<'a>,
    verdicts: BTreeMap<Key<'a>, Verdict>,
    /// The packages with a server of their own, each with the routes that it is known to have.
    servers: BTreeMap<&'a Path, Vec<next::File>>,
}

fn key<'a>(call: &'a Call, request: &'a Request) -> Key<'a> {
    let file = call.stack.last().filter(|_| request.base == Base::Unknown);
    (&request.base, file.map_or(&call.package, |it| &it.file))
}

impl<'a> Hosts<'a> {
    pub fn new(calls: &[&'a Call], backend: &'a Backend<'a>, routes: &'a Routes<'a>) -> Self {
        let requests =
            calls.iter().flat_map(|call| call.requests.iter().map(|it| (key(call, it), it)));
        let by_base = requests.filter(|(key, _)| *key.0 != Base::Page);
        let prefixes = routes.prefixes();
        let judged = |(key, all): (_, Vec<_>)| Some((key, verdict(&all, &prefixes, routes)?));
        let has_server = |folder: &&Path| {
            let manifest = Manifest::read(folder).ok().flatten().unwrap_or_default();
            *folder != backend.root && SERVERS.iter().any(|it| manifest.range(it).is_some())
        };
        let servers = calls.iter().map(|it| &*it.package).unique().filter(has_server);
        Hosts {
            backend,
            routes,
            verdicts: by_base.into_group_map().into_iter().filter_map(judged).collect(),
            servers: servers.map(|it| (it, next::find_files(it).unwrap_or_default())).collect(),
        }
    }

    pub fn of(&self, call: &'a Call, request: &'a Request) -> Host {
        let Request { path, method, base, .. } = request;
        let is_served = |path: &str| !matches!(self.routes.answer(*method, path), Answer::None);
        if request.is_sdks {
            let is_other = segments(path).next().is_some_and(|it| MEDUSAS_OTHERS.contains(&it));
            let is_backends = self.backend.is_medusa && (!is_other || is_served(path));
            return if is_backends { Host::Backend(path.clone(), true) } else { Host::Other };
        }
        let (prefix, is_sure) = match (base, self.verdicts.get(&key(call, request))) {
            (Base::Page, _) => match self.servers.get(&*call.package) {
                Some(own) if own.iter().any(|it| is_own(it, path)) || !is_served(path) => {
                    return Host::Other;
                }
                // It may pass the call on.
                Some(_) => ("", false),
                None if call.package.join("public").join(path.trim_matches('/')).is_file() => {
                    return Host::Other;
                }
                None => ("", true),
            },
            // It may be the backend in production, whose code need not be this.
            (Base::Remote(_), Some((prefix, true))) if is_served(&[prefix, &**path].concat()) => {
                (prefix.as_str(), false)
            }
            (Base::Remote(_), _) => return Host::Other,
            _ if path.trim_matches([HOLE, '/']).is_empty() => return Host::Unknown,
            (_, Some((prefix, is_sure))) => (prefix.as_str(), *is_sure),
            (Base::Unknown, None) => return Host::Unknown,
            (_, None) => return Host::Other,
        };
        let path = [prefix, if path.starts_with(['/', HOLE]) { "" } else { "/" }, path].concat();
        match self.routes.has_audience(&path) || is_served(&path) {
            true => Host::Backend(path, is_sure),
            false if *base == Base::Unknown => Host::Unknown,
            false => Host::Other,
        }
    }
}

fn is_own(route: &next::File, path: &str) -> bool {
    let expected = segments(&route.pattern).map(|it| if it.starts_with(':') { "{}" } else { it });
    routes::fits(&expected.collect_vec(), route.catch_all.is_some(), &segments(path).collect_vec())
}

/// `None` where too few of a base's paths are the backend's.
fn verdict(requests: &[&Request], prefixes: &[String], routes: &Routes) -> Option<Verdict> {
    if requests.iter().any(|it| it.is_sdks && it.base != Base::Unknown) {
        return Some((String::new(), true));
    }
    let fixed = |path: &str| segments(path).filter(|it| !it.contains(HOLE)).count();
    let all = requests.iter().filter(|it| !it.is_sdks && fixed(&it.path) > 0);
    let all = all.filter_map(|it| Some((it.method?, &it.path))).unique().collect_vec();
    let served = |prefix: &String| {
        let fits = |(method, path): &&(_, &String)| match routes
            .answer(Some(*method), &format!("{prefix}/{path}"))
        {
            // A route that takes any path shows nothing.
            Answer::Routes(all) => {
                fixed(&all[0].path.replace('{', "\0")) >= fixed(prefix) + fixed(path)
            }
            Answer::Likely(_) => true,
            _ => false,
        };
        all.iter().filter(fits).map(|it| it.1).collect_vec()
    };
    let (prefix, served) =
        prefixes.iter().rev().map(|it| (it, served(it))).max_by_key(|it| it.1.len())?;
    let is_sure = served.iter().unique().count() > 2
        || (prefix.is_empty() && served.iter().any(|it| fixed(it) > 1));
    // What has no name may differ from call to call, and may hold any part of the path.
    let is_named = requests.iter().all(|it| it.base != Base::Unknown);
    (!served.is_empty() && 2 * served.len() >= all.len())
        .then(|| (prefix.clone(), is_sure && (is_named || prefix.is_empty())))
}
