//! What Medusa's functions and objects do, told to the evaluator.

mod container;
mod entities;
mod exchange;
mod exports;
mod flags;
mod guards;
mod inputs;
mod joins;
mod link_definitions;
mod links;
mod models;
mod plural;
mod query;
mod request;
mod response;
mod selection;
mod services;
mod workflows;

use std::cell::{Cell, OnceCell, RefCell};

use self::container::{ModuleDefinition, Store};
pub use self::exchange::{Content, Declared, Exchange, Phase, Reply};
pub use self::exports::IS_DEFINED;
pub use self::flags::Availability;
pub use self::guards::{Guard, GuardKind};
pub use self::inputs::{Input, InputId, Part};
use self::models::{Column, Model};
use self::workflows::Flow;
use super::packages::Installed;
use crate::typescript::{Call, Evaluator, Library, Loc, Observation, Space, Things, Value};
use crate::zod::Zod;

#[derive(Clone, Copy)]
enum Thing<'a> {
    /// An export, or a dotted name within one such as `model.define`.
    Function(&'a str),
    Type(&'a str),
    Guard(&'a Guard<'a>),
    Request,
    Response,
    Next,
    /// A part of the request that no validator has seen, and whether it is known to be there.
    Input(InputId, bool),
    Container,
    Query,
    Column(&'a Column<'a>),
    Model(&'a Model<'a>),
    /// What `MedusaService` makes of an object of models.
    Service(Value<'a>),
    Module(&'a ModuleDefinition<'a>),
    Linkables(&'a ModuleDefinition<'a>),
    Flow(Flow<'a>),
}

pub struct Framework<'a> {
    pub zod: &'a Zod<'a>,
    installed: &'a Installed<'a>,
    things: Things<Thing<'a>>,
    store: OnceCell<Store<'a>>,
    entities: entities::Entities<'a>,
    links: joins::Links<'a>,
    inputs: RefCell<Vec<Input<'a>>>,
    exchange: RefCell<Option<Exchange<'a>>>,
    /// How many workflows are being composed around the running code.
    composing: Cell<u32>,
    /// The running workflow has come to an `async` step.
    has_background_step: Cell<bool>,
    flags: flags::Flags<'a>,
}

impl<'a> Framework<'a> {
    pub fn new(library: u8, zod: &'a Zod<'a>, installed: &'a Installed<'a>) -> Self {
        Framework {
            zod,
            installed,
            things: Things::new(library),
            store: OnceCell::new(),
            entities: entities::Entities::default(),
            links: joins::Links::default(),
            inputs: RefCell::default(),
            exchange: RefCell::default(),
            composing: Cell::default(),
            has_background_step: Cell::default(),
            flags: flags::Flags::default(),
        }
    }

    fn wrap(&self, thing: Thing<'a>) -> Value<'a> {
        self.things.wrap(thing)
    }

    fn thing(&self, id: u32) -> Thing<'a> {
        self.things.get(id)
    }

    fn thing_of(&'a self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<Thing<'a>> {
        self.things.of(ev.force(value))
    }
}

// On a reference, so that what is worked out later can still reach the framework.
impl<'a> Library<'a> for &'a Framework<'a> {
    fn export(
        &self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        self.exported(ev, specifier, name, space)
    }

    fn member(&self, ev: &Evaluator<'a>, id: u32, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(match self.thing(id) {
            Thing::Function(path) => self.function_member(ev, path, name),
            Thing::Request => self.request_member(ev, name, at),
            Thing::Response => self.response_member(name),
            Thing::Input(input, _) => self.input_member(ev, input, name, at),
            Thing::Module(module) if name == "linkable" => self.wrap(Thing::Linkables(module)),
            Thing::Linkables(module) => self.linkable(ev, module, name),
            _ => return None,
        })
    }

    fn set_member(&self, ev: &Evaluator<'a>, id: u32, name: &'a str, value: Value<'a>) {
        match (self.thing(id), name) {
            (Thing::Request, _) => self.set_request_member(ev, name, value),
            (Thing::Input(input, _), _) => self.fill_input(input, name),
            (Thing::Response, "statusCode") => self.set_status(ev, value),
            _ => {}
        }
    }

    fn call(&self, ev: &Evaluator<'a>, id: u32, call: &Call<'a>) -> Value<'a> {
        match self.thing(id) {
            Thing::Function(name) => self.call_function(ev, name, call),
            Thing::Guard(guard) => self.call_guard(ev, guard, call),
            Thing::Next => self.next(ev, call),
            Thing::Query => ev.promise(self.remote_query(ev, call.arg(0), call.at)),
            Thing::Flow(flow) => self.call_flow(ev, flow, call),
            service @ Thing::Service(_) => self.wrap(service),
            _ => ev.call_unknown(Value::UNKNOWN, call),
        }
    }

    fn invoke(
        &self,
        ev: &Evaluator<'a>,
        id: u32,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let this = self.things.value(id);
        match (self.thing(id), name) {
            (Thing::Request, "get" | "header") => Some(self.header(ev, call)),
            (Thing::Response, _) => Some(self.respond(ev, this, name, call)),
            (Thing::Input(input, _), _) => self.invoke_input(ev, input, name, call),
            (Thing::Container, "resolve") => Some(self.resolve(ev, call)),
            (Thing::Container, "createScope") => Some(this),
            (Thing::Query, "graph" | "index") => {
                Some(ev.promise(self.graph(ev, name, call.arg(0), call.arg(1), call.at)))
            }
            (Thing::Column(column), _) => Some(self.modified(ev, column, name).unwrap_or(this)),
            // Indexes, checks and cascades leave the fields as they are.
            (Thing::Model(_), _) => Some(this),
            (Thing::Service(models), _) => {
                self.generated_method(ev, models, name, call).map(|it| ev.promise(it))
            }
            (Thing::Flow(flow), _) => self.invoke_flow(ev, flow, name, call),
            _ => None,
        }
    }

    fn lent_method(
        &self,
        ev: &Evaluator<'a>,
        receiver: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        (self.composing.get() > 0 && name == "config")
            .then(|| self.configured(ev, receiver, call.arg(0)))
    }

    fn forgives_absence(&self) -> bool {
        self.composing.get() > 0
    }

    fn view(&self, ev: &Evaluator<'a>, id: u32) -> Option<Value<'a>> {
        let Thing::Input(input, is_there) = self.thing(id) else { return None };
        Some(self.input_view(ev, input, is_there))
    }

    fn alternatives(&self, ev: &Evaluator<'a>, id: u32) -> Option<Value<'a>> {
        let Thing::Input(input, false) = self.thing(id) else { return None };
        Some(self.input_cases(ev, input))
    }

    fn iterate(&self, ev: &Evaluator<'a>, id: u32) -> Value<'a> {
        let Thing::Input(input, _) = self.thing(id) else { return Value::UNKNOWN };
        self.input_items(ev, input)
    }

    fn is_watched(&self, id: u32) -> bool {
        matches!(self.thing(id), Thing::Request | Thing::Response | Thing::Next | Thing::Input(..))
    }

    fn observe(&self, ev: &Evaluator<'a>, id: u32, observation: Observation<'a>) {
        match (self.thing(id), observation) {
            (Thing::Input(input, _), _) => self.observe_input(ev, input, observation),
            (Thing::Request | Thing::Response, Observation::Typed(ty, at)) => {
                self.observe_signature(ev, ty, at)
            }
            _ => {}
        }
    }

    fn escaped(&self, ev: &Evaluator<'a>, id: u32, at: Loc<'a>) {
        if let Thing::Response = self.thing(id) {
            self.reply_out_of_sight(ev, at);
        }
    }

    fn instantiate(
        &self,
        ev: &Evaluator<'a>,
        id: u32,
        args: &[Value<'a>],
        _: Loc<'a>,
    ) -> Value<'a> {
        let Thing::Type(name) = self.thing(id) else { return Value::UNKNOWN };
        self.instantiated(ev, name, args)
    }
}
