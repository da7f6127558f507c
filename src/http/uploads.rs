//! `req.file` and `req.files`. Each file counts as a field of the body, so that trials can leave it out.

use super::Exchange;
use crate::libraries::guard::FileField;
use crate::libraries::multer;
use crate::typescript::{Evaluator, Loc, Observation, Prop, Props, Value};

impl<'a> Exchange<'a> {
    /// Those that a middleware names. A trial may have begun behind that.
    pub(super) fn file_fields(&self) -> &'a [FileField<'a>] {
        let first = self.trial.map_or(self, |it| it.first);
        first.upload.get().map_or(&[], |(fields, _)| fields)
    }

    fn lacks_file(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> bool {
        self.body.member(ev, name, at).is(Value::Undefined)
    }

    pub(super) fn file(&self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        match self.file_fields() {
            [only] if !only.is_list && self.lacks_file(ev, only.name, at) => Value::Undefined,
            _ => ev.or_undefined(multer::file(ev)),
        }
    }

    pub(super) fn files(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        let list = ev.array_of(multer::file(ev));
        let keyed = |fields: &[FileField<'a>]| {
            let mut props = Props::default();
            for FileField { name, .. } in fields {
                let is_left_out = self.lacks_file(ev, name, at);
                props.set(Prop::optional(name, if is_left_out { Value::Undefined } else { list }));
            }
            props.finish(ev)
        };
        match self.file_fields() {
            fields @ [FileField { is_keyed: true, .. }, ..] => keyed(fields),
            [] if let Some(own) = self.backend.request_member(ev, self, "files", at) => own,
            _ => ev.union([list, Value::UNKNOWN]),
        }
    }

    /// The files of a form whose parser takes any name.
    pub fn files_by_any_name(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        ev.or_null(ev.namespace(move |ev, name| {
            self.takes_form(at);
            if matches!(name, "hasOwnProperty" | "length") {
                return Some(Value::UNKNOWN);
            }
            let sent = self.body.member(ev, name, at);
            ev.observe(sent, Observation::UsedAs(Value::Bytes));
            Some(if sent.is(Value::Undefined) { sent } else { Value::UNKNOWN })
        }))
    }
}
