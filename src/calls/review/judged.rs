//! Compares a single call with the routes.

use itertools::Itertools;

use super::hosts::{Host, Hosts};
use super::refused::{self, of_all};
use super::routes::{Answer, Routes};
use super::{Backend, Finding, Kind, name_of, unread};
use crate::api::Operation;
use crate::calls::call::{Call, Read, Request};
use crate::calls::url::{HOLE, shown};

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// We know the call's route, or that it has none.
    Checked,
    /// Its route is known, unless a caller puts more of a path in place of a hole.
    Likely,
    Unresolved,
    Elsewhere,
}

pub struct Judged<'a> {
    pub call: &'a Call,
    pub fate: Fate,
    pub routes: Vec<&'a Operation>,
    pub findings: Vec<Finding<'a>>,
    pub unconfirmed: Vec<Finding<'a>>,
    /// Each read of its reply, with the finding that it is.
    pub reads: Vec<(&'a Read, Option<Finding<'a>>)>,
}

/// One of a call's requests that goes to the backend.
struct Aimed<'a> {
    request: &'a Request,
    path: String,
    answer: Answer<'a>,
}

impl<'a> Judged<'a> {
    pub fn new<'h>(call: &'a Call, backend: &Backend, hosts: &Hosts<'h>, all: &Routes<'a>) -> Self
    where
        'a: 'h,
    {
        let (mut aimed, mut is_sure, mut is_open) = (Vec::new(), true, false);
        for request in &call.requests {
            match hosts.of(call, request) {
                Host::Backend(path, is_backends) => {
                    let answer = match all.answer(request.method, &path) {
                        Answer::None if !is_backends || request.is_altered => Answer::Open,
                        answer => answer,
                    };
                    is_sure &= is_backends && !request.is_altered;
                    is_open |= matches!(answer, Answer::Open);
                    aimed.push(Aimed { request, path, answer });
                }
                host => {
                    is_sure = false;
                    is_open |= matches!(host, Host::Unknown);
                }
            }
        }
        let meant = aimed.iter().filter_map(|it| match &it.answer {
            Answer::Routes(all) => Some(all[0]),
            Answer::Likely(route) => Some(*route),
            _ => None,
        });
        let routes = meant.unique_by(|it| (it.method, &it.path)).collect_vec();
        let fate = match () {
            _ if is_open && routes.is_empty() => Fate::Unresolved,
            _ if aimed.is_empty() => Fate::Elsewhere,
            _ if is_open || aimed.iter().any(|it| it.path.ends_with(HOLE)) => Fate::Likely,
            _ => Fate::Checked,
        };
        let reads = call.reads.iter().map(|it| (it, None)).collect();
        let mut judged =
            Judged { call, fate, routes, findings: Vec::new(), unconfirmed: Vec::new(), reads };
        if is_sure && !is_open {
            judged.find_faults(&aimed, backend, all);
        }
        judged
    }

    /// A fault counts only where each request that the call may send has one.
    fn find_faults(&mut self, aimed: &[Aimed<'a>], backend: &Backend, all: &Routes<'a>) {
        let call = self.call;
        let finding = |kind, route, message| Finding { kind, place: call.place(), route, message };
        if let (Some(Aimed { request, path, .. }), []) = (aimed.first(), &self.routes[..]) {
            let nearest = all.nearest(request.method, path);
            let method = request.method.map_or(String::new(), |it| format!("{} ", it.name()));
            let hint = nearest.map(|it| format!("; the nearest is `{}`", name_of(it)));
            let hint = hint.unwrap_or_default();
            let message = format!("no route answers `{method}{}`{hint}", shown(path));
            let is_sure = call.offers == 0 && !aimed.iter().any(|it| backend.may_serve(&it.path));
            let list = if is_sure { &mut self.findings } else { &mut self.unconfirmed };
            return list.push(finding(Kind::NoRoute, nearest, message));
        }
        let pairs = aimed.iter().map(|it| match &it.answer {
            Answer::Routes(all) => Some(all.iter().map(|route| (it.request, *route)).collect_vec()),
            _ => None,
        });
        let Some(pairs) = pairs.collect::<Option<Vec<_>>>().map(|it| it.concat()) else { return };
        let refusal = pairs.iter().map(|&(request, route)| {
            let cause = refused::by_query(request, route)
                .or_else(|| refused::by_body(request, route, backend.api, backend.is_medusa))?;
            let message = format!("`{}` always refuses this call: {cause}", name_of(route));
            Some(finding(Kind::Refused, Some(route), message))
        });
        let ignored = pairs.iter().map(|&(request, route)| {
            let names = unread::ignored(request, route, backend.api).join(", nor ");
            let message = format!("`{}` never reads {names}", name_of(route));
            (!names.is_empty()).then(|| finding(Kind::Ignored, Some(route), message))
        });
        match of_all(refusal) {
            Some(refusal) if call.offers > 0 => self.unconfirmed.push(refusal),
            refusal => self.findings.extend(refusal.or_else(|| of_all(ignored))),
        }
        for (read, found) in &mut self.reads {
            *found = of_all(pairs.iter().map(|&(_, route)| {
                let others = unread::never_sent(read, route)?;
                let name = read.keys.join(".").replace(".[]", "[]");
                let file = read.place.file.file_name().unwrap_or_default().to_string_lossy();
                let others = match others[..] {
                    [] => "nothing".into(),
                    _ => format!("`{}`", others.join("`, `")),
                };
                let (route_name, line) = (name_of(route), read.place.line);
                let message = format!(
                    "`{route_name}` never sends `{name}`, which {file}:{line} reads; it sends {others}"
                );
                Some(finding(Kind::NeverSent, Some(route), message))
            }));
        }
    }
}
