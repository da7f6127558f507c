//! The credentials of which a caller must send one.

use itertools::Itertools;

use super::{Demands, Search};
use crate::http::Exchange;
use crate::http::trial::{Change, Extent, Subject};
use crate::libraries::guard::Part;

impl<'a> Search<'_, 'a> {
    /// `demands` has the cookie or the `Authorization` that is needed by itself, if there is one.
    pub(super) fn find_login(&self, optional: &[Subject<'a>], demands: &mut Demands<'a>) {
        let is_needed = |it: &Subject| matches!(it, Subject::Input(it) if it.is_needed.get());
        let (needed, ways): (Vec<_>, Vec<_>) =
            optional.iter().copied().filter(Subject::may_prove).partition(is_needed);
        if let Some(first) = demands.credentials.first() {
            // A cookie that only the handler needs goes with whatever login is in front of it.
            let handler = self.exchange.position.get();
            let is_handlers = matches!(first, Subject::Input(it) if it.part == Part::Cookies && it.readers.get().is_some_and(|(first, _)| first == handler));
            if is_handlers && let asked @ [_, ..] = &self.asked_for(&ways)[..] {
                demands.credentials = asked.into();
            }
            return;
        }
        // A header without which a caller is refused is a login, whatever its name. Beside a
        // framework's own schemes it stays a parameter, which its clients and agents can send.
        let is_key = |it: &&Subject<'a>| {
            let without = self.whole(&[**it]);
            without.refuses_callers(self.ev) || without.is_diverted(self.ev)
        };
        if let Some(key) = needed.iter().filter(|_| self.backend.schemes().is_empty()).find(is_key)
        {
            return demands.credentials.push(*key);
        }
        if ways.iter().all(|it| matches!(it, Subject::Login)) {
            return;
        }
        let credentials = ways.iter().copied().filter(Subject::is_credential).collect_vec();
        let is_login = !credentials.is_empty() || self.exchange.refuses_callers(self.ev);
        if !self.trials.may_succeed(Change::Absent, &credentials) {
            demands.credentials = self.without_idle(credentials);
        } else if is_login && !self.trials.may_succeed(Change::Absent, &ways) {
            demands.credentials = self.without_idle(ways);
        } else {
            demands.credentials = self.asked_for(&ways);
            demands.anonymous = demands.credentials.is_empty().then(|| self.whole(&ways));
        }
    }

    /// Those without which a middleware may refuse a request. It is a login, though a setting may turn it off.
    fn asked_for(&self, ways: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let (ev, first) = (self.ev, self.exchange);
        let is_early = |it: &Subject| match it {
            Subject::Input(it) => it.readers.get().is_some_and(|(at, _)| at < first.position.get()),
            _ => true,
        };
        let ways = ways.iter().copied().filter(is_early).collect_vec();
        if ways.is_empty() || !first.logins.is_empty() || !first.refuses_callers(ev) {
            return Vec::new();
        }
        let without = |absent: &[Subject<'a>]| match absent {
            [] => first,
            _ => self.trials.run(Change::Absent, absent, Extent::Middlewares),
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
        let is_way = |it: &Subject<'a>| (it.is_credential() && has_401(stranger)) || is_key(it);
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
    /// Whether a middleware that may refuse both has more paths on for this one.
    fn gets_further_than(&self, other: &Self) -> bool {
        let mut pairs = self.gates.iter().cartesian_product(other.gates.iter().collect_vec());
        pairs.any(|(own, theirs)| own.position == theirs.position && own.ways_on > theirs.ways_on)
    }
}
