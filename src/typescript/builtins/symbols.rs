//! Symbols, which projects use as the tokens of providers and the keys of metadata.

use better_any::tid;

use crate::typescript::eval::Evaluator;
use crate::typescript::native::Native;
use crate::typescript::value::Value;

/// With its key, where `Symbol.for` has made it.
pub struct Symbol<'a>(pub Option<&'a str>);
tid!(Symbol<'a>);

impl<'a> Native<'a> for Symbol<'a> {
    fn type_name(&self) -> Option<&'static str> {
        Some("symbol")
    }
}

impl<'a> Evaluator<'a> {
    /// The global `Symbol`. `unknown` stands for its other members.
    pub(super) fn symbol_function(&self, unknown: Value<'a>) -> Value<'a> {
        let registered = self.function(move |ev, call| {
            ev.text(call.arg(0)).map_or(unknown, |key| ev.native(Symbol(Some(key))))
        });
        self.function_with(
            |ev, _| ev.native(Symbol(None)),
            move |_, name| Some(if name == "for" { registered } else { unknown }),
        )
    }
}
