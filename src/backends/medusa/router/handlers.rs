//! The handlers that a route file exports.

use super::files::File;
use crate::api::Method;
use crate::backends::medusa::flags::Availability;
use crate::diagnostic::Code;
use crate::http;
use crate::http::Findings;
use crate::typescript::{Evaluator, Loc, Module, Site, Value};

#[derive(Clone, Copy)]
pub struct Handler<'r, 'a> {
    pub method: Method,
    pub file: &'r File,
    pub module: &'a Module<'a>,
    pub value: Value<'a>,
    /// Where it is declared, unless it is a member of `module.exports = …`.
    pub site: Option<Site<'a>>,
    pub feature_flag: Option<&'a str>,
}

impl<'a> Handler<'_, 'a> {
    pub fn at(&self) -> Loc<'a> {
        self.site.map_or(self.module.source.start(), Site::at)
    }

    pub fn describe(&self, ev: &Evaluator<'a>) -> http::Handler<'a> {
        let function =
            |value| if let Value::Function(it) = ev.force(value) { Some(it) } else { None };
        // Its annotation, and the declaration beside its compiled code, count before its own signature.
        let annotated = self.site.and_then(|site| ev.declared_type(site));
        let beside =
            self.site.and_then(|site| ev.export(ev.counterpart(site.module)?, site.name()));
        let signatures =
            annotated.into_iter().chain(beside).chain([self.value]).filter_map(function);
        let own = function(self.value).filter(|it| !it.is_nested()).and_then(|it| it.doc());
        let on_exports = ev.export_docs(self.module, self.method.name());
        let docs = self.site.and_then(Site::doc).into_iter().chain(own).chain(on_exports);
        http::Handler {
            remarks: Vec::new(),
            around: Vec::new(),
            value: self.value,
            signatures: signatures.collect(),
            docs: docs.collect(),
            at: self.at(),
        }
    }
}

/// The handlers of one pattern. That of a later file replaces that of an earlier one.
pub fn of<'r, 'a>(
    ev: &Evaluator<'a>,
    files: &'r [File],
    findings: &Findings,
) -> Vec<Handler<'r, 'a>> {
    let mut handlers: Vec<Handler> = Vec::new();
    for file in files.iter().rev() {
        ev.start_task();
        let module = ev.module(&file.path);
        let feature_flag = match Availability::of(ev, module) {
            Availability::Always => None,
            Availability::Flagged(key) => Some(key),
            Availability::Never => continue,
        };
        let names = ev.exported_names(module);
        let at = module.source.start();
        if let Some(error) = module.source.error().filter(|_| module.source.package.is_some()) {
            findings.warn(
                Code::Unresolved,
                at,
                format!("this route is left out: {error}"),
                "Reinstall or rebuild the plugin.",
            );
        }
        if let Some(lost) = ev.lost_star(module) {
            findings.unknown(Code::Unresolved, "what this route exports", lost, at);
        }
        for method in Method::ALL.into_iter().filter(|method| names.contains(&method.name())) {
            let site = ev.export_site(module, method.name());
            let value =
                ev.export(module, method.name()).map_or(Value::Undefined, |it| ev.force(it));
            let is_data = value.is_nullish()
                || value.constant().is_some()
                || matches!(value, Value::Object(_) | Value::List(_));
            let is_replaced = handlers.iter().any(|later| later.method == method);
            if !is_data && !is_replaced && !site.is_some_and(Site::is_ambient) {
                handlers.push(Handler { method, file, module, value, site, feature_flag });
            }
        }
    }
    handlers
}
