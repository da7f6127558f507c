//! The objects by which guards, interceptors and providers reach the running request.

use std::cell::Cell;

use better_any::tid;

use super::endpoint::Endpoint;
use crate::http::Exchange;
use crate::http::node::Request;
use crate::libraries::guard::Part;
use crate::typescript::{
    Call, Evaluator, Loc, Log, Native, Observation, Prop, Reach, Tracked, Value,
};

/// NestJS's `ExecutionContext`. A filter gets one without an endpoint.
pub struct Context<'a> {
    pub request: Value<'a>,
    pub response: Value<'a>,
    next: Value<'a>,
    /// The schemas that its pipes enforce.
    pub checks: Log<'a, (Part, Value<'a>)>,
    endpoint: Option<&'a Endpoint<'a>>,
}
tid!(Context<'a>);

impl<'a> Context<'a> {
    /// Of the `req`, `res` and `next` at the end of a call.
    pub fn new(
        ev: &Evaluator<'a>,
        adapter: Value<'a>,
        endpoint: Option<&'a Endpoint<'a>>,
        call: &Call<'a>,
    ) -> &'a Self {
        let [request, response, next] =
            call.args.last_chunk().copied().unwrap_or([Value::UNKNOWN; 3]);
        let response = ev.apply_method(adapter, "responseOf", &[request, response], call.at);
        ev.alloc(Context { request, response, next, checks: Log::new(ev), endpoint })
    }
}

impl<'a> Native<'a> for Context<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let all = [self.request, self.response, self.next];
        Some(match name {
            "switchToHttp" => Value::Native(self),
            "getType" => Value::Str("http"),
            "getRequest" => self.request,
            "getResponse" => self.response,
            "getNext" => self.next,
            "getArgs" => ev.list_of(all),
            "getArgByIndex" => *all.get(ev.number(call.arg(0))? as usize)?,
            "getClass" => self.endpoint?.class,
            "getHandler" => {
                let Endpoint { method, name, .. } = *self.endpoint?;
                let named = [method, ev.object(&[Prop::new("name", Value::Str(name))])];
                ev.apply(Value::Global("Object.assign"), &named, call.at)
            }
            _ => return None,
        })
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("object")
    }

    fn reach(&self) -> Reach {
        OF_REQUEST | Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        self.request.as_tracked()
    }
}

/// What `@Inject(REQUEST)` gives. One instance of a provider then serves for every request.
#[derive(Default)]
pub struct CurrentRequest<'a> {
    /// Where a constructor or a factory has read it, which we run with no request.
    pub early_read: Cell<Option<Loc<'a>>>,
}
tid!(CurrentRequest<'a>);

const OF_REQUEST: Reach =
    Reach::CREDENTIALS.union(Reach::LOCALS).union(Reach::FIELDS).union(Reach::INPUT);

fn request<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    Exchange::current(ev).map_or(Value::UNKNOWN, |it| ev.native(Request(it)))
}

impl<'a> Native<'a> for CurrentRequest<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        if !ev.in_request() && matches!(name, "headers" | "cookies" | "session") {
            self.early_read.set(Some(at));
        }
        Some(ev.member(request(ev), name, at))
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        if let Value::Native(it) = request(ev) {
            it.set_member(ev, name, value);
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(ev.invoke(request(ev), name, call))
    }

    fn reach(&self) -> Reach {
        OF_REQUEST
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Tracked<'a> for CurrentRequest<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        ev.observe(request(ev), observation);
    }
}
