//! What `next.config` does to the paths of routes.

use std::path::Path;

use better_any::tid;
use itertools::Itertools;

use crate::backends::paths::{flattened, joined};
use crate::diagnostic::Code;
use crate::http::matcher::{Matcher, expression};
use crate::http::pattern::{Grammar, Token, parse, sample, spelled};
use crate::http::{Findings, Route};
use crate::typescript::{Call, Data, Evaluator, Loc, Native, Regex, UNKNOWN_PART, Value};

#[derive(Default)]
pub struct Config<'a> {
    pub base: &'a str,
    has_trailing_slash: bool,
    redirects: Vec<Rule<'a>>,
    rewrites: Vec<Rule<'a>>,
}

struct Rule<'a> {
    source: &'a str,
    matcher: Matcher<'a>,
    destination: &'a str,
    status: f64,
    /// It is tried before the files are.
    is_early: bool,
    /// It asks for a host, a header or a cookie.
    is_conditional: bool,
    at: Loc<'a>,
}

/// An export of a package that the configuration imports. It is taken to give back the
/// configuration that it wraps, with nothing changed that bears on paths.
struct Plugin<'a>(Value<'a>);
tid!(Plugin<'a>);

pub fn plugin<'a>(ev: &Evaluator<'a>, specifier: &str, at: Loc<'a>) -> Option<Value<'a>> {
    let is_config = Path::new(at.source.path).file_stem().is_some_and(|it| it == "next.config");
    let is_nodes = specifier.starts_with("node:") || ["fs", "path", "url"].contains(&specifier);
    (is_config && !is_nodes && !ev.sources.is_own(at.source.folder(), specifier))
        .then(|| ev.native(Plugin(Value::UNKNOWN)))
}

impl<'a> Native<'a> for Plugin<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let wrapped = call.args.iter().find(|it| !matches!(ev.force(**it), Value::List(_)));
        ev.native(Plugin(wrapped.copied().unwrap_or(Value::UNKNOWN)))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, _: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(self.call(ev, call))
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Plugin<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        self.0
    }
}

/// The objects that a value, or the function that it is, may give.
fn objects<'a>(ev: &Evaluator<'a>, value: Value<'a>, at: Loc<'a>) -> Vec<Value<'a>> {
    let each = |case| match ev.force(case) {
        Value::Function(_) => objects(
            ev,
            ev.apply(case, &[Value::Str("phase-production-server"), Value::UNKNOWN], at),
            at,
        ),
        Value::Native(_) if let Some(Plugin(inner)) = ev.downcast(case) => objects(ev, *inner, at),
        module @ Value::Module(_) => objects(ev, ev.default_of(module), at),
        Value::Object(_) | Value::List(_) => vec![case],
        _ => Vec::new(),
    };
    ev.deeper(|| ev.cases(ev.awaited(value)).into_iter().flat_map(each).collect())
        .unwrap_or_default()
}

