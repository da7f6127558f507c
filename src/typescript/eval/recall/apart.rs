//! Work that a stand-in does apart from any request, such as building a validator.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::KEPT_PER_KEY;
use crate::typescript::eval::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::value::*;

/// By a function's code, copies of the latest ones that requests have made, each with its result.
pub type Results<'a> = RefCell<FxHashMap<usize, Vec<(Value<'a>, Value<'a>)>>>;
/// By the things that work is done for, its options and its result.
pub type Keyed<'a> = RefCell<FxHashMap<Vec<Identity<'a>>, Vec<(Value<'a>, Value<'a>)>>>;

impl<'a> Evaluator<'a> {
    /// One result for the same things and like options. `work` gets options that nothing changes.
    pub fn once<const N: usize>(
        &self,
        things: [Value<'a>; N],
        options: Value<'a>,
        work: impl FnOnce(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let key = things.map(|it| self.resolve(it).identity());
        let options = self.deep_copy(options);
        let known = self.memory.once.borrow().get(&key[..]).cloned().unwrap_or_default();
        if let Some((_, result)) = known.into_iter().find(|(it, _)| self.are_alike(*it, options)) {
            return result;
        }
        let result = work(options);
        let mut all = self.memory.once.borrow_mut();
        let kept = all.entry(key.to_vec()).or_default();
        kept.truncate(KEPT_PER_KEY - 1);
        kept.insert(0, (options, result));
        result
    }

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
