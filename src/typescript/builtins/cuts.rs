//! The list and string operations, such as `slice`, with which start-up code turns a file name into
//! the path of a route. In a handler, their exact results are not computed.

use std::ops::Range;

use crate::typescript::eval::{Call, Evaluator};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    fn range_of_slice(&self, length: usize, call: &Call<'a>) -> Option<Range<usize>> {
        let position = |at: usize, usual| match call.args.get(at).map(|it| self.number(*it)) {
            Some(Some(it)) if it < 0.0 => Some(length.saturating_sub(-it as usize)),
            Some(given) => Some(length.min(given? as usize)),
            None => Some(usual),
        };
        Some(position(0, 0)?..position(1, length)?)
    }

    pub(super) fn cut_list(
        &self,
        list: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        (self.is_starting() && !self.in_handler() && matches!(name, "slice" | "pop" | "shift"))
            .then_some(())?;
        let all = self.exact_values(list)?;
        let (taken, rest) = match name {
            "slice" => {
                let part = all.get(self.range_of_slice(all.len(), call)?)?;
                return Some(self.cell(self.list_of(part.iter().copied())));
            }
            "pop" => all.split_last()?,
            _ => all.split_first()?,
        };
        let Value::Cell(slot) = list else { return None };
        self.write(slot, self.list_of(rest.iter().copied()));
        Some(*taken)
    }

    pub(super) fn cut_string(
        &self,
        text: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let is_wanted = self.is_starting() || self.watcher.is_some();
        let text = self.text(text).filter(|it| is_wanted && it.is_ascii())?;
        let found = |at: Option<usize>| Value::Num(at.map_or(-1.0, |it| it as f64));
        let is_negative = |it: &Value<'a>| self.number(*it).is_some_and(|it| it < 0.0);
        Some(match (name, self.force(call.arg(0))) {
            ("substring", _) if call.args.iter().any(is_negative) => return None,
            ("slice" | "substring", _) | ("substr", Value::Num(0.0)) => {
                Value::Str(text.get(self.range_of_slice(text.len(), call)?)?)
            }
            ("charAt", Value::Num(at @ 0.0..)) => Value::Str(text.get(at as usize..=at as usize)?),
            ("indexOf", Value::Str(part)) if call.args.len() == 1 => found(text.find(part)),
            ("lastIndexOf", Value::Str(part)) if call.args.len() == 1 => found(text.rfind(part)),
            ("replace" | "replaceAll", Value::Regex(regex)) => {
                let new = self.text(call.arg(1)).filter(|it| !it.contains('$'))?;
                let limit = usize::from(!regex.flags.contains('g'));
                Value::Str(self.alloc_str(&regex.compile()?.try_replacen(text, limit, new).ok()?))
            }
            _ => return None,
        })
    }
}
