//! Caches the types within a function that are the same at each call.

use crate::typescript::eval::{Evaluator, Scope};
use crate::typescript::syntax::{Expr, Type, TypeRef};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn fixed_type(&self, ty: &'a Type<'a>, scope: &'a Scope<'a>) -> Option<Value<'a>> {
        *self.fixed_types.borrow_mut().entry(address(ty)).or_insert_with(|| {
            let top = is_fixed(ty, scope).then(|| self.top_scope(scope.module))?;
            Some(self.lazy_in(self.new_type_task(), move |ev| ev.ty(ty, top)))
        })
    }
}

/// Whether it names nothing but what the top level declares.
fn is_fixed<'a>(ty: &Type<'a>, scope: &'a Scope<'a>) -> bool {
    let all = |types: &[Type<'a>]| types.iter().all(|it| is_fixed(it, scope));
    match *ty {
        Type::Ref(&TypeRef { path, args, .. }) => {
            let is_local = |it| scope.type_argument(it).is_some() || scope.local_type(it).is_some();
            !path.first().copied().is_some_and(is_local) && all(args)
        }
        Type::Object(members) => members
            .iter()
            .all(|it| matches!(it.key, None | Some(Expr::Str(_))) && is_fixed(&it.ty, scope)),
        Type::Array(inner) | Type::KeyOf(inner) => is_fixed(inner, scope),
        Type::Tuple(items) => items.iter().all(|(it, _)| is_fixed(it, scope)),
        Type::Template(parts) | Type::Union(parts) | Type::Intersection(parts) => all(parts),
        Type::Index(parts, _) => all(parts),
        Type::OfValue(_) | Type::Function(_) | Type::Conditional(_) | Type::Mapped(_) => false,
        _ => true,
    }
}
