//! The table of the exports that we know. Any other is evaluated from the installed version.

use super::workflows::{Flow, OUTPUT};
use super::{Framework, Thing, exchange};
use crate::medusa::packages::SCOPE;
use crate::typescript::{Call, Evaluator, Prop, Props, Space, Value};

/// Marks what `defineMiddlewares` gave.
pub const IS_DEFINED: &str = "~defined";

const FUNCTIONS: &[&str] = &[
    "FeatureFlag",
    "MedusaError",
    "MedusaErrorTypes",
    "MedusaModule",
    "MedusaService",
    "Module",
    "StepResponse",
    "WorkflowResponse",
    "authenticate",
    "createHook",
    "createStep",
    "createWorkflow",
    "defineConfig",
    "defineFileConfig",
    "defineLink",
    "defineMiddlewares",
    "generateEntityId",
    "generateJwtToken",
    "isDefined",
    "isPresent",
    "model",
    "parallelize",
    "promiseAll",
    "refetchEntities",
    "refetchEntity",
    "remoteQueryObjectFromString",
    "transform",
    "unlessPath",
    "useQueryGraphStep",
    "useRemoteQueryStep",
    "validateAndTransformBody",
    "validateAndTransformQuery",
    "when",
    "zodValidator",
];

const TYPES: &[&str] = &[
    "AuthenticatedMedusaRequest",
    "DmlEntity",
    "InferEntityType",
    "InferTypeOf",
    "MedusaContainer",
    "MedusaRequest",
    "MedusaResponse",
    "MedusaServiceReturnType",
    "MedusaStoreRequest",
    "RemoteQueryFunction",
    "RequestWithContext",
    "ReturnWorkflow",
    "StepFunction",
    "StepResponse",
    "WorkflowData",
    "WorkflowResponse",
];

