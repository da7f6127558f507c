//! The credentials of which a caller must send one.

use itertools::Itertools;

use super::{Demands, Search};
use crate::http::exchange::Gate;
use crate::http::input::Input;
use crate::http::trial::{Change, Extent, Subject};
use crate::http::{Exchange, Seen};
use crate::libraries::guard::Part;
use crate::typescript::Stranger;

impl<'a> Search<'_, 'a> {
    /// `demands` has the cookie or the `Authorization` that is needed by itself, if there is one.
    pub(super) fn find_login(&self, optional: &[Subject<'a>], demands: &mut Demands<'a>) {
        let is_needed = |it: &Subject| matches!(it, Subject::Input(it) if it.is_needed.get());
        let (needed, ways): (Vec<_>, Vec<_>) =
            optional.iter().copied().filter(Subject::may_prove).partition(is_needed);
        let login = &mut demands.credentials;
        let has_ways = !ways.iter().all(|it| matches!(it, Subject::Login));
        if login.is_empty() && has_ways {
            *login = self.indispensable(&ways);
        }
        let may_lack_gate = has_ways && !login.iter().any(|it| self.is_read_early(it));
        let asked = if may_lack_gate { self.asked_for(&ways) } else { Vec::new() };
        // What only the handler needs comes on top of the login in front of it.
        match (&login[..], &asked[..]) {
            (_, []) if login.iter().any(Subject::is_credential) => {}
            (_, []) => self.key_among(&needed).into_iter().for_each(|key| *login = vec![key]),
            ([] | [Subject::Input(Input { part: Part::Cookies, .. })], _) => *login = asked,
            (_, [Subject::Input(key)]) => demands.key = Some(key),
            _ => {}
        }
        if login.is_empty() {
            // Code reads the `Cookie` header for a language too, so only a login makes it count.
            let is_doubtful =
                |it: &Subject| matches!(it, Subject::Input(it) if !it.is_cookie_header());
            demands.anonymous = ways.iter().any(is_doubtful).then(|| self.whole(&ways));
            demands.needs_secret = demands.anonymous.is_none() && self.has_secret_in_query();
        }
    }

    /// A header without which a caller is refused is a login, whatever its name. Beside a
    /// framework's own schemes it stays a parameter, which its clients and agents can send.
    fn key_among(&self, needed: &[Subject<'a>]) -> Option<Subject<'a>> {
        let is_key = |it: &Subject<'a>| {
            let without = self.whole(&[*it]);
            without.refuses_callers(self.ev) || without.is_diverted(self.ev)
        };
        needed.iter().copied().filter(|_| self.backend.schemes().is_empty()).find(is_key)
    }

    fn has_secret_in_query(&self) -> bool {
        let is_refused = |it: &Exchange| it.has(Seen::PLAIN_401);
        let mut needed = self.exchange.query.members.iter().filter(|it| it.is_needed.get());
        is_refused(self.exchange) && needed.any(|it| is_refused(self.whole(&[Subject::Input(it)])))
    }

    /// Those of which no request succeeds without one, though none is needed by itself.
    fn indispensable(&self, ways: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let credentials = ways.iter().copied().filter(Subject::is_credential).collect_vec();
        let is_login = !credentials.is_empty() || self.exchange.refuses_callers(self.ev);
        if !self.trials.may_succeed(Change::Absent, &credentials) {
            self.without_idle(credentials)
        } else if is_login && !self.trials.may_succeed(Change::Absent, ways) {
            self.without_idle(ways.into())
        } else {
            Vec::new()
        }
    }

    /// Whether a middleware reads it, and not just the handler.
    fn is_read_early(&self, way: &Subject<'a>) -> bool {
        let Subject::Input(input) = way else { return true };
        input.readers.get().is_some_and(|(first, _)| first < self.exchange.position.get())
    }

    /// Those without which a middleware may refuse a request. It is a login, though a setting may turn it off.
    fn asked_for(&self, ways: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let (ev, first) = (self.ev, self.exchange);
        let ways = ways.iter().copied().filter(|it| self.is_read_early(it)).collect_vec();
        if ways.is_empty() || !first.logins.is_empty() || !first.refuses_callers(ev) {
            return Vec::new();
        }
        // A middleware may take the same key from the query.
        let in_query = first.query.members.iter().map(Subject::Input);
        let all =
            ways.iter().copied().chain(in_query.filter(|it| self.is_read_early(it))).collect_vec();
        let with_only = |way: Option<&Subject<'a>>| {
            let change = |it| {
                if Some(it) == way { Change::Strange(Stranger::Truthy) } else { Change::Absent }
            };
            let edits = all.iter().map(|it| (*it, change(it))).collect_vec();
            self.trials.run_with(Change::Absent, &edits, Extent::Middlewares)
        };
        let has_401 = |it: &Exchange<'a>| it.answers(ev, |status| status == 401);
        let stranger = with_only(None);
        if !stranger.refuses_callers(ev) {
            return Vec::new();
        }
        let is_challenged = has_401(stranger);
        // A header may just be logged, or choose a mode by a constant. A key opens one more path
        // through the middleware that refuses, and may still be the wrong one.
        let opens_path = |way: &Subject<'a>| {
            matches!(way, Subject::Input(it) if it.compared.is_empty()) && {
                let holder = with_only(Some(way));
                (is_challenged || has_401(holder)) && holder.gets_further_than(stranger)
            }
        };
        let standard = || ways.iter().filter(|it| it.is_credential() && is_challenged);
        let mut checked = standard().filter(|it| stranger.has_gate_for(it, false)).collect_vec();
        if checked.is_empty() {
            checked.extend(standard().filter(|it| stranger.has_gate_for(it, true)));
        }
        ways.iter().copied().filter(|it| checked.contains(&it) || opens_path(it)).collect()
    }

    /// Of the ways to log in that a request cannot do without, those that let it in.
    fn without_idle(&self, mut ways: Vec<Subject<'a>>) -> Vec<Subject<'a>> {
        for position in (0..ways.len()).rev() {
            let way = ways.remove(position);
            if self.trials.may_succeed(Change::Absent, &ways) {
                ways.insert(position, way);
            }
        }
        ways
    }
}

impl Exchange<'_> {
    /// Whether a middleware that may refuse it reads this or, `by_local`, what an earlier one may have made of this.
    fn has_gate_for(&self, way: &Subject, by_local: bool) -> bool {
        let Subject::Input(input) = way else { return true };
        let Some((first, last)) = input.readers.get() else { return false };
        self.gates
            .iter()
            .any(|it| first <= it.position && (it.position <= last || (by_local && it.reads_local)))
    }

    /// Whether a gate of the other's has more paths on for this one, or lets it by once an earlier one has checked it.
    fn gets_further_than(&self, other: &Self) -> bool {
        let gate = |of: &Self, position| of.gates.iter().find(|it| it.position == position);
        other.gates.iter().any(|theirs| match gate(self, theirs.position) {
            Some(own) => own.ways_on > theirs.ways_on,
            None => {
                let is_check =
                    |it: Gate| it.position < theirs.position && gate(other, it.position).is_none();
                self.position.get() > theirs.position && self.gates.iter().any(is_check)
            }
        })
    }
}
