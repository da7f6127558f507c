//! Notes the calls in which a handler's code ends, by which it is told whether it changes data.

use super::{Call, Evaluator, Reach};
use crate::typescript::distinct::Distinct;
use crate::typescript::value::*;

/// A call whose code is not followed. That of a package's function has no `method`.
#[derive(Clone, Copy)]
pub struct UnreadCall<'a> {
    pub method: &'a str,
    /// The package that it is of, where that shows.
    pub package: Option<&'a str>,
    pub call: Call<'a>,
    /// What it does to stored data, where a library knows.
    pub access: Option<Access<'a>>,
}

#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// Such as `create`. A read has none.
    pub verb: Option<&'a str>,
    pub entity: Option<&'a str>,
}

impl<'a> Evaluator<'a> {
    /// Those that handlers have made since this was last asked.
    pub fn take_unread_calls(&self) -> Vec<UnreadCall<'a>> {
        self.distinct_unread_calls().into_iter().copied().collect()
    }

    /// A helper's calls come again with each recall of it.
    pub(super) fn distinct_unread_calls(&self) -> Vec<&'a UnreadCall<'a>> {
        self.request.unread_calls.take().into_iter().distinct_by(|it| address(*it)).collect()
    }

    pub fn note_unread(&self, method: &'a str, call: &Call<'a>) {
        self.note_unread_of(None, method, call);
    }

    pub(in crate::typescript) fn note_unread_of(
        &self,
        package: Option<&'a str>,
        method: &'a str,
        call: &Call<'a>,
    ) {
        self.note_passed_on(call);
        if self.in_handler() && !self.is_trial() {
            // The call will open the objects that it is given.
            let content =
                |it: &Value<'a>| if let Value::Cell(slot) = it { slot.get() } else { *it };
            let args = self.arena.alloc_slice_fill_iter(call.args.iter().map(content));
            let unread = UnreadCall { method, package, call: Call { args, ..*call }, access: None };
            self.request.unread_calls.borrow_mut().push(self.arena.alloc(unread));
        }
    }

    pub(super) fn package_of(&self, callee: Value<'a>) -> Option<&'a str> {
        match self.force(callee) {
            Value::Function(it) => it.at().source.package,
            other => match other.unknown_part().gap()?.kind {
                GapKind::Package { name, .. } | GapKind::Missing(name) => Some(name),
                _ => None,
            },
        }
    }

    /// A function that takes nothing and fills an empty variable of its file, as `getDb` does, sets the
    /// server up. What it migrates or generates is not the work of the request that happens to be first.
    pub(super) fn apart_from_setup(
        &self,
        call: &Call<'a>,
        work: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        let (calls, has_filled) = (&self.request.unread_calls, &self.request.has_filled_variable);
        let (start, outer) = (calls.borrow().len(), has_filled.replace(false));
        let result = work();
        if has_filled.replace(outer) && call.args.is_empty() {
            let mut position = 0..;
            calls.borrow_mut().retain(|it| position.next() < Some(start) || it.access.is_some());
        }
        result
    }

    /// A library's call goes to the database, where it may fail.
    pub fn note_access(&self, access: Access<'a>, call: &Call<'a>) {
        self.fail_probation();
        self.may_throw_anything();
        self.escape(Value::UNKNOWN, call.args, Reach::empty(), call.at);
        if self.in_handler() && !self.is_trial() {
            let method = self
                .alloc_str(&[access.verb, access.entity].map(Option::unwrap_or_default).concat());
            let unread = UnreadCall { method, package: None, call: *call, access: Some(access) };
            self.request.unread_calls.borrow_mut().push(self.arena.alloc(unread));
        }
    }
}
