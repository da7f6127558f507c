//! The objects by which guards, interceptors and providers reach the running request.

use better_any::tid;

use super::endpoint::Endpoint;
use crate::http::Exchange;
use crate::http::node::Request;
use crate::libraries::guard::Part;
use crate::typescript::{Call, Evaluator, Loc, Log, Native, Observation, Reach, Tracked, Value};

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
        let response = ev.invoke(
            adapter,
            "responseOf",
            &Call::new(ev.alloc_slice(&[request, response]), call.at),
        );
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
            "getHandler" => self.endpoint?.method,
            _ => return None,
        })
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("object")
    }

    fn reach(&self) -> Reach {
        CurrentRequest.reach() | Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        self.request.as_tracked()
    }
}

/// What `@Inject(REQUEST)` gives. One instance of a provider then serves for every request.
pub struct CurrentRequest;
tid!(CurrentRequest);

fn request<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    Exchange::current(ev).map_or(Value::UNKNOWN, |it| ev.native(Request(it)))
}

impl<'a> Native<'a> for CurrentRequest {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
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
        Reach::CREDENTIALS | Reach::LOCALS | Reach::FIELDS | Reach::INPUT
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Tracked<'a> for CurrentRequest {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        ev.observe(request(ev), observation);
    }
}
