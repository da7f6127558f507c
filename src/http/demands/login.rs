//! The credentials of which a caller must send one.

use itertools::Itertools;

use super::{Demands, Search};
use crate::http::trial::{Change, Extent, Subject};
use crate::http::{Exchange, Seen};
use crate::libraries::guard::Part;

impl<'a> Search<'_, 'a> {
    /// `demands` has the cookie or the `Authorization` that is needed by itself, if there is one.
    pub(super) fn find_login(&self, optional: &[Subject<'a>], demands: &mut Demands<'a>) {
        let is_needed = |it: &Subject| matches!(it, Subject::Input(it) if it.is_needed.get());
        let (needed, ways): (Vec<_>, Vec<_>) =
            optional.iter().copied().filter(Subject::may_prove).partition(is_needed);
        let has_ways = !ways.iter().all(|it| matches!(it, Subject::Login));
        let login = &mut demands.credentials;
        if login.is_empty() && has_ways {
            *login = self.indispensable(&ways);
        }
        // What only the handler needs comes on top of the login in front of it.
        let is_kept = |it: &Subject<'a>| {
            self.is_read_early(it)
                || matches!(it, Subject::Input(it) if it.is_needed.get() && it.part != Part::Cookies)
        };
        if has_ways
            && !login.iter().any(is_kept)
            && let asked @ [_, ..] = &self.asked_for(&ways)[..]
        {
            *login = asked.into();
        } else if !login.iter().any(Subject::is_credential)
            && let Some(key) = self.key_among(&needed)
        {
            *login = vec![key];
        }
        demands.anonymous = (login.is_empty() && has_ways).then(|| self.whole(&ways));
        demands.needs_secret = demands.credentials.is_empty() && self.has_secret_in_query();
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
        let in_query = first
            .query
            .members
            .iter()
            .map(Subject::Input)
            .filter(|it| self.is_read_early(it))
            .collect_vec();
        let without = |absent: &[Subject<'a>]| match &[absent, &in_query].concat()[..] {
            [] => first,
            all => self.trials.run(Change::Absent, all, Extent::Middlewares),
        };
        let has_401 = |it: &Exchange<'a>| it.answers(ev, |status| status == 401);
        let stranger = without(&ways);
        if !stranger.refuses_callers(ev) {
            return Vec::new();
        }
        // Another header may just be logged, or choose a mode by a constant. A key opens one more
        // path through the middleware that refuses.
        let is_key = |way: &Subject<'a>| {
            matches!(way, Subject::Input(it) if it.compared.is_empty()) && {
                let holder = without(&ways.iter().copied().filter(|it| it != way).collect_vec());
                (has_401(stranger) || has_401(holder)) && holder.gets_further_than(stranger)
            }
        };
        let is_way = |it: &Subject<'a>| {
            (it.is_credential() && has_401(stranger) && stranger.has_gate_for(it)) || is_key(it)
        };
        ways.iter().copied().filter(is_way).collect()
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
    /// Whether a middleware that may refuse it reads this, or what an earlier one has made of this.
    fn has_gate_for(&self, way: &Subject) -> bool {
        let Subject::Input(input) = way else { return true };
        let Some((first, last)) = input.readers.get() else { return false };
        self.gates.iter().any(|it| first <= it.position && (it.position <= last || it.reads_local))
    }

    /// Whether a middleware that may refuse both has more paths on for this one.
    fn gets_further_than(&self, other: &Self) -> bool {
        let mut pairs = self.gates.iter().cartesian_product(other.gates.iter().collect_vec());
        pairs.any(|(own, theirs)| own.position == theirs.position && own.ways_on > theirs.ways_on)
    }
}
