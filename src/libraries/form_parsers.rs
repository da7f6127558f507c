//! `busboy` and `formidable`, which read a multipart body from within a handler.

use super::guard::{Guard, GuardKind};
use crate::typescript::{Call, Evaluator, Library, Loc, Observation, Space, Value};

pub struct FormParsers;

impl<'a> Library<'a> for FormParsers {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_parser = matches!(specifier, "busboy" | "@fastify/busboy" | "formidable")
            && matches!(name, "default" | "Busboy" | "formidable" | "IncomingForm");
        (is_parser && space == Space::Value).then(|| ev.function(parser))
    }
}

fn parser<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let upload = Guard::value(ev, GuardKind::Upload(&[]), call.at);
    ev.context().into_iter().for_each(|request| ev.observe(request, Observation::Passed(upload)));
    Value::UNKNOWN
}
