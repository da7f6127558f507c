//! Reads the entries of a `middlewares.ts`.

use crate::api::Method;
use crate::backends::medusa::Medusa;
use crate::backends::medusa::flags::Availability;
use crate::backends::medusa::middlewares::IS_DEFINED;
use crate::backends::medusa::release::RouterRules;
use crate::diagnostic::Code;
use crate::http::Findings;
use crate::http::matcher::Matcher;
use crate::http::pattern::Grammar;
use crate::libraries::guard::Guard;
use crate::typescript::{Evaluator, Loc, Presence, Value};

pub struct Entry<'a> {
    /// `None` for a `RegExp`.
    pub text: Option<&'a str>,
    pub matcher: Matcher<'a>,
    /// In upper case. `None` where it names none.
    pub methods: Option<Vec<String>>,
    pub middlewares: Value<'a>,
    pub additional_data: Option<Value<'a>>,
    pub has_policies: bool,
    pub may_keep_raw_body: bool,
    /// False where a condition decides whether it is in the list.
    pub is_sure: bool,
    /// The `middlewares.ts` that lists it.
    pub file: Loc<'a>,
}

#[derive(Default)]
pub struct Entries<'a> {
    pub all: Vec<Entry<'a>>,
    /// Some could not be read, and are left out.
    pub has_unknown: bool,
}

impl Entry<'_> {
    fn names(&self, method: &str) -> bool {
        self.methods.as_ref().is_none_or(|methods| methods.iter().any(|it| it == method))
    }

    pub fn is_mount(&self) -> bool {
        self.names("USE")
    }

    pub fn covers(&self, method: Method) -> bool {
        // Express lets what is registered for GET take HEAD too.
        self.is_mount()
            || self.names("ALL")
            || self.names(method.name())
            || (method == Method::Head && self.names("GET"))
    }
}

impl<'a> Entries<'a> {
    pub fn read(
        &mut self,
        ev: &Evaluator<'a>,
        medusa: &'a Medusa<'a>,
        file: &str,
        findings: &Findings,
    ) {
        ev.start_task();
        let module = ev.module(file);
        let at = module.source.start();
        if matches!(Availability::of(ev, module), Availability::Never) {
            return;
        }
        let rules = medusa.release.rules();
        // Unlike an import, Medusa does not take `module.exports` for the default.
        let has_default = ev.exported_names(module).contains(&"default");
        let config = ev
            .export(module, "default")
            .filter(|_| has_default)
            .map_or(Value::Undefined, |it| ev.force(it));
        if config.is_open() {
            self.has_unknown = true;
            return findings.unknown(
                Code::UnknownMiddleware,
                "the list of middlewares",
                config,
                at,
            );
        }
        let Some(routes) = ev.field(config, "routes") else {
            if module.source.mentions("matcher") {
                let message = "Medusa loads no middleware from this file, as its default export has no `routes`";
                findings.warn(
                    Code::UnloadedMiddlewares,
                    at,
                    message.into(),
                    "Export `defineMiddlewares({ routes })` as the default.",
                );
            }
            return;
        };
        if let Some(handler) =
            ev.field(config, "errorHandler").filter(|it| ev.truth(*it) != Some(false))
        {
            medusa.error_handler.set(Some(handler));
        }
        let takes_singular = ev.field(config, IS_DEFINED).is_some();
        for item in ev.iterate(routes) {
            ev.start_task();
            let cases = ev.cases(item.value);
            let is_sure = item.presence == Presence::One && cases.len() == 1;
            for case in cases.into_iter().filter(|case| ev.truth(*case) != Some(false)) {
                match entry(ev, rules, case, takes_singular, at) {
                    Ok(entry) => self.all.push(Entry { is_sure, ..entry }),
                    Err((what, unknown)) => {
                        self.has_unknown = true;
                        let middlewares =
                            ev.iterate(ev.field(case, "middlewares").unwrap_or(Value::Undefined));
                        let near =
                            middlewares.iter().find_map(|item| ev.downcast::<Guard>(item.value));
                        findings.unknown(
                            Code::UnknownMiddleware,
                            what,
                            unknown,
                            near.map_or(at, |guard| guard.at),
                        );
                    }
                }
            }
        }
    }
}

/// The error tells which part is not known. Only `defineMiddlewares` takes `method` for `methods`.
fn entry<'a>(
    ev: &Evaluator<'a>,
    rules: RouterRules,
    value: Value<'a>,
    takes_singular: bool,
    file: Loc<'a>,
) -> Result<Entry<'a>, (&'static str, Value<'a>)> {
    let written =
        ev.force(ev.field(value, "matcher").ok_or(("a middleware entry", ev.force(value)))?);
    let text = match written {
        Value::Regex(regex) if !rules.keeps_regex => {
            Some(ev.alloc_str(&format!("/{}/{}", regex.source, regex.flags)))
        }
        _ => ev.text(written),
    };
    let matcher = match (text, written) {
        (Some("/"), _) if !rules.keeps_root => Some(Matcher::Nothing),
        (Some(text), _) if text.starts_with(char::is_alphanumeric) => Some(Matcher::Nothing),
        (Some(text), _) => Matcher::of_text(
            text,
            if rules.is_express_5 { Grammar::Express5 } else { Grammar::Express4 },
        ),
        (None, Value::Regex(regex)) => Matcher::of_regex(regex),
        _ => None,
    };
    let methods =
        ev.field(value, "methods").or_else(|| ev.field(value, "method").filter(|_| takes_singular));
    let names = |methods: Value<'a>| {
        let all = ev.exact_values(methods).unwrap_or_else(|| vec![methods]);
        let names = all.into_iter().map(|name| ev.text(name).map(str::to_uppercase));
        names.collect::<Option<_>>().ok_or(("a middleware's method", ev.force(methods)))
    };
    Ok(Entry {
        text,
        matcher: matcher.ok_or(("a middleware's matcher", written))?,
        methods: methods.map(names).transpose()?,
        // Most of core's are never needed, and nor are the files of their validators.
        middlewares: ev.lazy(move |ev| ev.field(value, "middlewares").unwrap_or(Value::Undefined)),
        additional_data: ev.field(value, "additionalDataValidator"),
        has_policies: matches!(ev.force(value), Value::Object(it) if ev.prop(it, "policies").is_some()),
        may_keep_raw_body: may_hold(ev, value, "bodyParser")
            .is_some_and(|it| may_hold(ev, it, "preserveRawBody").is_some()),
        is_sure: true,
        file,
    })
}

/// A setting, unless it is surely missing or off.
fn may_hold<'a>(ev: &Evaluator<'a>, holder: Value<'a>, name: &str) -> Option<Value<'a>> {
    let setting = match ev.force(holder) {
        Value::Object(object) => ev.prop(object, name).map(|it| it.value).or(object.rest)?,
        _ => Value::UNKNOWN,
    };
    (ev.truth(setting) != Some(false)).then_some(setting)
}
