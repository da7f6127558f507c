//! `multer`, whose middlewares take files from a multipart body.

use super::guard::{FileField, Guard, GuardKind};
use crate::typescript::{Call, Evaluator, Library, Loc, Prop, Space, Value};

pub struct Multer;

impl<'a> Library<'a> for Multer {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let uploader = |ev: &Evaluator<'a>, _: &Call<'a>| {
            ev.namespace(|ev, method| Some(ev.function(move |ev, call| upload(ev, method, call))))
        };
        ((specifier, name, space) == ("multer", "default", Space::Value))
            .then(|| ev.function(uploader))
    }
}

fn upload<'a>(ev: &Evaluator<'a>, method: &str, call: &Call<'a>) -> Value<'a> {
    let given = call.arg(0);
    let names = match method {
        "fields" => ev.iterate(given).iter().filter_map(|it| ev.field(it.value, "name")).collect(),
        _ => vec![given],
    };
    let (is_list, is_keyed) = (method != "single", method == "fields");
    let field = |name| Some(FileField { name: ev.text(name)?, is_list, is_keyed });
    let fields: Vec<_> = names.into_iter().filter_map(field).collect();
    Guard::value(ev, GuardKind::Upload(ev.alloc_slice(&fields)), call.at)
}

/// What `req.file` holds.
pub fn file<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    let texts = ["fieldname", "originalname", "encoding", "mimetype"]
        .map(|it| Prop::new(it, Value::String));
    // Its storage gives it either a buffer or a place on disk.
    let stored = ["destination", "filename", "path"].map(|it| Prop::optional(it, Value::String));
    let content = [Prop::new("size", Value::Number), Prop::optional("buffer", Value::Bytes)];
    ev.object(&[&texts[..], &stored, &content].concat())
}
