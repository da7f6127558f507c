//! Work that a stand-in does apart from any request, such as building a validator.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::KEPT_PER_KEY;
use crate::typescript::eval::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::value::*;

/// By a function's code, copies of the latest ones that requests have made, each with its result.
pub type Results<'a> = RefCell<FxHashMap<usize, Vec<(Value<'a>, Value<'a>)>>>;

impl<'a> Evaluator<'a> {
    /// Calls a function that changes nothing as shared work, and once for the same variables.
    pub fn call_apart(&self, function: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let run = |function| self.shared(|| self.apply(function, &[], at));
        let (Value::Function(closure), true) = (function, self.in_handler()) else {
            return run(function);
        };
        // No recording sees what shared work reads. It does see what is copied.
        let Some(&[copy]) = self.copies(&[function], &|_| None).as_deref() else {
            self.spoil(|_| true);
            return run(function);
        };
        let known = self.memory.apart.borrow().get(&closure.code()).cloned().unwrap_or_default();
        if let Some((_, result)) = known.into_iter().find(|(it, _)| self.are_alike(*it, copy)) {
            return result;
        }
        let result = run(copy);
        let mut all = self.memory.apart.borrow_mut();
        let kept = all.entry(closure.code()).or_default();
        kept.truncate(KEPT_PER_KEY - 1);
        kept.insert(0, (copy, result));
        result
    }
}
