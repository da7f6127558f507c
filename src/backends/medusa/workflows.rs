//! Workflows and their steps. We evaluate a workflow's function with the actual input, one step after
//! another. In core's workflows, we evaluate only the steps that a reply depends on.

use std::cell::Cell;

use better_any::tid;
use heck::ToLowerCamelCase;

use super::Medusa;
use super::container::Container;
use super::container::request_with_data;
use super::errors::{may_fail_as_flow, may_refuse_write};
use super::installed::{CORE_FLOWS, is_medusas};
use crate::api::ActionKind;
use crate::http::Seen;
use crate::http::{Exchange, Use};
use crate::typescript::{Call, Evaluator, Loc, Native, Prop, Proxy, Value};

/// The key under which a `StepResponse` or a `WorkflowResponse` holds its result.
const OUTPUT: &str = "~output";

/// How the names of those of core's workflows and steps start that change no data.
const READING_VERBS: &[&str] = &[
    "acquireLock",
    "calculate",
    "compute",
    "emitEvent",
    "fetch",
    "get",
    "list",
    "normalize",
    "prepare",
    "preview",
    "releaseLock",
    "retrieve",
    "throw",
    "use",
    "validate",
];

/// And of those that refuse nothing.
const SILENT_VERBS: &[&str] = &["emitEvent", "getOrdersList", "releaseLock"];

fn is_reading(name: &str) -> bool {
    READING_VERBS.iter().any(|verb| name.starts_with(verb)) || name.ends_with("ValidationStep")
}

pub fn sdk_export<'a>(ev: &Evaluator<'a>, medusa: &'a Medusa<'a>, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "createStep" => ev.function(move |ev, made| {
            let (config, function) = (made.arg(0), made.arg(1));
            ev.function(move |ev, call| {
                let (input, at) = (call.arg(0), call.at);
                let result = step(ev, move |ev| {
                    step_output(ev, run_function(ev, medusa, function, input, at))
                });
                configured(ev, result, config, at)
            })
        }),
        "createWorkflow" => ev.function(|ev, call| {
            let name = ev.text(call.arg(0)).or_else(|| ev.text_field(call.arg(0), "name"));
            // An id may have a namespace: `brands.create-brand`.
            let name = name.and_then(|it| it.rsplit(['.', ':', '/']).next());
            ev.native(Workflow::Composed { composer: call.arg(1), name, at: call.at })
        }),
        "StepResponse" | "WorkflowResponse" => ev.function_with(
            |ev, call| response(ev, call.arg(0)),
            |ev, name| {
                matches!(name, "skip" | "permanentFailure")
                    .then(|| ev.function(|ev, _| response(ev, Value::Undefined)))
            },
        ),
        "when" => ev.function(|ev, _| {
            let then = ev.function(|ev, call| {
                ev.fork(|| ev.apply(call.arg(0), &[], call.at), || Value::Undefined)
            });
            ev.namespace(move |_, name| (name == "then").then_some(then))
        }),
        "parallelize" => ev.function(|ev, call| ev.list_of(call.args.iter().copied())),
        "createHook" => ev.function(|_, _| Value::UNKNOWN),
        "transform" => ev.function(move |ev, call| {
            let (args, at) = (call.args, call.at);
            step(ev, move |ev| {
                let run =
                    |data, function: &_| ev.awaited(run_function(ev, medusa, *function, data, at));
                args.iter().skip(1).fold(args.first().copied().unwrap_or(Value::Undefined), run)
            })
        }),
        _ => return None,
    })
}

pub fn sdk_type<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "ReturnWorkflow" => {
            ev.generic_type(|ev, [input, result]| ev.native(Workflow::Declared { input, result }))
        }
        "StepFunction" => ev.generic_type(|ev, [_, result]| ev.function(move |_, _| result)),
        "StepResponse" | "WorkflowResponse" => {
            ev.generic_type(|ev, [result, _]| response(ev, result))
        }
        "WorkflowData" => ev.generic_type(|_, [data, _]| data),
        _ => return None,
    })
}

fn response<'a>(ev: &Evaluator<'a>, result: Value<'a>) -> Value<'a> {
    ev.object(&[Prop::new(OUTPUT, result)])
}

fn output<'a>(ev: &Evaluator<'a>, response: Value<'a>) -> Value<'a> {
    ev.map_cases(ev.awaited(response), &|case| match ev.force(case) {
        Value::Object(object) => ev.prop(object, OUTPUT).map_or(case, |prop| prop.value),
        _ => case,
    })
}

