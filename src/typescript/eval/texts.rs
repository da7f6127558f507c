//! Texts of which the start knows only some parts, such as `/files/${tenant}`.

use better_any::tid;
use itertools::Itertools;

use super::Evaluator;
use crate::typescript::native::{Data, Native};
use crate::typescript::value::Value;

/// It stands in a likely text where a part is known only at run time.
pub const UNKNOWN_PART: char = '\0';
const MAX_CHOICES: usize = 8;
const MAX_LENGTH: usize = 2000;

/// Any string, to all but those who ask for its likely texts.
struct Sketch<'a>(&'a [&'a str]);
tid!(Sketch<'a>);

impl<'a> Native<'a> for Sketch<'a> {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Sketch<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }
}

impl<'a> Evaluator<'a> {
    /// What a text is likely to be. `process.env.PREFIX || "/api"` is taken at its default.
    pub fn likely_texts(&self, value: Value<'a>) -> Vec<&'a str> {
        let each = |case| match self.downcast::<Sketch>(case) {
            Some(sketch) => sketch.0.to_vec(),
            None => self.key_text(case).into_iter().collect(),
        };
        let all = self.cases(value).into_iter().flat_map(each).unique().collect_vec();
        let known = all.iter().copied().filter(|it| !it.contains(UNKNOWN_PART)).collect_vec();
        [known, all].into_iter().find(|it| !it.is_empty()).unwrap_or(vec!["\0"])
    }

    /// The string that these parts make, of which some are not known. Only a path is worth a sketch.
    pub(in crate::typescript) fn sketch(&self, parts: &[Value<'a>]) -> Value<'a> {
        if let Some(watcher) = self.watcher {
            return watcher.text(self, parts);
        }
        if !self.is_starting() || self.in_handler() {
            return Value::String;
        }
        let choices = parts.iter().map(|it| self.likely_texts(*it)).multi_cartesian_product();
        let texts = choices.take(MAX_CHOICES + 1).map(|it| it.concat()).collect_vec();
        let is_path = |it: &String| {
            it.contains('/')
                && !it.contains([' ', '\n'])
                && !it.contains("://")
                && it.len() < MAX_LENGTH
        };
        if texts.len() > MAX_CHOICES || !texts.iter().any(is_path) {
            return Value::String;
        }
        self.native(Sketch(
            self.alloc_slice(&texts.iter().map(|it| self.alloc_str(it)).collect_vec()),
        ))
    }
}
