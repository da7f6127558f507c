//! The middlewares that modules bind in `configure(consumer)`.

use better_any::tid;
use itertools::Itertools;

use super::injector::Injector;
use super::modules::choices;
use super::packages::{Effect, effect_of};
use super::paths::{ANY_METHOD, Addressing, Selector};
use crate::backends::paths::flattened;
use crate::backends::routers::Coverage;
use crate::http::Exchange;
use crate::typescript::{Call, Evaluator, Gap, Item, Loc, Native, Presence, Value};

/// A route of a controller, with its whole path.
#[derive(Clone, Copy)]
pub struct Served<'a> {
    pub class: Value<'a>,
    pub method: &'a str,
    pub path: &'a str,
}

pub struct Bound<'a> {
    pub coverage: Coverage,
    pub path: &'a str,
    pub step: Value<'a>,
    pub at: Loc<'a>,
}

/// Each call of `forRoutes` adds an object to `bindings`, so that a condition around it shows.
#[derive(Clone, Copy)]
struct Consumer<'a> {
    bindings: Value<'a>,
    middlewares: &'a [Value<'a>],
    excluded: &'a [Value<'a>],
    routes: &'a [Value<'a>],
    at: Loc<'a>,
}
tid!(Consumer<'a>);

impl<'a> Native<'a> for Consumer<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let given = ev.list(&call.items());
        let given = choices(ev, given, call.at).into_iter().map(|it| it.value).collect_vec();
        let given = ev.alloc_slice(&flattened(ev, &given));
        Some(ev.native(match name {
            "apply" => Consumer { middlewares: given, excluded: &[], at: call.at, ..*self },
            "exclude" => {
                Consumer { excluded: ev.alloc_slice(&[self.excluded, given].concat()), ..*self }
            }
            "forRoutes" => {
                let whole = ev.native(Consumer { routes: given, ..*self });
                ev.apply_method(self.bindings, "push", &[whole], call.at);
                *self
            }
            _ => return None,
        }))
    }
}

/// All that are bound, in their order, each with whether that is so under every condition.
pub fn bound<'a>(
    ev: &Evaluator<'a>,
    injector: &'a Injector<'a>,
    addressing: &Addressing<'a>,
    served: &[Served<'a>],
) -> Vec<(Bound<'a>, bool)> {
    let mut all = Vec::new();
    for module in injector.modules.all.iter().sorted_by_key(|it| !it.is_global) {
        let Some((_, at)) = ev.methods_of(module.class).into_iter().find(|it| it.0 == "configure")
        else {
            continue;
        };
        let bindings = ev.shared(|| {
            let bindings = ev.cell(ev.list(&[]));
            let consumer =
                ev.native(Consumer { bindings, middlewares: &[], excluded: &[], routes: &[], at });
            ev.apply_method(injector.built(ev, module, module.class), "configure", &[consumer], at);
            ev.iterate(bindings)
        });
        for Item { value, presence } in bindings {
            let is_sure = module.is_sure.get() && *presence == Presence::One;
            for consumer in ev.cases(*value).into_iter().filter_map(Value::downcast::<Consumer>) {
                let select = |version| {
                    move |given: &Value<'a>| selected(ev, *given, (addressing, version), served)
                };
                let excluded =
                    consumer.excluded.iter().flat_map(select(None)).map(|it| it.0).collect_vec();
                let is_sure = is_sure && excluded.iter().all(Selector::is_known);
                let (excluded, routes) = (
                    ev.alloc_slice(&excluded),
                    consumer
                        .routes
                        .iter()
                        .flat_map(select(addressing.default_version))
                        .collect_vec(),
                );
                for given in consumer.middlewares.iter().filter(|it| !is_quiet(ev.force(**it))) {
                    let middleware = injector.built(ev, module, *given);
                    all.extend(routes.iter().map(|&(Selector { path, method }, coverage)| {
                        let step = step(ev, injector, middleware, method, excluded);
                        (Bound { coverage, path, step, at: consumer.at }, is_sure)
                    }));
                }
            }
        }
    }
    all
}

fn is_quiet(middleware: Value) -> bool {
    middleware
        .gap()
        .and_then(Gap::import)
        .is_some_and(|it| !it.starts_with("@nestjs/") && effect_of(it) == Effect::None)
}

/// The whole paths that a controller, a text or `{ path, method }` stands for.
fn selected<'a>(
    ev: &Evaluator<'a>,
    given: Value<'a>,
    (addressing, usual_version): (&Addressing<'a>, Option<Value<'a>>),
    served: &[Served<'a>],
) -> Vec<(Selector<'a>, Coverage)> {
    if let Value::Class(_) = ev.force(given) {
        let own = served.iter().filter(|it| ev.is_same_key(it.class, given));
        return own
            .map(|it| (Selector { path: it.path, method: it.method }, Coverage::Exactly))
            .collect();
    }
    let coverage =
        if ev.field(given, "path").is_some() { Coverage::Exactly } else { Coverage::Below };
    let versions = ev.field(given, "version").map_or([None, usual_version], |it| [Some(it); 2]);
    let each = |route: Selector<'a>| {
        let rest = route.path.trim_start_matches(['/', '{']);
        if rest.starts_with('*') && !rest.contains('/') {
            return vec![(Selector { path: "/*", ..route }, Coverage::Below)];
        }
        let paths = versions.into_iter().flat_map(|it| addressing.paths(ev, route, it)).unique();
        paths.map(|path| (Selector { path, ..route }, coverage)).collect()
    };
    Selector::all_of(ev, given).into_iter().flat_map(each).collect()
}

fn step<'a>(
    ev: &Evaluator<'a>,
    injector: &'a Injector<'a>,
    middleware: Value<'a>,
    method: &'a str,
    excluded: &'a [Selector<'a>],
) -> Value<'a> {
    ev.function(move |ev, call| {
        let own = Exchange::current(ev).map_or(method, |it| it.method.name());
        let path = ev.text(ev.member(call.arg(0), "originalUrl", call.at)).unwrap_or_default();
        let earlier = ev.uncaught().len();
        match ev.force(middleware) {
            _ if ![ANY_METHOD, own].contains(&method)
                || excluded.iter().any(|it| it.covers(own, path)) =>
            {
                ev.apply(call.arg(2), &[], call.at)
            }
            Value::Instance(_) => ev.invoke(middleware, "use", call),
            function => ev.call(function, call),
        };
        injector
            .early_errors
            .extend(ev.uncaught()[earlier..].iter().flat_map(|it| it.0.members()).copied());
        Value::Undefined
    })
}