impl<'a> Config<'a> {
    pub fn read(ev: &Evaluator<'a>, root: &Path, findings: &Findings) -> Self {
        // In the order in which Next.js looks.
        let files = ["js", "mjs", "ts", "mts"].map(|it| root.join(format!("next.config.{it}")));
        let Some(file) = files.iter().find(|it| it.is_file()) else { return Config::default() };
        let module = ev.module(&file.to_string_lossy());
        let at = module.source.start();
        let doubt = |what: &str| {
            let message =
                format!("{what} is known only at run time, so the paths of routes may differ");
            findings.warn(
                Code::UnknownRoute,
                at,
                message,
                "Write it out, or correct the paths in an overlay.",
            );
        };
        let given = objects(ev, ev.export(module, "default").unwrap_or(Value::Undefined), at);
        if given.is_empty() {
            doubt("this configuration");
        }
        let option = |name| given.iter().find_map(|it| ev.field(*it, name));
        let base = option("basePath").map_or("", |it| ev.likely_texts(it)[0]);
        let endings = flattened(ev, option("pageExtensions").as_slice());
        if endings.iter().any(|it| ev.text(*it).is_none_or(|it| it.contains('.'))) {
            findings.warn(
                Code::UnknownRoute,
                at,
                "`pageExtensions` is not read, so the files of routes may differ".into(),
                "Correct the document in an overlay.",
            );
        }
        let rules = |list: Value<'a>, is_early| {
            let rule = |entry: Value<'a>| {
                let source = ev.text_field(entry, "source")?;
                // One that fits every path is meant for pages.
                if source.chars().nth(1).is_some_and(char::is_alphanumeric) {
                    findings.note_open(&[base, source].concat());
                }
                let status = ev.field(entry, "statusCode").and_then(|it| ev.number(it));
                Some(Rule {
                    source,
                    matcher: Matcher::of_text(source, Grammar::Next)?,
                    destination: ev.text_field(entry, "destination").unwrap_or_default(),
                    status: status.unwrap_or(if ev.is_set(entry, "permanent") {
                        308.0
                    } else {
                        307.0
                    }),
                    is_early,
                    is_conditional: ["has", "missing", "basePath"]
                        .iter()
                        .any(|it| ev.field(entry, it).is_some()),
                    at: module.source.find(source).unwrap_or(at),
                })
            };
            flattened(ev, &[list]).into_iter().filter_map(rule).collect_vec()
        };
        let lists = |name| option(name).into_iter().flat_map(|it| objects(ev, it, at));
        let phases = [("beforeFiles", true), ("afterFiles", false), ("fallback", false)];
        let rewrites = lists("rewrites").flat_map(|given| {
            let phased = phases
                .iter()
                .filter_map(move |(name, is_early)| Some((ev.field(given, name)?, *is_early)));
            phased.chain([(given, false)])
        });
        Config {
            base: if base.contains(UNKNOWN_PART) { (doubt("`basePath`"), "").1 } else { base },
            has_trailing_slash: option("trailingSlash")
                .is_some_and(|it| ev.truth(it) == Some(true))
                && option("skipTrailingSlashRedirect").is_none(),
            redirects: lists("redirects").flat_map(|it| rules(it, true)).collect(),
            rewrites: rewrites.flat_map(|(it, is_early)| rules(it, is_early)).collect(),
        }
    }

    /// A route at each path that leads to it. `is_file` tells the paths that have a file of their own.
    pub fn placed(
        &self,
        ev: &Evaluator<'a>,
        route: Route<'a>,
        is_file: &dyn Fn(&str) -> bool,
        findings: &Findings,
    ) -> Vec<Route<'a>> {
        let first = |rules: &'_ [Rule<'a>], path: &str| {
            let (conditional, sure): (Vec<_>, Vec<_>) = rules
                .iter()
                .filter(|it| it.is_early && it.matcher.take(path, false).is_some())
                .partition(|it| it.is_conditional);
            for rule in conditional {
                let message = "some requests for a route are sent elsewhere by this rule, which is not described";
                let remedy = "Describe it in an overlay.";
                findings.below(rule.source, || {
                    findings.warn(Code::UnknownRoute, rule.at, message.into(), remedy)
                });
            }
            sure.first().map(|it| (it.status, it.source == it.destination))
        };
        let own = Some(route.pattern)
            .filter(|it| first(&self.rewrites, &sample(it)).is_none_or(|(_, stays)| stays));
        // A handler that its own path no longer leads to is retired.
        let is_usual = own.is_some() && first(&self.redirects, &sample(route.pattern)).is_none();
        let rewrites = self.rewrites.iter().filter(|it| !it.is_conditional && is_usual);
        let others = rewrites.filter_map(|rule| {
            rule.source_of(route.pattern).filter(|it| rule.is_early || !is_file(it))
        });
        let paths = own.into_iter().chain(others.map(|it| ev.alloc_str(&it))).unique();
        let each = paths.map(|pattern| {
            let mut route = Route { pattern, ..route.clone() };
            if let Some((status, _)) = first(&self.redirects, &sample(pattern)) {
                route.handler.value = ev.function(move |ev, call| {
                    ev.apply_method(
                        call.arg(1),
                        "redirect",
                        &[Value::Num(status), Value::String],
                        call.at,
                    )
                });
            }
            route
        });
        each.collect()
    }

    /// The pattern with the ending that a caller has to give it.
    pub fn with_ending(&self, pattern: &str) -> String {
        let is_bare =
            pattern.ends_with('/') || pattern.rsplit('/').next().is_some_and(|it| it.contains('.'));
        [pattern, if self.has_trailing_slash && !is_bare { "/" } else { "" }].concat()
    }
}

impl Rule<'_> {
    /// The pattern that this rule rewrites to a route's.
    fn source_of(&self, pattern: &str) -> Option<String> {
        let destination = parse(self.destination.split('?').next()?, Grammar::Next);
        let fixed = destination
            .iter()
            .map_while(|it| if let Token::Text(it) = it { Some(*it) } else { None });
        (self.destination.starts_with('/') && pattern.starts_with(&fixed.collect::<String>()))
            .then_some(())?;
        let regex =
            Regex { source: &format!("^{}$", expression(&destination)), flags: "" }.compile()?;
        let found = regex.captures(pattern).ok()??;
        let value = |name| {
            let position = destination
                .iter()
                .position(|it| matches!(it, Token::Parameter(own, ..) if *own == name));
            position.map_or(format!(":{name}"), |it| {
                found.name(&format!("p{it}")).map_or("", |it| it.as_str()).into()
            })
        };
        let each = parse(self.source, Grammar::Next).into_iter().map(|token| match token {
            Token::Text(_) => Some(spelled(&[token])),
            Token::Parameter(name, ..) if !name.is_empty() => Some(value(name)),
            Token::Open | Token::Close => Some(String::new()),
            _ => None,
        });
        let source = each.collect::<Option<String>>()?;
        Some(spelled(&joined(&[], &parse(&source, Grammar::Express5), false)))
    }
}
