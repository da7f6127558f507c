//! `globalThis` and `Proxy`, which projects use to share one database client and to create it lazily.

use better_any::tid;

use crate::typescript::eval::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::log::Log;
use crate::typescript::native::Native;
use crate::typescript::value::*;

/// It keeps libraries' values, which are the same whichever request has made them, and what a start sets.
struct GlobalObject<'a>(Log<'a, Prop<'a>>);
tid!(GlobalObject<'a>);

impl<'a> Native<'a> for GlobalObject<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let kept = self.0.iter().rfind(|it| it.name == name).filter(|_| !ev.in_handler());
        kept.map(|it| it.value).or_else(|| Some(ev.global(name, at)).filter(|it| !it.is_open()))
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        let earlier = self.0.iter().filter(|it| it.name == name).map(|it| it.value);
        match ev.force(value) {
            _ if ev.in_handler() => {}
            library if library.is_opaque() => self.0.push(Prop::new(name, value)),
            // Either of two assignments may be the one that runs.
            _ if ev.is_starting() => {
                self.0.push(Prop::new(name, ev.union(earlier.chain([value]).collect::<Vec<_>>())))
            }
            _ => {}
        }
    }
}

/// A key whose member is the object itself. It shows which object a trap reads from.
pub struct Itself;
tid!(Itself);

impl Native<'_> for Itself {}

impl<'a> Evaluator<'a> {
    /// One for the start and one for each other task, so that no value depends on which was worked out before.
    pub(super) fn global_object(&self) -> Value<'a> {
        // A handler neither reads what it keeps, nor adds to that.
        let key = match () {
            _ if self.in_handler() => 1,
            _ if self.is_starting() => 0,
            _ => address(self.task()),
        };
        let mut all = self.global_objects.borrow_mut();
        *all.entry(key).or_insert_with(|| self.native(GlobalObject(Log::new(self))))
    }

    /// One that hands every member on to a library's value stands for that value.
    pub(super) fn new_proxy(&self, target: Value<'a>, traps: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let Some(get) = self.field(traps, "get") else { return Value::UNKNOWN };
        self.lazy(move |ev| {
            let subject = ev.apply(get, &[target, Value::Native(&Itself), Value::UNKNOWN], at);
            match ev.filter(subject, Value::is_opaque) {
                Value::Never => Value::UNKNOWN,
                client => client,
            }
        })
    }
}