/// Where a step returns nothing, Medusa hands on its own wrapper.
fn step_output<'a>(ev: &Evaluator<'a>, returned: Value<'a>) -> Value<'a> {
    ev.map_cases(ev.awaited(returned), &|case| match case {
        Value::Undefined => ev.object(&[Prop::new("__type", Value::String)]),
        _ => output(ev, case),
    })
}

fn step<'a>(
    ev: &Evaluator<'a>,
    work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a,
) -> Value<'a> {
    if ev.proxy().is_some_and(|run| run.defers()) { ev.deferred(work) } else { work(ev) }
}

/// The function of a step or a `transform` gets real values, and no proxies.
fn run_function<'a>(
    ev: &Evaluator<'a>,
    medusa: &'a Medusa<'a>,
    function: Value<'a>,
    input: Value<'a>,
    at: Loc<'a>,
) -> Value<'a> {
    let context = ev.object(&[Prop::new("container", ev.native(Container::of_app(medusa)))]);
    ev.with_proxy(None, || ev.apply(function, &[input, context], at))
}

/// A step's result, under the options that it was made with.
fn configured<'a>(
    ev: &Evaluator<'a>,
    result: Value<'a>,
    config: Value<'a>,
    at: Loc<'a>,
) -> Value<'a> {
    let call = Call::new(ev.alloc_slice(&[config]), at);
    ev.proxy().and_then(|run| run.invoke(ev, result, "config", &call)).unwrap_or(result)
}

/// One run of a workflow, whose composer may call `config` on any step's result.
#[derive(Default)]
struct Composition {
    has_background_step: Cell<bool>,
    is_cores: bool,
}

impl<'a> Proxy<'a> for Composition {
    fn invoke(
        &self,
        ev: &Evaluator<'a>,
        result: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let is_set =
            |option| ev.field(call.arg(0), option).is_some_and(|it| ev.truth(it) != Some(false));
        (name == "config").then(|| {
            self.has_background_step.update(|has| has || is_set("async"));
            let may_fail = is_set("continueOnPermanentFailure") || is_set("skipOnPermanentFailure");
            if may_fail { ev.or_undefined(result) } else { result }
        })
    }

    fn defers(&self) -> bool {
        self.is_cores
    }
}

enum Workflow<'a> {
    Composed { composer: Value<'a>, name: Option<&'a str>, at: Loc<'a> },
    Declared { input: Value<'a>, result: Value<'a> },
}
tid!(Workflow<'a>);

impl<'a> Native<'a> for Workflow<'a> {
    /// It binds the container.
    fn call(&'a self, _: &Evaluator<'a>, _: &Call<'a>) -> Value<'a> {
        Value::Native(self)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match method {
            "runAsStep" => Some(self.result(ev, call)),
            "run" => Some(self.run(ev, call)),
            _ => None,
        }
    }
}

impl<'a> Workflow<'a> {
    fn run(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let composition = ev.alloc(Composition::default());
        let mut result =
            guarded(ev, call, || ev.with_proxy(Some(composition), || self.result(ev, call)));
        // `run` returns at such a step, with whatever part of the result there is by then.
        if composition.has_background_step.get() {
            result = ev.union([result, Value::UNKNOWN]);
        }
        outcome(ev, result)
    }

    fn result(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let given = ev.member(call.arg(0), "input", call.at);
        match *self {
            Workflow::Composed { composer, name, at } => {
                let compose = || output(ev, ev.apply(composer, &[given], call.at));
                let Some(name) = name.filter(|_| !is_medusas(at.source)) else { return compose() };
                let doc = Exchange::recording(ev).and_then(|_| at.remark()).filter(|it| it.is_doc);
                let used = Use {
                    doc: doc.map(|it| it.text),
                    writes: !is_reading(name),
                    ..Use::new(ActionKind::Workflow, name, call.at)
                };
                Exchange::record(ev, used, compose)
            }
            Workflow::Declared { result, .. } => result,
        }
    }
}

/// With `throwOnError: false`, a failure leaves the result empty.
fn guarded<'a>(ev: &Evaluator<'a>, call: &Call<'a>, run: impl FnOnce() -> Value<'a>) -> Value<'a> {
    let throws = ev.field(call.arg(0), "throwOnError").is_none_or(|it| ev.truth(it) != Some(false));
    if throws { run() } else { ev.attempt(run, |_| Value::Undefined) }
}

