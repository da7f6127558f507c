//! Calls for data into a package whose code is read, such as the client of a service.
//!
//! Such code is read for the schemas that it builds, and the rest of it is vast. So a call has few
//! steps, and past those it escapes as a call into any other package does.

use super::escapes::given;
use super::giving_up::Mutation;
use super::{Call, Evaluator};
use crate::typescript::distinct::Distinct;
use crate::typescript::value::{Closure, Slot, Value};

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
                    return self.escape_into_package(
                        closure,
                        call,
                        callbacks_in_reach(closure, call),
                    );
                }
                let outer_start = budget.data_call_start.get();
                (Some(PackageCall { outer_start, cuts: 0 }), Some(budget.own_steps.get()))
            }
            _ => return follow(),
        };
        // First, since what is passed over opens its arguments.
        let callbacks = inner.map(|_| callbacks_in_reach(closure, call)).unwrap_or_default();
        budget.package_call.set(inner);
        let outer_start = budget.data_call_start.replace(start);
        let result = follow();
        budget.data_call_start.set(outer_start);
        if budget.package_call.replace(around).is_some_and(|it| it.cuts > 0) && !self.has_ended() {
            self.escape_into_package(closure, call, callbacks);
        }
        result
    }

    /// The package may call any of these functions, and change its own object too.
    fn escape_into_package(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        mut callbacks: Vec<Value<'a>>,
    ) -> Value<'a> {
        let among_arguments = given(call.args);
        callbacks.retain(|callback| !among_arguments.iter().any(|it| it.is(*callback)));
        let args = self.alloc_slice(&[call.args, &callbacks].concat());
        closure
            .receiver(call)
            .into_iter()
            .for_each(|it| self.may_have_changed(as_cell(it), Mutation::Changes));
        self.call_signature(closure, &Call { args, ..*call })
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

fn as_cell(value: Value) -> Value {
    if let Value::Instance(it) = value { Value::Cell(it.state) } else { value }
}

/// The project's functions among the arguments, and those that the package's object or function keeps.
fn callbacks_in_reach<'a>(closure: &Closure<'a>, call: &Call<'a>) -> Vec<Value<'a>> {
    let mut held = call.args.to_vec();
    held.extend(closure.scope.variables().filter(|it| !it.is_shared()).map(Slot::get));
    if let Some(Value::Cell(state)) = closure.receiver(call).map(as_cell)
        && let (false, Value::Object(fields)) = (state.is_shared(), state.get())
    {
        held.extend(fields.props.iter().map(|it| it.value));
    }
    let is_own = |it: &Value| matches!(it, Value::Function(it) if it.at().source.package.is_none());
    given(&held).into_iter().filter(is_own).distinct_by(|it| it.identity()).collect()
}
