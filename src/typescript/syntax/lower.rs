//! What all lowering shares: the arena, names, comments, patterns, functions and classes.

use std::rc::Rc;

use bumpalo_herd::Member as Arena;
use swc_common::Span;
use swc_ecma_ast as ast;

use super::comments::{self, Comment};
use super::writes::Writes;
use super::*;

pub struct Lowering<'a> {
    arena: Rc<Arena<'a>>,
    text: &'a str,
    pub is_declaration: bool,
    /// The names that `infer` has brought in, for the conditional type being lowered.
    pub infers: Vec<&'a str>,
    /// The labels around the statement being lowered.
    pub labels: Vec<&'a str>,
    /// How many of them stand right before the loop that comes next.
    pub loop_labels: usize,
    /// The specifiers of `require` and `import()` so far.
    pub requires: Vec<&'a str>,
    /// The function being lowered has named `arguments`.
    pub uses_arguments: bool,
}

pub fn pos(span: Span) -> Pos {
    span.lo.0.saturating_sub(1)
}

impl<'a> Lowering<'a> {
    pub fn new(arena: Rc<Arena<'a>>, text: &'a str, is_declaration: bool) -> Self {
        Lowering {
            arena,
            text,
            is_declaration,
            infers: Vec::new(),
            labels: Vec::new(),
            loop_labels: 0,
            requires: Vec::new(),
            uses_arguments: false,
        }
    }

