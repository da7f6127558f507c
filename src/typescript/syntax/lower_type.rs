//! Lowers types and their declarations.

use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;

use super::lower::{Lowering, pos, signature};
use super::*;

const ANY_OBJECT: &[TypeMember] =
    &[TypeMember { key: None, ty: Type::Any, optional: false, doc: None }];

impl<'a> Lowering<'a> {
    pub fn annotation(&mut self, annotation: &Option<Box<ast::TsTypeAnn>>) -> Option<Type<'a>> {
        annotation.as_ref().map(|annotation| self.ty(&annotation.type_ann))
    }

    pub fn type_args(
        &mut self,
        args: &Option<Box<ast::TsTypeParamInstantiation>>,
    ) -> &'a [Type<'a>] {
        args.as_ref().map_or(&[], |args| self.types(&args.params))
    }

    pub fn type_params(
        &mut self,
        params: &Option<Box<ast::TsTypeParamDecl>>,
    ) -> &'a [TypeParam<'a>] {
        let Some(params) = params else { return &[] };
        self.each(&params.params, |this, param| TypeParam {
            name: this.name(&param.name.sym),
            default: param.default.as_ref().map(|default| this.ty(default)),
        })
    }

    pub fn type_declaration(
        &mut self,
        decl: &ast::Decl,
        doc: Option<&'a str>,
    ) -> Option<(&'a str, TypeDecl<'a>)> {
        let (name, params, kind) = match decl {
            ast::Decl::TsTypeAlias(alias) => {
                (&alias.id, &alias.type_params, TypeDeclKind::Alias(self.ty(&alias.type_ann)))
            }
            ast::Decl::TsInterface(interface) => {
                let extends = self.each(&interface.extends, Self::heritage);
                let members = self.type_members(&interface.body.body);
                (
                    &interface.id,
                    &interface.type_params,
                    TypeDeclKind::Interface { extends, members },
                )
            }
            ast::Decl::TsEnum(source) => (&source.id, &None, TypeDeclKind::Enum),
            ast::Decl::Class(source) => {
                (&source.ident, &source.class.type_params, TypeDeclKind::Class)
            }
            _ => return None,
        };
        let params = self.type_params(params);
        Some((self.name(&name.sym), TypeDecl { params, kind, doc, pos: pos(name.span) }))
    }

    fn types(&mut self, types: &[Box<ast::TsType>]) -> &'a [Type<'a>] {
        self.each(types, |this, ty| this.ty(ty))
    }

    fn boxed_type(&mut self, ty: &ast::TsType) -> &'a Type<'a> {
        let lowered = self.ty(ty);
        self.alloc(lowered)
    }

    pub fn ty(&mut self, ty: &ast::TsType) -> Type<'a> {
        use ast::{
            TsFnOrConstructorType as Callable, TsType as T, TsUnionOrIntersectionType as Set,
        };
        match ty {
            T::TsKeywordType(source) => keyword(source.kind),
            T::TsThisType(_) => Type::Any,
            T::TsTypePredicate(source) if source.asserts => Type::Undefined,
            T::TsTypePredicate(_) => Type::Boolean,
            T::TsLitType(literal) => self.literal_type(&literal.lit),
            T::TsParenthesizedType(inner) => self.ty(&inner.type_ann),
            T::TsOptionalType(inner) => self.ty(&inner.type_ann),
            T::TsRestType(inner) => self.ty(&inner.type_ann),
            T::TsArrayType(array) => Type::Array(self.boxed_type(&array.elem_type)),
            T::TsTupleType(tuple) => Type::Tuple(self.each(&tuple.elem_types, Self::tuple_item)),
            T::TsTypeLit(object) => Type::Object(self.type_members(&object.members)),
            T::TsUnionOrIntersectionType(Set::TsUnionType(set)) => {
                Type::Union(self.types(&set.types))
            }
            T::TsUnionOrIntersectionType(Set::TsIntersectionType(set)) => {
                Type::Intersection(self.types(&set.types))
            }
            T::TsFnOrConstructorType(Callable::TsFnType(source)) => {
                let returns = Some(self.ty(&source.type_ann.type_ann));
                let function =
                    self.signature(&source.type_params, &source.params, returns, source.span);
                Type::Function(self.slice(&[function]))
            }
            T::TsFnOrConstructorType(Callable::TsConstructorType(source)) => {
                let returns = Some(self.ty(&source.type_ann.type_ann));
                let function =
                    self.signature(&source.type_params, &source.params, returns, source.span);
                Type::Function(self.slice(&[function]))
            }
            T::TsTypeRef(source) => Type::Ref(self.reference(
                None,
                Some(&source.type_name),
                &source.type_params,
                source.span,
            )),
            T::TsImportType(import) => Type::Ref(self.import_type(import)),
            T::TsTypeQuery(query) => Type::OfValue(match &query.expr_name {
                ast::TsTypeQueryExpr::TsEntityName(name) => {
                    self.reference(None, Some(name), &query.type_args, query.span)
                }
                ast::TsTypeQueryExpr::Import(import) => self.import_type(import),
            }),
            T::TsTypeOperator(source) => match source.op {
                ast::TsTypeOperatorOp::KeyOf => Type::KeyOf(self.boxed_type(&source.type_ann)),
                _ => self.ty(&source.type_ann),
            },
            T::TsIndexedAccessType(source) => {
                let parts = [self.ty(&source.obj_type), self.ty(&source.index_type)];
                Type::Index(self.alloc(parts), pos(source.span))
            }
            T::TsInferType(source) => {
                let name = self.name(&source.type_param.name.sym);
                self.infers.push(name);
                let (path, pos) = (self.slice(&[name]), pos(source.span));
                Type::Ref(self.alloc(TypeRef { module: None, path, args: &[], pos }))
            }
            T::TsConditionalType(source) => self.conditional_type(source),
            T::TsMappedType(source) => self.mapped_type(source),
        }
    }

    fn literal_type(&mut self, literal: &ast::TsLit) -> Type<'a> {
        match literal {
            ast::TsLit::Number(number) => Type::Num(number.value),
            ast::TsLit::Str(text) => Type::Str(self.string(text)),
            ast::TsLit::Bool(flag) => Type::Bool(flag.value),
            ast::TsLit::BigInt(_) => Type::Number,
            ast::TsLit::Tpl(template) => {
                let mut parts = Vec::new();
                for (index, quasi) in template.quasis.iter().enumerate() {
                    parts.push(Type::Str(self.quasi(quasi)));
                    parts.extend(template.types.get(index).map(|part| self.ty(part)));
                }
                Type::Template(self.slice(&parts))
            }
        }
    }

    fn tuple_item(&mut self, item: &ast::TsTupleElement) -> (Type<'a>, Presence) {
        let presence = match (&*item.ty, &item.label) {
            (ast::TsType::TsRestType(_), _) | (_, Some(ast::Pat::Rest(_))) => Presence::Many,
            (ast::TsType::TsOptionalType(_), _) => Presence::Optional,
            (_, Some(ast::Pat::Ident(label))) if label.id.optional => Presence::Optional,
            _ => Presence::One,
        };
        (self.ty(&item.ty), presence)
    }

    fn conditional_type(&mut self, source: &ast::TsConditionalType) -> Type<'a> {
        let check = self.ty(&source.check_type);
        let outer = std::mem::take(&mut self.infers);
        let extends = self.ty(&source.extends_type);
        let own = std::mem::replace(&mut self.infers, outer);
        let (then, otherwise) = (self.ty(&source.true_type), self.ty(&source.false_type));
        let (infers, pos) = (self.slice(&own), pos(source.span));
        Type::Conditional(self.alloc(ConditionalType {
            check,
            extends,
            infers,
            then,
            otherwise,
            pos,
        }))
    }

    fn mapped_type(&mut self, source: &ast::TsMappedType) -> Type<'a> {
        let mapped = MappedType {
            name: self.name(&source.type_param.name.sym),
            keys: source.type_param.constraint.as_ref().map_or(Type::String, |keys| self.ty(keys)),
            rename: source.name_type.as_ref().map(|rename| self.ty(rename)),
            value: source.type_ann.as_ref().map_or(Type::Any, |value| self.ty(value)),
            optional: source.optional.map(|sign| sign != ast::TruePlusMinus::Minus),
        };
        Type::Mapped(self.alloc(mapped))
    }

    fn import_type(&mut self, import: &ast::TsImportType) -> &'a TypeRef<'a> {
        let module = Some(self.string(&import.arg));
        self.reference(module, import.qualifier.as_ref(), &import.type_args, import.span)
    }

    fn reference(
        &mut self,
        module: Option<&'a str>,
        mut name: Option<&ast::TsEntityName>,
        args: &Option<Box<ast::TsTypeParamInstantiation>>,
        span: Span,
    ) -> &'a TypeRef<'a> {
        let mut path = Vec::new();
        while let Some(entity) = name {
            let (last, left) = match entity {
                ast::TsEntityName::Ident(first) => (&first.sym, None),
                ast::TsEntityName::TsQualifiedName(dotted) => {
                    (&dotted.right.sym, Some(&dotted.left))
                }
            };
            path.push(self.name(last));
            name = left;
        }
        path.reverse();
        let args = self.type_args(args);
        self.alloc(TypeRef { module, path: self.slice(&path), args, pos: pos(span) })
    }

    fn heritage(&mut self, parent: &ast::TsExprWithTypeArgs) -> Type<'a> {
        let (mut path, mut expr) = (Vec::new(), self.expr(&parent.expr));
        while let Expr::Member(&Member { object, key: Expr::Str(name), .. }) = expr {
            path.push(name);
            expr = object;
        }
        let Expr::Name(first, pos) = expr else { return Type::Any };
        path.push(first);
        path.reverse();
        let args = self.type_args(&parent.type_args);
        Type::Ref(self.alloc(TypeRef { module: None, path: self.slice(&path), args, pos }))
    }

    fn signature(
        &mut self,
        type_params: &Option<Box<ast::TsTypeParamDecl>>,
        params: &[ast::TsFnParam],
        returns: Option<Type<'a>>,
        span: Span,
    ) -> Function<'a> {
        let has_this = matches!(params, [ast::TsFnParam::Ident(name), ..] if name.id.sym == "this");
        let params = self.each(&params[usize::from(has_this)..], |this, param| {
            let (annotation, presence) = match param {
                ast::TsFnParam::Ident(name) if name.id.optional => {
                    (&name.type_ann, Presence::Optional)
                }
                ast::TsFnParam::Ident(name) => (&name.type_ann, Presence::One),
                ast::TsFnParam::Array(array) => (&array.type_ann, Presence::One),
                ast::TsFnParam::Object(object) => (&object.type_ann, Presence::One),
                ast::TsFnParam::Rest(rest) => (&rest.type_ann, Presence::Many),
            };
            Param {
                pattern: Pattern::Skip,
                ty: this.annotation(annotation),
                presence,
                is_field: false,
                decorators: &[],
            }
        });
        signature(self.type_params(type_params), params, returns, span)
    }

    fn type_members(&mut self, elements: &[ast::TsTypeElement]) -> &'a [TypeMember<'a>] {
        let mut members: Vec<TypeMember> = Vec::with_capacity(elements.len());
        for element in elements {
            let Some(member) = self.type_member(element) else { continue };
            match (members.last_mut(), member) {
                (
                    Some(TypeMember {
                        key: Some(Expr::Str(last)),
                        ty: Type::Function(earlier),
                        ..
                    }),
                    TypeMember { key: Some(Expr::Str(name)), ty: Type::Function([next]), .. },
                ) if *last == name => *earlier = self.overload(earlier, *next),
                _ => members.push(member),
            }
        }
        self.slice(&members)
    }

    fn type_member(&mut self, element: &ast::TsTypeElement) -> Option<TypeMember<'a>> {
        use ast::TsTypeElement as E;
        let (key, ty, optional) = match element {
            E::TsPropertySignature(source) => {
                let key = self.member_key(&source.key, source.computed);
                (Some(key), self.annotation(&source.type_ann), source.optional)
            }
            E::TsGetterSignature(source) => {
                let key = self.member_key(&source.key, source.computed);
                (Some(key), self.annotation(&source.type_ann), false)
            }
            E::TsIndexSignature(source) => (None, self.annotation(&source.type_ann), false),
            E::TsMethodSignature(source) => {
                let returns = self.annotation(&source.type_ann);
                let function =
                    self.signature(&source.type_params, &source.params, returns, source.span);
                let key = self.member_key(&source.key, source.computed);
                (Some(key), Some(Type::Function(self.slice(&[function]))), source.optional)
            }
            E::TsCallSignatureDecl(source) => {
                let returns = self.annotation(&source.type_ann);
                let function =
                    self.signature(&source.type_params, &source.params, returns, source.span);
                (
                    Some(Expr::Str(CALL_SIGNATURE)),
                    Some(Type::Function(self.slice(&[function]))),
                    false,
                )
            }
            E::TsConstructSignatureDecl(_) | E::TsSetterSignature(_) => return None,
        };
        let ty = ty.unwrap_or(Type::Any);
        let doc = if matches!(ty, Type::Function(_)) { None } else { self.doc(element.span()) };
        Some(TypeMember { key, ty, optional, doc })
    }

    fn member_key(&mut self, key: &ast::Expr, computed: bool) -> Expr<'a> {
        match key {
            ast::Expr::Ident(name) if !computed => Expr::Str(self.name(&name.sym)),
            other => self.expr(other),
        }
    }
}

fn keyword<'a>(kind: ast::TsKeywordTypeKind) -> Type<'a> {
    use ast::TsKeywordTypeKind::*;
    match kind {
        TsAnyKeyword | TsUnknownKeyword | TsIntrinsicKeyword => Type::Any,
        TsNumberKeyword | TsBigIntKeyword => Type::Number,
        TsObjectKeyword => Type::Object(ANY_OBJECT),
        TsBooleanKeyword => Type::Boolean,
        TsStringKeyword => Type::String,
        TsSymbolKeyword => Type::Symbol,
        TsVoidKeyword | TsUndefinedKeyword => Type::Undefined,
        TsNullKeyword => Type::Null,
        TsNeverKeyword => Type::Never,
    }
}