/// What `run` gives.
fn outcome<'a>(ev: &Evaluator<'a>, result: Value<'a>) -> Value<'a> {
    ev.promise(ev.object(&[
        Prop::new("result", result),
        Prop::new("errors", ev.array_of(Value::UNKNOWN)),
        Prop::new("transaction", ev.object(&[Prop::optional("transactionId", Value::String)])),
    ]))
}

/// A workflow or step of core's, whose code is read only if its result is wanted.
struct CoreFlow<'a> {
    medusa: &'a Medusa<'a>,
    name: &'a str,
}
tid!(CoreFlow<'a>);

pub fn of_core<'a>(ev: &Evaluator<'a>, medusa: &'a Medusa<'a>, name: &'a str) -> Option<Value<'a>> {
    (name.ends_with("Workflow") || name.ends_with("Step"))
        .then(|| ev.native(CoreFlow { medusa, name }))
}

/// Notes a workflow of core's that the engine is asked to run by its id.
pub fn record_by_id<'a>(ev: &Evaluator<'a>, medusa: &'a Medusa<'a>, call: &Call<'a>) {
    if let Some(id) = ev.text(call.arg(0)) {
        let name = id.trim_end_matches("-workflow").to_lower_camel_case() + "Workflow";
        CoreFlow { medusa, name: ev.alloc_str(&name) }.record(ev, true, call.at);
    }
}

impl<'a> CoreFlow<'a> {
    fn export(&self, ev: &Evaluator<'a>, index: &str) -> Option<Value<'a>> {
        let index = self.medusa.installed.folder(CORE_FLOWS)?.join(index);
        ev.export(ev.module(index.to_str()?), self.name)
    }

    /// Only a workflow that is run by itself gets its comment, whose file may not be read otherwise.
    fn record(&self, ev: &Evaluator<'a>, is_outermost: bool, at: Loc<'a>) {
        let doc = || {
            Exchange::recording(ev).filter(|_| is_outermost)?;
            let index = self.medusa.installed.folder(CORE_FLOWS)?.join("dist/index.js");
            ev.export_site(ev.module(index.to_str()?), self.name)?.doc()
        };
        let used = Use {
            doc: doc(),
            writes: !is_reading(self.name),
            is_frameworks: true,
            ..Use::new(ActionKind::Workflow, self.name, at)
        };
        Exchange::record(ev, used, || ());
    }

    /// `start` calls the real flow or its declaration with the argument, and gives the result.
    fn result(
        &'a self,
        ev: &Evaluator<'a>,
        call: &Call<'a>,
        start: fn(&Evaluator<'a>, Value<'a>, &Call<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Some(exchange) = request_with_data(ev, call.at) else {
            return Value::UNKNOWN;
        };
        if !is_reading(self.name) {
            exchange.note(Seen::WRITE);
        }
        if !SILENT_VERBS.iter().any(|verb| self.name.starts_with(verb)) {
            may_refuse_write(ev, call.at);
        }
        may_fail_as_flow(ev, self.name, call.at);
        let call = Call::new(ev.alloc_slice(&[ev.deep_copy(call.arg(0))]), call.at);
        ev.deferred(move |ev| {
            let run = move |ev: &Evaluator<'a>, index| {
                self.export(ev, index).map_or(Value::UNKNOWN, |it| start(ev, it, &call))
            };
            let composition = ev.alloc(Composition { is_cores: true, ..Composition::default() });
            let result = ev.resolve(ev.with_proxy(Some(composition), || run(ev, "dist/index.js")));
            ev.typed_as(result, ev.lazy(move |ev| run(ev, "dist/index.d.ts")), call.at)
        })
    }

    /// Core's input types are large, so they are read only where they may tell something.
    fn observe_input(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Option<()> {
        Exchange::current(ev)
            .filter(|it| it.has(Seen::BODY_READ) && it.declared.get().body.is_none())?;
        if let Workflow::Declared { input, .. } =
            ev.downcast(self.export(ev, "dist/index.d.ts")?)?
        {
            ev.typed_as(ev.member(call.arg(0), "input", call.at), *input, call.at);
        }
        Some(())
    }
}

impl<'a> Native<'a> for CoreFlow<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        match self.name.ends_with("Step") {
            true => self.result(ev, call, |ev, step, call| ev.call(step, call)),
            false => Value::Native(self),
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let result = || {
            self.record(ev, method == "run", call.at);
            self.observe_input(ev, call);
            self.result(ev, call, |ev, workflow, call| ev.invoke(workflow, "runAsStep", call))
        };
        match method {
            "runAsStep" => Some(result()),
            "run" => Some(outcome(ev, guarded(ev, call, result))),
            _ => None,
        }
    }
}