    pub fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    pub fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(nodes)
    }

    pub fn each<S, T>(&mut self, nodes: &[S], lower: impl Fn(&mut Self, &S) -> T) -> &'a [T] {
        Rc::clone(&self.arena).alloc_slice_fill_iter(nodes.iter().map(|node| lower(self, node)))
    }

    pub fn table<T: Copy>(&self, mut entries: Vec<(&'a str, T)>) -> Table<'a, T> {
        entries.sort_by_key(|(name, _)| *name);
        Table(self.slice(&entries))
    }

    pub fn name(&self, name: &str) -> &'a str {
        self.arena.alloc_str(name)
    }

    pub fn string(&self, literal: &ast::Str) -> &'a str {
        self.name(&literal.value.to_string_lossy())
    }

    /// The last `/** … */` among the comments before a node. `@internal` counts in any of them, as
    /// it does for tsc.
    pub fn doc(&self, span: Span) -> Option<&'a str> {
        let (mut doc, mut is_internal) = (None, false);
        for comment in comments::trailing(self.text.get(..pos(span) as usize)?) {
            match comment {
                Comment::Doc(text) if doc.is_none() => doc = Some(text),
                Comment::Doc(text) => is_internal |= text.contains("@internal"),
                Comment::Plain(text) => is_internal |= text.trim_start().starts_with("@internal"),
            }
        }
        if is_internal {
            Some(self.name(&format!("{}\n@internal", doc.unwrap_or(""))))
        } else {
            doc
        }
    }

    pub fn key(&mut self, key: &ast::PropName) -> Expr<'a> {
        match key {
            ast::PropName::Ident(name) => Expr::Str(self.name(&name.sym)),
            ast::PropName::Str(text) => Expr::Str(self.string(text)),
            ast::PropName::Num(number) => Expr::Num(number.value),
            ast::PropName::Computed(computed) => self.expr(&computed.expr),
            ast::PropName::BigInt(_) => Expr::Opaque,
        }
    }

    pub fn pattern(&mut self, pattern: &ast::Pat) -> Pattern<'a> {
        match pattern {
            ast::Pat::Ident(name) => Pattern::Name(self.name(&name.id.sym)),
            ast::Pat::Rest(rest) => self.pattern(&rest.arg),
            ast::Pat::Assign(assign) => {
                let parts = (self.pattern(&assign.left), self.expr(&assign.right));
                Pattern::Default(self.given(parts))
            }
            ast::Pat::Array(array) => self.array_pattern(array),
            ast::Pat::Object(object) => self.object_pattern(object),
            ast::Pat::Expr(target) => as_target(self.expr(target)),
            ast::Pat::Invalid(_) => Pattern::Skip,
        }
    }

    pub fn array_pattern(&mut self, array: &ast::ArrayPat) -> Pattern<'a> {
        let all = self.each(&array.elems, |this, item| {
            item.as_ref().map_or(Pattern::Skip, |item| this.pattern(item))
        });
        let has_rest = matches!(array.elems.last(), Some(Some(ast::Pat::Rest(_))));
        let (items, rest) = all.split_at(all.len() - usize::from(has_rest));
        Pattern::Array(self.alloc(ArrayPattern { items, rest: rest.first().copied() }))
    }

    pub fn object_pattern(&mut self, object: &ast::ObjectPat) -> Pattern<'a> {
        let (mut entries, mut rest) = (Vec::new(), None);
        for prop in &object.props {
            match prop {
                ast::ObjectPatProp::KeyValue(entry) => {
                    entries.push((self.key(&entry.key), self.pattern(&entry.value)));
                }
                ast::ObjectPatProp::Assign(entry) => {
                    let name = self.name(&entry.key.id.sym);
                    let target = match entry.value.as_ref().map(|value| self.expr(value)) {
                        Some(value) => Pattern::Default(self.given((Pattern::Name(name), value))),
                        None => Pattern::Name(name),
                    };
                    entries.push((Expr::Str(name), target));
                }
                ast::ObjectPatProp::Rest(entry) => rest = Some(self.pattern(&entry.arg)),
            }
        }
        let entries = self.slice(&entries);
        Pattern::Object(self.alloc(ObjectPattern { entries, rest, pos: pos(object.span) }))
    }

    pub fn pattern_type(&mut self, pattern: &ast::Pat) -> Option<Type<'a>> {
        match pattern {
            ast::Pat::Ident(name) => self.annotation(&name.type_ann),
            ast::Pat::Array(array) => self.annotation(&array.type_ann),
            ast::Pat::Object(object) => self.annotation(&object.type_ann),
            ast::Pat::Rest(rest) => self.annotation(&rest.type_ann),
            ast::Pat::Assign(assign) => self.pattern_type(&assign.left),
            _ => None,
        }
    }

    pub fn param(&mut self, pattern: &ast::Pat) -> Param<'a> {
        let presence = match pattern {
            ast::Pat::Rest(_) => Presence::Many,
            ast::Pat::Assign(_) => Presence::Optional,
            ast::Pat::Ident(name) if name.id.optional => Presence::Optional,
            _ => Presence::One,
        };
        let ty = self.pattern_type(pattern);
        Param { pattern: self.pattern(pattern), ty, presence, is_field: false, decorators: &[] }
    }

    fn decorators(&mut self, all: &[ast::Decorator]) -> &'a [Expr<'a>] {
        self.each(all, |this, it| this.expr(&it.expr))
    }

    fn decorated_param(&mut self, param: &ast::Param) -> Param<'a> {
        Param { decorators: self.decorators(&param.decorators), ..self.param(&param.pat) }
    }

    pub fn function(&mut self, function: &ast::Function) -> Function<'a> {
        let params = self.each(&function.params, Self::decorated_param);
        let plain = Function {
            type_params: self.type_params(&function.type_params),
            params,
            returns: self.annotation(&function.return_type),
            body: function.body.as_ref().map(|body| self.function_body(&body.stmts, params)),
            steps: None,
            is_arrow: false,
            is_async: function.is_async,
            doc: None,
            pos: pos(function.span),
        };
        match function.is_generator {
            true => Function { body: None, steps: Some(self.alloc(plain)), ..plain },
            false => plain,
        }
    }

    /// That of any function but an arrow.
    fn function_body(&mut self, statements: &[ast::Stmt], params: &[Param<'a>]) -> Block<'a> {
        let outer = std::mem::take(&mut self.uses_arguments);
        let mut body = self.block(statements, param_names(params, true));
        // Outside strict code it follows a parameter that is assigned, so it then stays unknown.
        let changes_parameter = || {
            let names = param_names(params, false);
            statements.iter().flat_map(Writes::in_statement).any(|it| names.contains(&&*it))
        };
        if std::mem::replace(&mut self.uses_arguments, outer)
            && !body.names.contains(&ARGUMENTS)
            && !changes_parameter()
        {
            body.names = self.slice(&[body.names, &[ARGUMENTS]].concat());
        }
        body
    }

    pub fn arrow(&mut self, arrow: &ast::ArrowExpr) -> Function<'a> {
        let params = self.each(&arrow.params, Self::param);
        let names = param_names(params, false);
        let body = match &*arrow.body {
            ast::ArrowFunctionBody::FunctionBody(body) => self.block(&body.stmts, names),
            ast::ArrowFunctionBody::Expr(value) => {
                let value = self.expr(value);
                let statements = self.slice(&[Stmt::Return(self.alloc(value))]);
                Block { names: self.slice(&names), types: Table(&[]), statements }
            }
        };
        Function {
            type_params: self.type_params(&arrow.type_params),
            params,
            returns: self.annotation(&arrow.return_type),
            body: Some(body),
            steps: None,
            is_arrow: true,
            is_async: arrow.is_async,
            doc: None,
            pos: pos(arrow.span),
        }
    }

    /// An implementation replaces the signatures before it.
    pub fn overload(&self, earlier: &[Function<'a>], next: Function<'a>) -> &'a [Function<'a>] {
        let kept = if next.body.is_some() { &[] } else { earlier };
        self.slice(&[kept, &[next]].concat())
    }

    fn field(
        &mut self,
        name: &str,
        annotation: &Option<Box<ast::TsTypeAnn>>,
        value: &Option<Box<ast::Expr>>,
        optional: bool,
        readonly: bool,
    ) -> ClassMemberKind<'a> {
        let (ty, init) = (self.annotation(annotation), value.as_ref().map(|it| self.expr(it)));
        let init = init.map(|it| self.without_secret(name, it));
        ClassMemberKind::Field { ty, init, optional, readonly }
    }

    pub fn class(&mut self, class: &ast::Class) -> Expr<'a> {
        let (mut members, mut setters, mut constructor) = (Vec::new(), Vec::new(), None);
        for member in &class.body {
            match member {
                ast::ClassMember::Constructor(source) => {
                    let function = self.constructor(source, &mut members);
                    constructor = Some(self.slice(&[function]));
                }
                ast::ClassMember::Method(method) => {
                    let name = match self.key(&method.key) {
                        Expr::Str(name) => name,
                        _ if method.kind == ast::MethodKind::Setter => COMPUTED_NAME,
                        _ => continue,
                    };
                    let lists = (&mut members, &mut setters);
                    self.method(name, &method.function, method.kind, method.is_static, lists);
                    if let Some(member) = members.last_mut().filter(|it| it.name == name)
                        && !self.is_declaration
                    {
                        member.doc = member.doc.or_else(|| self.doc(method.span));
                    }
                }
                ast::ClassMember::PrivateMethod(method) => {
                    let name = self.name(&format!("#{}", method.key.name));
                    let lists = (&mut members, &mut setters);
                    self.method(name, &method.function, method.kind, method.is_static, lists);
                }
                ast::ClassMember::ClassProp(field) => {
                    let Expr::Str(name) = self.key(&field.key) else { continue };
                    let ast::ClassProp {
                        type_ann, value, is_optional, readonly, is_static, ..
                    } = field;
                    let kind = self.field(name, type_ann, value, *is_optional, *readonly);
                    let (is_public, doc) = (is_public(field.accessibility), self.doc(field.span));
                    let (is_static, decorators) = (*is_static, self.decorators(&field.decorators));
                    members.push(ClassMember { name, kind, is_static, is_public, decorators, doc });
                }
                ast::ClassMember::PrivateProp(field) => {
                    let name = self.name(&format!("#{}", field.key.name));
                    let ast::PrivateProp {
                        type_ann, value, is_optional, readonly, is_static, ..
                    } = field;
                    let kind = self.field(name, type_ann, value, *is_optional, *readonly);
                    let is_static = *is_static;
                    members.push(ClassMember {
                        name,
                        kind,
                        is_static,
                        is_public: false,
                        decorators: self.decorators(&field.decorators),
                        doc: None,
                    });
                }
                _ => {}
            }
        }
        let is_built = constructor.is_some() && !self.is_declaration;
        let fixed = if is_built { Writes::fixed_fields(class) } else { Vec::new() };
        let fixed: Vec<_> = fixed.iter().map(|it| self.name(it)).collect();
        let lowered = Class {
            type_params: self.type_params(&class.type_params),
            parent: class.super_class.as_ref().map(|parent| self.expr(parent)),
            parent_args: self.type_args(&class.super_type_params),
            constructor,
            members: self.slice(&members),
            setters: self.slice(&setters),
            fixed_fields: self.slice(&fixed),
            decorators: self.decorators(&class.decorators),
            pos: pos(class.span),
        };
        Expr::Class(self.alloc(lowered))
    }

    fn method(
        &mut self,
        name: &'a str,
        function: &ast::Function,
        kind: ast::MethodKind,
        is_static: bool,
        (members, setters): (&mut Vec<ClassMember<'a>>, &mut Vec<ClassMember<'a>>),
    ) {
        let members = if kind == ast::MethodKind::Setter { setters } else { members };
        let (decorators, function) =
            (self.decorators(&function.decorators), self.function(function));
        let kind = match (kind, members.last()) {
            (ast::MethodKind::Setter, _) if function.body.is_none() => return,
            (ast::MethodKind::Getter, _) => ClassMemberKind::Getter(self.slice(&[function])),
            (
                ast::MethodKind::Method,
                Some(&ClassMember { name: last, kind: ClassMemberKind::Method(earlier), .. }),
            ) if last == name => {
                members.pop();
                ClassMemberKind::Method(self.overload(earlier, function))
            }
            _ => ClassMemberKind::Method(self.slice(&[function])),
        };
        members.push(ClassMember { name, kind, is_static, is_public: true, decorators, doc: None });
    }

    fn constructor(
        &mut self,
        source: &ast::Constructor,
        members: &mut Vec<ClassMember<'a>>,
    ) -> Function<'a> {
        let mut params = Vec::new();
        for param in &source.params {
            let field = match param {
                ast::ParamOrTsParamProp::TsParamProp(field) => field,
                ast::ParamOrTsParamProp::Param(param) => {
                    params.push(self.decorated_param(param));
                    continue;
                }
            };
            let param = self.param(&match &field.param {
                ast::TsParamPropParam::Ident(name) => ast::Pat::Ident(name.clone()),
                ast::TsParamPropParam::Assign(assign) => ast::Pat::Assign(assign.clone()),
            });
            let init = match param.pattern {
                Pattern::Default((_, default)) if param.ty.is_none() => Some(*default),
                _ => None,
            };
            let optional = param.presence == Presence::Optional;
            let kind = ClassMemberKind::Field { ty: param.ty, init, optional, readonly: false };
            let is_public = is_public(field.accessibility);
            for name in param_names(&[param], false) {
                members.push(ClassMember {
                    name,
                    kind,
                    is_static: false,
                    is_public,
                    decorators: &[],
                    doc: None,
                });
            }
            params.push(Param {
                is_field: true,
                decorators: self.decorators(&field.decorators),
                ..param
            });
        }
        Function {
            body: source.body.as_ref().map(|body| self.function_body(&body.stmts, &params)),
            ..signature(&[], self.slice(&params), None, source.span)
        }
    }
}

