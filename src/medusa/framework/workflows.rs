//! Workflows and their steps. A workflow's composer runs on real values, step after step.

use super::{Framework, Phase, Thing};
use crate::medusa::packages::CORE_FLOWS;
use crate::typescript::{Call, Evaluator, Loc, Prop, Value};

/// The key under which a `StepResponse` or a `WorkflowResponse` holds its result.
pub const OUTPUT: &str = "~output";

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

#[derive(Clone, Copy)]
pub enum Flow<'a> {
    Step {
        config: Value<'a>,
        function: Value<'a>,
    },
    Workflow(Value<'a>),
    /// A step of which only the result's type is known.
    DeclaredStep(Value<'a>),
    DeclaredWorkflow {
        input: Value<'a>,
        result: Value<'a>,
    },
    /// An export of core's, whose declaration is read only if its result is wanted.
    OfCore(&'a str),
    /// What `when` gives, before its `then`.
    Condition,
}

fn output<'a>(ev: &Evaluator<'a>, response: Value<'a>) -> Value<'a> {
    ev.map_members(ev.awaited(response), &|case| match ev.force(case) {
        Value::Object(object) => ev.prop(object, OUTPUT).map_or(case, |prop| prop.value),
        _ => case,
    })
}

impl<'a> Framework<'a> {
    /// A step's result, under the options that the step was given.
    pub(super) fn configured(
        &self,
        ev: &Evaluator<'a>,
        result: Value<'a>,
        config: Value<'a>,
    ) -> Value<'a> {
        let is_set =
            |name| ev.field(config, name).is_some_and(|flag| ev.truth(flag) != Some(false));
        self.has_background_step.update(|has| has || is_set("async"));
        let may_fail = is_set("continueOnPermanentFailure") || is_set("skipOnPermanentFailure");
        if may_fail { ev.or_undefined(result) } else { result }
    }

    pub(super) fn workflow_function(
        &'a self,
        ev: &Evaluator<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let flow = |flow| self.wrap(Thing::Flow(flow));
        Some(match name {
            "createStep" => flow(Flow::Step { config: call.arg(0), function: call.arg(1) }),
            "createWorkflow" => flow(Flow::Workflow(call.arg(1))),
            "when" => flow(Flow::Condition),
            "StepResponse" | "WorkflowResponse" => ev.object(&[Prop::new(OUTPUT, call.arg(0))]),
            "StepResponse.skip" | "StepResponse.permanentFailure" => Value::Undefined,
            "parallelize" => ev.list_of(call.args.iter().copied()),
            "createHook" => Value::UNKNOWN,
            "transform" => {
                let functions = call.args.iter().skip(1);
                functions.fold(call.arg(0), |data, function| {
                    ev.awaited(self.outside_composer(ev, *function, data, call.at))
                })
            }
            _ => return None,
        })
    }

    fn core_flow(&self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        let only_reads = READING_VERBS.iter().any(|verb| name.starts_with(verb))
            || name.ends_with("ValidationStep");
        self.with(|exchange| exchange.writes |= !only_reads);
        let declared = || {
            let index = self.installed.folder(CORE_FLOWS)?.join("dist/index.d.ts");
            ev.export(ev.module(index.to_str()?), name)
        };
        (self.phase() == Some(Phase::Handler)).then(declared).flatten().unwrap_or(Value::UNKNOWN)
    }

    fn outside_composer(
        &'a self,
        ev: &Evaluator<'a>,
        function: Value<'a>,
        input: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let context = ev.object(&[Prop::new("container", self.wrap(Thing::Container))]);
        let depth = self.composing.take();
        let result = ev.apply(function, &[input, context], at);
        self.composing.set(depth);
        result
    }

    pub(super) fn call_flow(
        &'a self,
        ev: &Evaluator<'a>,
        flow: Flow<'a>,
        call: &Call<'a>,
    ) -> Value<'a> {
        match flow {
            Flow::Step { config, function } => {
                let response = self.outside_composer(ev, function, call.arg(0), call.at);
                self.configured(ev, output(ev, response), config)
            }
            Flow::DeclaredStep(result) => result,
            Flow::OfCore(name) => ev.call(self.core_flow(ev, name), call),
            _ => self.wrap(Thing::Flow(flow)),
        }
    }

    pub(super) fn invoke_flow(
        &'a self,
        ev: &Evaluator<'a>,
        flow: Flow<'a>,
        method: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        match (flow, method) {
            (Flow::OfCore(name), _) => Some(ev.invoke(self.core_flow(ev, name), method, call)),
            (Flow::Condition, "then") => {
                Some(ev.fork(|| ev.apply(call.arg(0), &[], call.at), || Value::Undefined))
            }
            (_, "runAsStep") => Some(self.run(ev, flow, call)),
            (_, "run") => {
                let run = || self.run(ev, flow, call);
                let throws = ev
                    .field(call.arg(0), "throwOnError")
                    .is_none_or(|flag| ev.truth(flag) != Some(false));
                let outer = self.has_background_step.take();
                let mut result = if throws { run() } else { ev.attempt(run, |_| Value::Undefined) };
                // `run` returns at such a step, with whatever part of the result there is by then.
                if self.has_background_step.replace(outer) {
                    result = ev.union([result, Value::UNKNOWN]);
                }
                let transaction = ev.object(&[Prop::optional("transactionId", Value::String)]);
                let rest = [
                    Prop::new("errors", ev.array_of(Value::UNKNOWN)),
                    Prop::new("transaction", transaction),
                ];
                Some(ev.promise(ev.object(&[Prop::new("result", result), rest[0], rest[1]])))
            }
            _ => None,
        }
    }

    fn run(&'a self, ev: &Evaluator<'a>, flow: Flow<'a>, call: &Call<'a>) -> Value<'a> {
        let given = ev.member(call.arg(0), "input", call.at);
        match flow {
            Flow::Workflow(composer) => {
                self.composing.update(|depth| depth + 1);
                let response = ev.apply(composer, &[given], call.at);
                self.composing.update(|depth| depth - 1);
                output(ev, response)
            }
            Flow::DeclaredWorkflow { input, result } => {
                // Core's input types are large, so they are read only where they may tell something.
                if self.with(|exchange| exchange.reads_body && exchange.declared.body.is_none())
                    == Some(true)
                {
                    ev.typed_as(given, input, call.at);
                }
                result
            }
            _ => Value::UNKNOWN,
        }
    }
}
