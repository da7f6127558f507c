//! The core of the stand-in for RxJS: an observable that gives one value when it is subscribed to.

use better_any::tid;

use crate::typescript::{Call, Evaluator, Library, Loc, Native, Space, Value};

pub struct Rxjs;

struct Observable<'a>(&'a dyn Fn(&Evaluator<'a>) -> Value<'a>);
tid!(Observable<'a>);

pub fn observable<'a>(
    ev: &Evaluator<'a>,
    work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a,
) -> Value<'a> {
    ev.native(Observable(ev.alloc(work)))
}

/// What a promise or an observable ends with. Any other value stays.
pub fn emitted<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> Value<'a> {
    let value = ev.awaited(value);
    let is_observable = |it: &Value<'a>| ev.downcast::<Observable>(*it).is_some();
    if ev.has_ended() || !ev.cases(value).iter().any(is_observable) {
        return value;
    }
    ev.on_each_case(&ev.cases(value), &|case| {
        ev.downcast::<Observable>(case).map_or(case, |it| it.0(ev))
    })
}

impl<'a> Library<'a> for Rxjs {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        Some(match (specifier, name, space) {
            ("rxjs", "Observable", Space::Type) => {
                ev.generic_type(|ev, [item, _]| observable(ev, move |_| item))
            }
            ("oas-extract/rxjs", "emitted", _) => ev.function(|ev, call| emitted(ev, call.arg(0))),
            ("oas-extract/rxjs", "lazily", _) => ev.function(|ev, &call| {
                observable(ev, move |ev| ev.apply(call.arg(0), &[], call.at))
            }),
            ("oas-extract/rxjs", "derived", _) => ev.function(derived),
            _ => return None,
        })
    }
}

/// Gets a source, a function of its value, and maybe one of its error.
fn derived<'a>(ev: &Evaluator<'a>, &call: &Call<'a>) -> Value<'a> {
    let source = ev.downcast::<Observable>(call.arg(0));
    let work = move |ev: &Evaluator<'a>| {
        let on = |position, value| {
            if ev.has_ended() {
                Value::Never
            } else {
                ev.field_by_field(|| ev.apply(call.arg(position), &[value], call.at))
            }
        };
        let succeed = || on(1, source.map_or(call.arg(0).unknown_part(), |it| it.0(ev)));
        if call.args.len() > 2 { ev.attempt(succeed, |error| on(2, error)) } else { succeed() }
    };
    // Code that is not followed has got the operator, and will not be seen to subscribe.
    if source.is_some() { observable(ev, work) } else { (ev.maybe(|| work(ev)), Value::UNKNOWN).1 }
}

impl<'a> Native<'a> for Observable<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, &call: &Call<'a>) -> Option<Value<'a>> {
        let through =
            |source: Value<'a>, &operator: &Value<'a>| match ev.apply(operator, &[source], call.at)
            {
                unknown if unknown.is_open() => {
                    observable(ev, move |ev| (emitted(ev, source), unknown).1)
                }
                known => known,
            };
        match name {
            "pipe" => Some(call.args.iter().fold(Value::Native(self), through)),
            "toPromise" => Some(ev.promise(self.0(ev))),
            "subscribe" => {
                ev.maybe(|| self.0(ev));
                Some(ev.call_unknown(Value::UNKNOWN, &call))
            }
            _ => None,
        }
    }

    fn class_name(&self) -> Option<&'static str> {
        Some("Observable")
    }

    fn has_state(&self) -> bool {
        true
    }
}
