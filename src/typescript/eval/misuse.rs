//! What a library needs to tell that code surely throws, and that its caller fails by it.

use super::{Evaluator, Reach};
use crate::typescript::files::Loc;
use crate::typescript::native::Usage;
use crate::typescript::syntax;
use crate::typescript::value::Value;

impl<'a> Evaluator<'a> {
    /// Throws, where the request knows that this very value cannot be used so.
    pub(in crate::typescript) fn is_misused(&self, value: Value<'a>, usage: Usage) -> bool {
        let request = self.request.context.get().and_then(Value::as_tracked);
        request.is_some_and(|it| it.refuses(self, value, usage))
    }

    /// Code sets members of a value by names that are not known, which matters if it is the request.
    pub(in crate::typescript) fn may_set_members(&self, target: Value<'a>, at: Loc<'a>) {
        if matches!(target, Value::Native(it) if it.reach().contains(Reach::LOCALS)) {
            self.escape(Value::UNKNOWN, &[], Reach::LOCALS, at);
        }
    }

    /// Whether the call at `at`, or one that is running, may fail without its caller.
    pub fn may_run_unawaited(&self, at: Loc<'a>) -> bool {
        let stack = self.request.call_stack.borrow();
        stack.iter().map(|frame| frame.called_at).chain([at]).any(|Loc { source, pos }| {
            syntax::unawaited_calls(source.path, source.text()).iter().any(|it| it.contains(&pos))
        })
    }
}
