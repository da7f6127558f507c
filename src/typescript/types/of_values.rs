//! `typeof`: the type that TypeScript gives a value, which is often wider than the value.

use crate::typescript::eval::{Evaluator, Found, Props, Scope, Site};
use crate::typescript::files::Loc;
use crate::typescript::library::Space;
use crate::typescript::syntax::{Entry, Expr, TypeRef, type_of_name};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn type_of(&self, reference: &'a TypeRef<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let at = scope.at(reference.pos);
        let (mut ty, path) = match (reference.module, reference.path) {
            (Some(specifier), path) => (self.imported_whole(specifier, at, scope), path),
            (None, [first, path @ ..]) => (self.type_of_name(first, reference.pos, scope), path),
            (None, []) => return Value::UNKNOWN,
        };
        for name in path {
            ty = self.type_of_member(ty, name, at);
        }
        match ty {
            // `typeof connect<Schema>`, of a library's function.
            Value::Native(native) if !reference.args.is_empty() => {
                let args: Vec<_> =
                    reference.args.iter().map(|it| self.lazy_type(it, scope)).collect();
                native.instantiate(self, &args, at)
            }
            _ => ty,
        }
    }

    fn type_of_member(&self, holder: Value<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        if let Value::Module(module) = self.force(holder)
            && let Some(Found::Site(site)) = self.find_in(module, name, Space::Value)
        {
            return self.type_of_site(site);
        }
        self.as_type(self.member(holder, name, at), false)
    }

    fn type_of_name(&self, name: &'a str, pos: u32, scope: &'a Scope<'a>) -> Value<'a> {
        let value = || self.name(name, pos, scope);
        if let Some(local) = scope.local_type(&type_of_name(name)) {
            let declared = self.declared_body(self.alloc(local), &[]);
            return if self.is_its_own_type(value()) { value() } else { declared };
        }
        match self.find_top_level(scope.module, name, Space::Value) {
            Some(Found::Site(site)) if scope.variable(name).is_none() => self.type_of_site(site),
            _ => self.as_type(value(), false),
        }
    }

    /// A library's value, such as a schema, tells more than any annotation of it.
    fn is_its_own_type(&self, value: Value<'a>) -> bool {
        self.force(value).is_opaque()
    }

    fn type_of_site(&self, site: Site<'a>) -> Value<'a> {
        let (binding, value) = (site.binding(), self.found_value(Found::Site(site)));
        // What was compiled has lost its `as const`.
        if site.module.source.package.is_some() || self.is_its_own_type(value) {
            return self.as_type(value, true);
        }
        let scope = self.top_scope(site.module);
        match (self.declared_type(site), &binding.init) {
            (Some(declared), _) => declared,
            (None, Some(Expr::Str(_) | Expr::Num(_) | Expr::Bool(_))) => self.as_type(value, true),
            (None, Some(init @ Expr::Cast(_))) => self.type_of_expr(init, scope, false),
            (None, Some(Expr::Class(_) | Expr::Function(_))) => value,
            (None, Some(init)) if binding.writers.is_empty() => {
                self.type_of_expr(init, scope, false)
            }
            _ => self.as_type(value, matches!(binding.init, Some(Expr::AsConst(_)))),
        }
    }

    /// Follows the syntax, as a value has lost the casts and annotations of its parts.
    fn type_of_expr(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>, is_const: bool) -> Value<'a> {
        let by_value = || self.as_type(self.isolated(|| self.expr(expr, scope)), is_const);
        self.nested(|| match *expr {
            Expr::Cast((_, ty)) => self.lazy_type(ty, scope),
            Expr::AsConst(inner) => self.type_of_expr(inner, scope, true),
            Expr::Name(name, pos) => self.type_of_name(name, pos, scope),
            Expr::Member(member) if let Expr::Str(name) = member.key => {
                let holder = self.type_of_expr(&member.object, scope, is_const);
                self.type_of_member(holder, name, scope.at(member.pos))
            }
            Expr::Object(entries) => {
                self.type_of_entries(entries, scope, is_const).unwrap_or_else(by_value)
            }
            Expr::Array(parts) => {
                let mut items = Vec::new();
                for part in parts {
                    match part.spread {
                        true => items.extend(self.iterate(self.type_of_expr(
                            &part.value,
                            scope,
                            is_const,
                        ))),
                        false => {
                            items.push(Item::one(self.type_of_part(&part.value, scope, is_const)))
                        }
                    }
                }
                self.list_type(&items, is_const)
            }
            Expr::Call(call)
                if let Expr::Name(name, pos) = call.callee
                    && let callee @ Value::Function(Closure { signatures: [only], .. }) =
                        self.force(self.name(name, pos, scope))
                    && only.returns.is_some()
                    && only.type_params.is_empty() =>
            {
                self.return_type(callee, scope.at(pos))
            }
            _ => by_value(),
        })
    }

    /// The type of a field or an item, which can change unless it is `as const`.
    fn type_of_part(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>, is_const: bool) -> Value<'a> {
        self.lazy(move |ev| match ev.type_of_expr(expr, scope, is_const) {
            ty if is_const || matches!(expr, Expr::AsConst(_) | Expr::Cast(_)) => ty,
            ty => ev.resolve(ty).widened(),
        })
    }

    fn type_of_entries(
        &self,
        entries: &'a [Entry<'a>],
        scope: &'a Scope<'a>,
        is_const: bool,
    ) -> Option<Value<'a>> {
        let mut props = Props::default();
        for entry in entries {
            match entry {
                Entry::Spread(source) => {
                    self.spread_into(&mut props, self.type_of_expr(source, scope, is_const))
                }
                Entry::Value(key, value) => {
                    let name = self.key_text(self.expr(key, scope))?;
                    props.set(Prop::new(name, self.type_of_part(value, scope, is_const)));
                }
                Entry::Getter(..) => return None,
            }
        }
        Some(props.finish(self))
    }

    fn list_type(&self, items: &[Item<'a>], is_const: bool) -> Value<'a> {
        match is_const {
            true => self.tuple(items),
            false => self.array_of(self.union(items.iter().map(|item| item.value))),
        }
    }

    /// The type that a value shows by itself.
    pub(super) fn as_type(&self, value: Value<'a>, is_const: bool) -> Value<'a> {
        let later = |value| self.lazy(move |ev| ev.as_type(value, is_const));
        match (self.resolve(value), self.force(value)) {
            (Value::Cell(_), Value::Object(object)) => {
                let mut props = Props::default();
                object
                    .props
                    .iter()
                    .for_each(|prop| props.set(Prop { value: later(prop.value), ..*prop }));
                props.rest = object.rest.map(later);
                props.finish(self)
            }
            (Value::Cell(_), Value::List(list)) => {
                let items: Vec<_> = self
                    .items(list)
                    .iter()
                    .map(|item| Item { value: later(item.value), ..*item })
                    .collect();
                self.list_type(&items, is_const)
            }
            (Value::Union(cases), _) => {
                self.union(cases.iter().map(|case| self.as_type(*case, is_const)))
            }
            (Value::Promise(result), _) => self.promise(later(*result)),
            (constant @ (Value::Bool(_) | Value::Num(_) | Value::Str(_)), _) if is_const => {
                self.literal(constant)
            }
            (constant @ (Value::Bool(_) | Value::Num(_) | Value::Str(_)), _) => constant.widened(),
            (other, _) => other,
        }
    }
}
