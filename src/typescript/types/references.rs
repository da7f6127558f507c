//! Names of types, and their arguments.

use crate::typescript::eval::{Evaluator, Props, Scope};
use crate::typescript::files::Loc;
use crate::typescript::library::Space;
use crate::typescript::syntax::{TypeDeclKind, TypeRef};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn reference(&self, reference: &'a TypeRef<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let at = scope.at(reference.pos);
        if let (None, [name]) = (reference.module, reference.path)
            && let Some(argument) = scope.type_argument(name)
        {
            return argument;
        }
        let args: Vec<_> =
            reference.args.iter().map(|arg| self.type_argument(arg, scope)).collect();
        match (self.find_type(reference, scope), reference.path) {
            (Some(found), _) => self.instantiate(found, &args, at),
            (None, [name]) if reference.module.is_none() && !scope.module.imports(name) => {
                self.global_type(name, &args, at)
            }
            (None, path) => self.gap(
                &format!("cannot find the type `{}`", path.join(".")),
                "Correct the name or its import.",
                at,
            ),
        }
    }

    /// Arguments are lazy, but a plain name is passed as it is, so that recursion can be seen.
    fn type_argument(
        &self,
        arg: &'a crate::typescript::syntax::Type<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        use crate::typescript::syntax::Type;
        match arg {
            Type::Ref(TypeRef { module: None, path: [name], .. }) => {
                scope.type_argument(name).unwrap_or_else(|| self.lazy_type(arg, scope))
            }
            Type::Str(_) | Type::Num(_) | Type::Bool(_) => self.ty(arg, scope),
            _ => self.lazy_type(arg, scope),
        }
    }

    pub(super) fn imported_whole(
        &self,
        specifier: &'a str,
        at: Loc<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        Value::Module(self.alloc(ModuleRef::Imported { from: scope.module, specifier, at }))
    }

    fn find_type(&self, reference: &'a TypeRef<'a>, scope: &'a Scope<'a>) -> Option<Value<'a>> {
        let at = scope.at(reference.pos);
        let mut holder =
            reference.module.map(|specifier| self.imported_whole(specifier, at, scope));
        for (position, &name) in reference.path.iter().enumerate() {
            let space =
                if position + 1 == reference.path.len() { Space::Type } else { Space::Namespace };
            holder = Some(match holder {
                None => match scope.local_type(name) {
                    Some(local) if space == Space::Type => Value::Declaration(self.alloc(local)),
                    _ => match self.find_top_level(scope.module, name, space) {
                        Some(found) => self.found_value(found),
                        None if space == Space::Namespace && !scope.module.imports(name) => {
                            self.ambient(name, space).next()?
                        }
                        None => return None,
                    },
                },
                Some(Value::Module(module)) => self.found_value(self.find_in(module, name, space)?),
                // An enum's member, or a name within a library's namespace.
                Some(other) => self.literal(self.member(other, name, at)),
            });
        }
        holder
    }

    pub(in crate::typescript) fn instantiate(
        &self,
        found: Value<'a>,
        args: &[Value<'a>],
        at: Loc<'a>,
    ) -> Value<'a> {
        let declaration = match found {
            Value::Declaration(declaration) => declaration,
            Value::Native(native) => return native.instantiate(self, args, at),
            other => return other,
        };
        let (name, first) = &declaration.parts[0];
        // A plain top-level type is a task of its own. Any other is part of the task that names it.
        let is_shared = args.is_empty() && declaration.scope.parent.is_none();
        let context = (!is_shared).then(|| (address(declaration.scope), address(self.task())));
        let key = (address(first), context, args.iter().map(|arg| arg.identity()).collect());
        let mut instantiated = self.instantiated.borrow_mut();
        *instantiated.entry(key).or_insert_with(|| {
            let args = self.alloc_slice(args);
            let task = if is_shared { self.new_type_task() } else { self.task() };
            let body = self.lazy_in(task, move |ev| ev.declared_body(declaration, args));
            Value::Named(self.alloc(Named {
                name,
                at: declaration.scope.at(first.pos),
                args,
                doc: first.doc,
                body,
            }))
        })
    }

    pub(super) fn declared_body(
        &self,
        declaration: &'a Declaration<'a>,
        args: &'a [Value<'a>],
    ) -> Value<'a> {
        let mut props = Props::default();
        for (name, part) in declaration.parts {
            let mut scope = declaration.scope;
            for (position, param) in part.params.iter().enumerate() {
                let default =
                    || param.default.as_ref().map_or(Value::Any, |ty| self.lazy_type(ty, scope));
                scope = self.with_type_arguments(
                    scope,
                    &[(param.name, args.get(position).copied().unwrap_or_else(default))],
                );
            }
            match &part.kind {
                TypeDeclKind::Alias(ty) => return self.ty(ty, scope),
                TypeDeclKind::Enum => {
                    let Value::Object(object) = self.force(self.name(name, part.pos, scope)) else {
                        return Value::UNKNOWN;
                    };
                    return self.union(
                        object.props.iter().map(|prop| self.literal(self.resolve(prop.value))),
                    );
                }
                TypeDeclKind::Class => {
                    let Value::Class(class) = self.force(self.name(name, part.pos, scope)) else {
                        return Value::UNKNOWN;
                    };
                    let class = if args.is_empty() {
                        class
                    } else {
                        self.class_with_arguments(class.syntax, class.scope, args)
                    };
                    return Value::Instance(self.instance(class));
                }
                TypeDeclKind::Interface { extends, members } => {
                    for parent in *extends {
                        match self.data(self.ty(parent, scope)) {
                            Value::Object(parent) => {
                                parent.props.iter().for_each(|prop| props.set(*prop));
                                props.rest = props.rest.or(parent.rest);
                            }
                            list @ Value::List(_) if members.is_empty() => return list,
                            unknown @ Value::Unknown(_) => props.rest = Some(unknown),
                            _ => {}
                        }
                    }
                    self.add_members(&mut props, members, scope);
                }
            }
        }
        props.finish(self)
    }

    /// A type's structure: plain data, with a class as its fields.
    pub(super) fn data(&self, value: Value<'a>) -> Value<'a> {
        match self.plain(value) {
            Value::Instance(instance) => self.plain(self.instance_data(instance)),
            other => other,
        }
    }
}
