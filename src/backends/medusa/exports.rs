//! Models the exports of Medusa's packages that do their work at run time. Every other export is
//! evaluated from the installed source.

use super::container::{Container, call_service};
use super::data::{self, Query};
use super::installed::SCOPE;
use super::{Medusa, errors, flags, middlewares, request, workflows};
use crate::typescript::{Call, Evaluator, Library, Loc, Space, Value};

impl<'a> Library<'a> for Medusa<'a> {
    fn around_method(
        &'a self,
        ev: &Evaluator<'a>,
        receiver: Value<'a>,
        method: &'a str,
        call: &Call<'a>,
        work: &dyn Fn() -> Value<'a>,
    ) -> Option<Value<'a>> {
        call_service(ev, self, receiver, method, call, work)
    }

    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        // Its `toJSON` gives a string. Medusa's types name it, and a fresh checkout lacks it.
        if specifier == "bignumber.js" && space == Space::Type {
            return Some(Value::String);
        }
        // Below `api`, core has helpers of its own with some of these names.
        let path = specifier.strip_prefix(SCOPE).filter(|path| !path.contains("/api/"))?;
        match (space, name) {
            (Space::Type, _) => self.type_export(ev, name),
            (Space::Namespace, "DAL") => Some(ev.namespace(move |ev, it| self.type_export(ev, it))),
            (Space::Namespace, _) => None,
            (_, "container") if path == "framework" => Some(ev.native(Container::of_app(self))),
            (_, "default") => {
                data::core_module(ev, &self.entities, path.trim_start_matches("medusa/"))
            }
            _ => self.value_export(ev, name).or_else(|| {
                path.ends_with("core-flows").then(|| workflows::of_core(ev, self, name))?
            }),
        }
    }
}

impl<'a> Medusa<'a> {
    fn value_export(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        let (entities, query) = (&self.entities, Query(&self.entities));
        let gives = |result| ev.function(move |_, _| result);
        Some(match name {
            "authenticate" => ev.function(middlewares::authenticate),
            "defineMiddlewares" => ev.function(middlewares::define),
            // It runs for every admin route, and throws only if a key that has just logged in is gone.
            "setSecretApiKeyContext" => gives(Value::Undefined),
            // It only narrows what is listed, in loops that are costly to follow.
            "maybeApplyLinkFilter" => {
                gives(ev.function(|ev, call| ev.apply(call.arg(2), &[], call.at)))
            }
            "unlessPath" => ev.function(middlewares::unless_path),
            "validateAndTransformBody" => ev.function(middlewares::validate_body),
            "validateAndTransformQuery" => {
                ev.function(move |ev, call| middlewares::validate_query(ev, entities, call))
            }
            "zodValidator" => ev.function(|ev, call| {
                let data = Call::new(call.args.get(1..).unwrap_or_default(), call.at);
                ev.promise(ev.invoke(call.arg(0), "parse", &data))
            }),

            "errorHandler" => ev.function(errors::default_handler),
            "MedusaError" => errors::class(ev),
            "MedusaErrorTypes" => errors::types(ev),

            "defineFileConfig" => {
                ev.function(move |ev, call| self.flags.define_file_config(ev, call))
            }
            "FeatureFlag" => ev.namespace(move |ev, name| {
                let ask = move |ev: &Evaluator<'a>, call: &Call<'a>| {
                    self.flags.ask(ev.text(call.arg(0)), None)
                };
                (name == "isFeatureEnabled").then(|| ev.function(ask))
            }),
            "MedusaModule" => ev.namespace(move |ev, name| match name {
                "isInstalled" => {
                    Some(ev.function(move |ev, call| flags::is_installed(ev, self, call)))
                }
                "setCustomLink" => {
                    Some(ev.function(move |ev, call| entities.custom_link(ev, call)))
                }
                _ => None,
            }),

            "model" => data::model_builders(ev),
            "MedusaService" => {
                ev.function(move |ev, call| data::service(ev, entities, call.arg(0)))
            }
            "Module" => ev.function(move |ev, call| data::define_module(ev, entities, call)),
            "defineLink" => ev.function(move |ev, call| entities.define_link(ev, call)),
            "refetchEntity" => ev.function(move |ev, call| ev.promise(query.refetch_one(ev, call))),
            "refetchEntities" => {
                ev.function(move |ev, call| ev.promise(query.refetch_many(ev, call)))
            }
            "useQueryGraphStep" => ev.function(move |ev, call| query.graph_step(ev, call)),
            "useRemoteQueryStep" => ev.function(move |ev, call| query.remote_query_step(ev, call)),

            // They only hand a service's method its transaction and its context.
            "InjectManager"
            | "InjectTransactionManager"
            | "InjectSharedContext"
            | "MedusaContext"
            | "EmitEvents" => gives(gives(Value::Undefined)),
            "defineConfig" | "remoteQueryObjectFromString" => ev.function(|_, call| call.arg(0)),
            "isDefined" | "isPresent" => ev.function(|_, call| match call.arg(0) {
                Value::Undefined => Value::Bool(false),
                _ => Value::Boolean,
            }),
            "generateEntityId" | "generateJwtToken" => gives(Value::String),
            "promiseAll" => Value::Global("Promise.all"),
            _ => return workflows::sdk_export(ev, self, name),
        })
    }

    fn type_export(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        Some(match name {
            "AuthenticatedMedusaRequest"
            | "MedusaRequest"
            | "MedusaStoreRequest"
            | "RequestWithContext" => ev.generic_type(request::request_type),
            "MedusaResponse" => ev.generic_type(request::response_type),
            "MedusaContainer" => ev.generic_type(move |ev, _| ev.native(Container::declared(self))),
            "RemoteQueryFunction" => ev.generic_type(move |ev, _| ev.native(Query(&self.entities))),
            "RepositoryService" => {
                ev.generic_type(move |ev, [of, _]| data::repository(ev, &self.entities, of))
            }
            "InferTypeOf" | "InferEntityType" => {
                ev.generic_type(|ev, [model, _]| data::entity_type(ev, model))
            }
            // Unknown, so that a declaration file gives way to the code beside it.
            "DmlEntity" | "MedusaServiceReturnType" => Value::UNKNOWN,
            _ => return workflows::sdk_type(ev, name),
        })
    }
}