impl<'a> Framework<'a> {
    pub(super) fn exported(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
    ) -> Option<Value<'a>> {
        if specifier == "multer" {
            return (name == "default" && space == Space::Value)
                .then(|| self.wrap(Thing::Function("multer")));
        }
        // Its `toJSON` gives a string. Medusa's types name it, and a fresh checkout lacks it.
        if specifier == "bignumber.js" && space == Space::Type {
            return Some(Value::String);
        }
        let inside = specifier.strip_prefix(SCOPE)?;
        // Below `api`, core has helpers of its own with some of these names.
        if inside.contains("/api/") {
            return None;
        }
        match space {
            Space::Type => TYPES.contains(&name).then(|| self.wrap(Thing::Type(name))),
            Space::Namespace => None,
            Space::Value if FUNCTIONS.contains(&name) => Some(self.wrap(Thing::Function(name))),
            Space::Value if (inside, name) == ("framework", "container") => {
                Some(self.wrap(Thing::Container))
            }
            Space::Value if inside.ends_with("core-flows") => {
                let is_flow = name.ends_with("Workflow") || name.ends_with("Step");
                is_flow.then(|| self.wrap(Thing::Flow(Flow::OfCore(name))))
            }
            Space::Value if name == "default" => {
                self.core_module(ev, inside.trim_start_matches("medusa/"))
            }
            Space::Value => None,
        }
    }

    pub(super) fn function_member(
        &'a self,
        ev: &Evaluator<'a>,
        path: &str,
        name: &str,
    ) -> Value<'a> {
        match path {
            "MedusaError.Types" | "MedusaError.Codes" | "MedusaErrorTypes" => {
                Value::Str(ev.keep_text(&name.to_lowercase()))
            }
            _ => self.wrap(Thing::Function(ev.keep_text(&[path, name].join(".")))),
        }
    }

    pub(super) fn call_function(
        &'a self,
        ev: &Evaluator<'a>,
        name: &'a str,
        call: &Call<'a>,
    ) -> Value<'a> {
        let (first, second, at) = (call.arg(0), call.arg(1), call.at);
        match name.split_once('.').unwrap_or((name, "")) {
            (
                "authenticate"
                | "unlessPath"
                | "validateAndTransformBody"
                | "validateAndTransformQuery"
                | "upload",
                _,
            ) => self.new_guard(ev, name, call),
            ("multer", "") => self.wrap(Thing::Function("upload")),
            ("defineMiddlewares", _) => defined_middlewares(ev, first),
            ("defineConfig" | "remoteQueryObjectFromString", _) => first,
            ("defineFileConfig", _) => self.file_config(ev, call),
            ("FeatureFlag", "isFeatureEnabled") => self.ask_flag(ev.text(first), None),
            ("MedusaModule", "isInstalled") => self.ask_flag(
                ev.text(first),
                ev.text(first).and_then(|key| self.is_installed(ev, key)),
            ),
            ("MedusaModule", "setCustomLink") => self.custom_link(ev, call),
            ("MedusaError", "") => medusa_error(ev, first),
            ("isDefined" | "isPresent", _) | ("MedusaError", "isMedusaError") => Value::Boolean,
            ("generateEntityId" | "generateJwtToken", _) => Value::String,
            ("promiseAll", _) => ev.call(Value::Global("Promise.all"), call),
            ("zodValidator", _) => {
                ev.promise(ev.invoke(first, "parse", &Call::new(ev.keep_all(&[second]), at)))
            }
            ("model", "define") => self.define_model(ev, call),
            ("model", kind) => self.column(ev, kind, call),
            ("MedusaService", "") => self.wrap(Thing::Service(first)),
            ("Module", "") => self.define_module(ev, call),
            ("defineLink", "") => self.define_link(ev, call),
            ("refetchEntity" | "refetchEntities", _) => {
                ev.promise(self.refetched(ev, name == "refetchEntity", call))
            }
            ("useQueryGraphStep", _) => self.graph_step(ev, call),
            ("useRemoteQueryStep", _) => self.remote_query_step(ev, call),
            _ => self
                .workflow_function(ev, name, call)
                .unwrap_or_else(|| ev.call_unknown(Value::UNKNOWN, call)),
        }
    }

    pub(super) fn instantiated(
        &'a self,
        ev: &Evaluator<'a>,
        name: &str,
        args: &[Value<'a>],
    ) -> Value<'a> {
        let [first, second] = [0, 1].map(|at| args.get(at).copied().unwrap_or(Value::Any));
        match name {
            "MedusaResponse" => ev.object(&[Prop::new(exchange::REPLY, first)]),
            "MedusaContainer" => self.wrap(Thing::Container),
            "RemoteQueryFunction" => self.wrap(Thing::Query),
            "InferTypeOf" | "InferEntityType" => self.entity_type(ev, first),
            "ReturnWorkflow" => {
                self.wrap(Thing::Flow(Flow::DeclaredWorkflow { input: first, result: second }))
            }
            "StepFunction" => self.wrap(Thing::Flow(Flow::DeclaredStep(second))),
            "StepResponse" | "WorkflowResponse" => ev.object(&[Prop::new(OUTPUT, first)]),
            "WorkflowData" => first,
            // Unknown, so that a declaration file gives way to the code beside it.
            "DmlEntity" | "MedusaServiceReturnType" => Value::UNKNOWN,
            _ => {
                ev.object(&[Prop::new(exchange::FIRST, first), Prop::new(exchange::SECOND, second)])
            }
        }
    }
}

pub(super) fn medusa_error<'a>(ev: &Evaluator<'a>, kind: Value<'a>) -> Value<'a> {
    ev.object(&[
        Prop::new("type", kind),
        Prop::optional("message", Value::String),
        Prop::optional("code", Value::String),
    ])
}

fn defined_middlewares<'a>(ev: &Evaluator<'a>, config: Value<'a>) -> Value<'a> {
    let mut props = match ev.force(config) {
        Value::Object(object) => Props::of(object),
        _ => Props::literal(),
    };
    if !matches!(ev.force(config), Value::Object(_)) {
        props.set(Prop::new("routes", config));
    }
    props.set(Prop::new(IS_DEFINED, Value::Bool(true)));
    props.finish(ev)
}