pub fn signature<'a>(
    type_params: &'a [TypeParam<'a>],
    params: &'a [Param<'a>],
    returns: Option<Type<'a>>,
    span: Span,
) -> Function<'a> {
    let (is_arrow, is_async, pos) = (false, false, pos(span));
    Function {
        type_params,
        params,
        returns,
        body: None,
        steps: None,
        is_arrow,
        is_async,
        doc: None,
        pos,
    }
}

/// The left side of an assignment.
pub fn as_target(expr: Expr) -> Pattern {
    match expr {
        Expr::Name(name, _) => Pattern::Name(name),
        Expr::Member(member) => Pattern::Member(member),
        Expr::Cast((inner, _)) | Expr::NonNull(inner) => as_target(*inner),
        _ => Pattern::Skip,
    }
}

pub fn collect_names<'a>(pattern: Pattern<'a>, names: &mut Vec<&'a str>) {
    match pattern {
        Pattern::Name(name) => names.push(name),
        Pattern::Default((inner, _)) => collect_names(*inner, names),
        Pattern::Object(object) => {
            let inner = object.entries.iter().map(|(_, inner)| *inner).chain(object.rest);
            inner.for_each(|inner| collect_names(inner, names));
        }
        Pattern::Array(array) => {
            let inner = array.items.iter().copied().chain(array.rest);
            inner.for_each(|inner| collect_names(inner, names));
        }
        Pattern::Skip | Pattern::Member(_) => {}
    }
}

fn param_names<'a>(params: &[Param<'a>], has_this: bool) -> Vec<&'a str> {
    let mut names = if has_this { vec!["this"] } else { Vec::new() };
    params.iter().for_each(|param| collect_names(param.pattern, &mut names));
    names
}

fn is_public(accessibility: Option<ast::Accessibility>) -> bool {
    accessibility.is_none_or(|level| level == ast::Accessibility::Public)
}
