//! Lets a library run code that has no one start, such as a front end's, and see what it does.

use super::{Call, Evaluator, Found, Module, Scope, Site};
use crate::typescript::syntax::{ClassMemberKind, Element, Expr};
use crate::typescript::value::*;

pub trait Watcher<'a> {
    /// Code has made a function, which it may never be seen to call.
    fn made(&self, ev: &Evaluator<'a>, closure: &'a Closure<'a>);

    /// A function is called. The watcher does the `work`.
    fn around(
        &self,
        ev: &Evaluator<'a>,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        work: &dyn Fn() -> Value<'a>,
    ) -> Value<'a>;

    /// The string that these parts make, of which some are not known.
    fn text(&self, ev: &Evaluator<'a>, parts: &[Value<'a>]) -> Value<'a>;

    /// `second` stands in for `first` behind `||` or `??`.
    fn fallback(&self, ev: &Evaluator<'a>, first: Value<'a>, second: Value<'a>);

    /// A member is read of a union, and some plain object among its cases has it.
    fn shared_member(&self, ev: &Evaluator<'a>, member: Value<'a>);

    /// A component gets these attributes. The `work` runs it, if the watcher finds that worthwhile.
    fn render(&self, ev: &Evaluator<'a>, attributes: Value<'a>, work: &dyn Fn());
}

impl<'a> Closure<'a> {
    /// The same for all the functions that one piece of code makes.
    pub fn code(&self) -> usize {
        address(self.signatures)
    }
}

impl<'a> Evaluator<'a> {
    pub fn with_watcher(self, watcher: &'a dyn Watcher<'a>) -> Self {
        Evaluator { watcher: Some(watcher), ..self }
    }

    #[inline]
    pub(super) fn made(&self, closure: &'a Closure<'a>) -> Value<'a> {
        self.watcher.inspect(|it| it.made(self, closure));
        Value::Function(closure)
    }

    /// Only a watcher cares for the code within JSX.
    pub(super) fn markup(&self, element: &'a Element<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let Some(watcher) = self.watcher else { return Value::UNKNOWN };
        if !matches!(element.attributes, Expr::Object([])) {
            let attributes = self.expr(&element.attributes, scope);
            watcher.render(self, attributes, &|| {
                let component = self.expr(&element.component, scope);
                if component.is_function() {
                    self.survive(|| self.apply(component, &[attributes], scope.at(element.pos)));
                }
            });
        }
        element.children.iter().for_each(|child| _ = self.expr(child, scope));
        Value::UNKNOWN
    }

    /// Runs all of a file's top level, and gives the values that it declares.
    pub fn run_top_level(&self, module: &'a Module<'a>) -> Vec<Value<'a>> {
        let sites = (0..module.body.bindings.0.len()).map(|index| Site { module, index });
        let values = sites.map(|it| self.found_value(Found::Site(it))).collect();
        for (statement, has_run) in module.body.statements.iter().zip(module.has_run) {
            if !has_run.replace(true) {
                self.shared(|| self.stmt(statement, self.top_scope(module)));
            }
        }
        values
    }

    /// The methods that a class or the class of an instance declares, each bound to that value.
    pub fn methods(&self, holder: Value<'a>) -> Vec<&'a Closure<'a>> {
        let (class, is_static) = match holder {
            Value::Class(class) => (class, true),
            Value::Instance(instance) => (instance.class, false),
            _ => return Vec::new(),
        };
        let methods = class.syntax.members.iter().filter(|it| {
            it.is_static == is_static
                && matches!(
                    it.kind,
                    ClassMemberKind::Method(_)
                        | ClassMemberKind::Field { init: Some(Expr::Function(_)), .. }
                )
        });
        let bound = methods.map(|it| self.member(holder, it.name, class.scope.at(0)));
        bound.filter_map(|it| if let Value::Function(it) = it { Some(it) } else { None }).collect()
    }
}
