//! Calls for data into a package whose code is read, such as the client of a service.
//!
//! Such code is read for the schemas that it builds, and the rest of it is vast. So a call has few
//! steps, and past those it escapes as a call into any other package does.

use super::escapes::given;
use super::{Call, Evaluator};
use crate::typescript::value::{Closure, Value};

#[derive(Clone, Copy)]
pub struct PackageCall {
    /// When the project's call for data that is around it began.
    outer_start: Option<usize>,
    /// How many of the package's functions have been passed over.
    cuts: usize,
}

impl<'a> Evaluator<'a> {
    /// Follows a call. The project's callbacks have the project's steps again.
    #[inline]
    pub(super) fn across_packages(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        follow: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        let (budget, source) = (&self.budget, closure.at().source);
        let around = budget.package_call.get();
        let (inner, start) = match around {
            Some(it) if source.package.is_none() => (None, it.outer_start),
            None if source.is_for_schemas && self.is_for_package_data(closure, call) => {
                if self.is_too_costly() {
                    return self.call_signature(closure, call);
                }
                let outer_start = budget.data_call_start.get();
                (Some(PackageCall { outer_start, cuts: 0 }), Some(budget.own_steps.get()))
            }
            _ => return follow(),
        };
        // What is passed over opens its arguments, and the functions among them would be lost.
        let functions = || given(call.args).into_iter().filter(|it| it.is_function());
        let callbacks: Vec<_> = inner.iter().flat_map(|_| functions()).collect();
        budget.package_call.set(inner);
        let outer_start = budget.data_call_start.replace(start);
        let result = follow();
        budget.data_call_start.set(outer_start);
        if budget.package_call.replace(around).is_some_and(|it| it.cuts > 0) && !self.has_ended() {
            let lost = callbacks.into_iter().filter(|old| !functions().any(|it| it.is(*old)));
            let args = self.alloc_slice(&call.args.iter().copied().chain(lost).collect::<Vec<_>>());
            self.call_signature(closure, &Call { args, ..*call });
        }
        result
    }

    fn is_for_package_data(&self, closure: &Closure<'a>, call: &Call<'a>) -> bool {
        self.in_handler()
            && !call.has_tracked()
            && !closure.scope.holds_request()
            && !given(call.args).iter().any(|it| it.is_request())
    }

    /// A function is passed over. False unless the call into its package answers for that.
    pub(super) fn cut_package_call(&self) -> bool {
        self.budget.package_call.update(|it| it.map(|it| PackageCall { cuts: it.cuts + 1, ..it }));
        self.in_package_call()
    }

    pub(super) fn package_cuts(&self) -> usize {
        self.budget.package_call.get().map_or(0, |it| it.cuts)
    }

    pub(super) fn in_package_call(&self) -> bool {
        self.budget.package_call.get().is_some()
    }
}
