//! Lowers the statements of functions.

use swc_ecma_ast as ast;

use super::lower::{Lowering, collect_names, pos};
use super::*;

/// What a block declares.
#[derive(Default)]
struct Declared<'a> {
    names: Vec<&'a str>,
    types: Vec<(&'a str, TypeDecl<'a>)>,
    /// Functions, which exist before the block's first statement.
    hoisted: Vec<Stmt<'a>>,
}

impl<'a> Lowering<'a> {
    pub fn block(&mut self, statements: &[ast::Stmt], names: Vec<&'a str>) -> Block<'a> {
        let mut declared = Declared { names, ..Declared::default() };
        let lowered = self.statements(statements, &mut declared);
        self.close(declared, lowered)
    }

    fn close(&self, mut declared: Declared<'a>, statements: Vec<Stmt<'a>>) -> Block<'a> {
        declared.hoisted.extend(statements);
        Block {
            names: self.slice(&declared.names),
            types: self.table(declared.types),
            statements: self.slice(&declared.hoisted),
        }
    }

    fn statements(
        &mut self,
        statements: &[ast::Stmt],
        declared: &mut Declared<'a>,
    ) -> Vec<Stmt<'a>> {
        let mut lowered = Vec::with_capacity(statements.len());
        for statement in statements {
            match statement {
                ast::Stmt::Decl(decl) => self.local_declaration(decl, declared, &mut lowered),
                other => lowered.push(self.stmt(other)),
            }
        }
        lowered
    }

    fn local_declaration(
        &mut self,
        decl: &ast::Decl,
        declared: &mut Declared<'a>,
        lowered: &mut Vec<Stmt<'a>>,
    ) {
        if let ast::Decl::Var(var) = decl {
            return self.variables(var, declared, lowered);
        }
        declared.types.extend(self.type_declaration(decl, None));
        if let Some((name, init)) = self.named_value(decl) {
            declared.names.push(name);
            let statement =
                Stmt::Let(self.alloc(Let { pattern: Pattern::Name(name), ty: None, init }));
            let list = if decl.is_fn_decl() { &mut declared.hoisted } else { lowered };
            list.push(statement);
        }
    }

    fn variables(
        &mut self,
        var: &ast::VarDecl,
        declared: &mut Declared<'a>,
        lowered: &mut Vec<Stmt<'a>>,
    ) {
        for variable in &var.decls {
            let (pattern, ty) = (self.pattern(&variable.name), self.pattern_type(&variable.name));
            collect_names(pattern, &mut declared.names);
            let init = variable.init.as_ref().map_or(Expr::Undefined, |init| self.expr(init));
            let init = if let Pattern::Name(name) = pattern {
                self.without_secret(name, init)
            } else {
                init
            };
            let cast = if let Expr::Cast((_, ty)) = init { Some(*ty) } else { None };
            if let (Pattern::Name(name), Some(ty)) = (pattern, ty.or(cast)) {
                let (kind, pos) = (TypeDeclKind::Alias(ty), pos(variable.span));
                let alias = TypeDecl { params: &[], kind, doc: None, pos };
                declared.types.push((self.name(&type_of_name(name)), alias));
            }
            lowered.push(Stmt::Let(self.alloc(Let { pattern, ty, init })));
        }
    }

    /// The name and value of a function, class or enum.
    pub fn named_value(&mut self, decl: &ast::Decl) -> Option<(&'a str, Expr<'a>)> {
        let (name, value) = match decl {
            ast::Decl::Fn(source) => {
                let function = self.function(&source.function);
                (&source.ident, Expr::Function(self.slice(&[function])))
            }
            ast::Decl::Class(source) => (&source.ident, self.class(&source.class)),
            ast::Decl::TsEnum(source) => (&source.id, self.enum_object(source)),
            _ => return None,
        };
        Some((self.name(&name.sym), value))
    }

    fn enum_object(&mut self, source: &ast::TsEnumDecl) -> Expr<'a> {
        let mut entries = Vec::new();
        let mut next = Expr::Num(0.0);
        for member in &source.members {
            let name = match &member.id {
                ast::TsEnumMemberId::Ident(name) => self.name(&name.sym),
                ast::TsEnumMemberId::Str(text) => self.string(text),
            };
            let value = member.init.as_ref().map_or(next, |init| self.expr(init));
            next =
                if let Expr::Num(number) = value { Expr::Num(number + 1.0) } else { Expr::Opaque };
            entries.push(Entry::Value(Expr::Str(name), self.without_secret(&source.id.sym, value)));
        }
        Expr::AsConst(self.alloc(Expr::Object(self.slice(&entries))))
    }

    pub fn stmt(&mut self, statement: &ast::Stmt) -> Stmt<'a> {
        match statement {
            ast::Stmt::Expr(source) => Stmt::Expr(self.boxed(&source.expr)),
            ast::Stmt::Block(block) => self.nested(&block.stmts),
            ast::Stmt::Decl(_) => self.nested(std::slice::from_ref(statement)),
            ast::Stmt::Labeled(labelled) => self.labelled(labelled),
            ast::Stmt::Break(source) => {
                source.label.as_ref().map_or(Stmt::Break, |it| self.leave(it, 0))
            }
            ast::Stmt::Continue(source) => {
                source.label.as_ref().map_or(Stmt::Continue, |it| self.leave(it, 1))
            }
            ast::Stmt::Return(source) => {
                Stmt::Return(source.arg.as_ref().map_or(&Expr::Undefined, |arg| self.boxed(arg)))
            }
            ast::Stmt::Throw(source) => Stmt::Throw(self.boxed(&source.arg), pos(source.span)),
            ast::Stmt::If(source) => {
                let (test, then) = (self.expr(&source.test), self.stmt(&source.cons));
                let otherwise = source.alt.as_ref().map_or(Stmt::Empty, |alt| self.stmt(alt));
                Stmt::If(self.alloc((test, then, otherwise)))
            }
            ast::Stmt::Switch(source) => self.switch(source),
            ast::Stmt::Try(source) => self.try_statement(source),
            ast::Stmt::While(source) => self.repeat(Some(&source.test), None, &source.body),
            ast::Stmt::DoWhile(source) => {
                let Stmt::Loop(rest) = self.repeat(Some(&source.test), None, &source.body) else {
                    return Stmt::Empty;
                };
                // The body runs whatever the test says at first.
                let test = Expr::Sequence(self.slice(&[rest.test, Expr::Opaque]));
                Stmt::Loop(self.alloc(Loop { test, ..*rest }))
            }
            ast::Stmt::For(source) => self.counted_loop(source),
            ast::Stmt::ForIn(source) => {
                self.for_each(&source.left, &source.right, &source.body, true)
            }
            ast::Stmt::ForOf(source) => {
                self.for_each(&source.left, &source.right, &source.body, false)
            }
            ast::Stmt::Empty(_) | ast::Stmt::Debugger(_) | ast::Stmt::With(_) => Stmt::Empty,
        }
    }

    /// The label at depth `n` is `2n` for the statement, and `2n + 1` for its body if it is a loop.
    fn labelled(&mut self, source: &ast::LabeledStmt) -> Stmt<'a> {
        use ast::Stmt::{DoWhile, For, ForIn, ForOf, Labeled, While};
        let label = 2 * self.labels.len() as Label;
        self.labels.push(self.name(&source.label.sym));
        let may_loop = matches!(
            *source.body,
            DoWhile(_) | For(_) | ForIn(_) | ForOf(_) | Labeled(_) | While(_)
        );
        self.loop_labels = if may_loop { self.loop_labels + 1 } else { 0 };
        let body = self.stmt(&source.body);
        self.labels.pop();
        Stmt::Labelled(label, self.alloc(body))
    }

    fn leave(&self, label: &ast::Ident, offset: Label) -> Stmt<'a> {
        let depth = self.labels.iter().rposition(|it| *it == &*label.sym);
        depth.map_or(Stmt::Empty, |depth| Stmt::Leave(2 * depth as Label + offset))
    }

    fn loop_body(&mut self, body: &ast::Stmt) -> Stmt<'a> {
        let own = self.labels.len().saturating_sub(std::mem::take(&mut self.loop_labels))
            ..self.labels.len();
        let body = self.stmt(body);
        own.fold(body, |body, depth| Stmt::Labelled(2 * depth as Label + 1, self.alloc(body)))
    }

    fn nested(&mut self, statements: &[ast::Stmt]) -> Stmt<'a> {
        let block = self.block(statements, Vec::new());
        Stmt::Block(self.alloc(block))
    }

    fn switch(&mut self, source: &ast::SwitchStmt) -> Stmt<'a> {
        let mut declared = Declared::default();
        let mut cases = Vec::new();
        for case in &source.cases {
            let statements = self.statements(&case.cons, &mut declared);
            cases.push((case.test.as_ref().map(|test| self.expr(test)), self.slice(&statements)));
        }
        let value = self.expr(&source.discriminant);
        let (names, cases) = (self.slice(&declared.names), self.slice(&cases));
        Stmt::Switch(self.alloc(Switch { value, names, cases }))
    }

    fn try_statement(&mut self, source: &ast::TryStmt) -> Stmt<'a> {
        let body = self.nested(&source.block.stmts);
        let catch = source.handler.as_ref().map(|handler| {
            let pattern = handler.param.as_ref().map_or(Pattern::Skip, |param| self.pattern(param));
            let mut names = Vec::new();
            collect_names(pattern, &mut names);
            (pattern, self.block(&handler.body.stmts, names))
        });
        let finally =
            source.finalizer.as_ref().map_or(Stmt::Empty, |last| self.nested(&last.stmts));
        Stmt::Try(self.alloc(Try { body, catch, finally }))
    }

    fn repeat(
        &mut self,
        test: Option<&ast::Expr>,
        update: Option<&ast::Expr>,
        body: &ast::Stmt,
    ) -> Stmt<'a> {
        let test = test.map_or(Expr::Bool(true), |test| self.expr(test));
        let update = update.map_or(Expr::Undefined, |update| self.expr(update));
        let body = self.loop_body(body);
        Stmt::Loop(self.alloc(Loop { test, update, body }))
    }

    fn counted_loop(&mut self, source: &ast::ForStmt) -> Stmt<'a> {
        let (mut declared, mut statements) = (Declared::default(), Vec::new());
        match &source.init {
            Some(ast::VarDeclOrExpr::VarDecl(var)) => {
                self.variables(var, &mut declared, &mut statements)
            }
            Some(ast::VarDeclOrExpr::Expr(init)) => statements.push(Stmt::Expr(self.boxed(init))),
            None => {}
        }
        statements.push(self.repeat(
            source.test.as_deref(),
            source.update.as_deref(),
            &source.body,
        ));
        Stmt::Block(self.alloc(self.close(declared, statements)))
    }

    fn for_each(
        &mut self,
        head: &ast::ForHead,
        source: &ast::Expr,
        body: &ast::Stmt,
        over_keys: bool,
    ) -> Stmt<'a> {
        let target = match head {
            ast::ForHead::VarDecl(var) => var.decls.first().map(|variable| &variable.name),
            ast::ForHead::UsingDecl(using) => using.decls.first().map(|variable| &variable.name),
            ast::ForHead::Pat(pattern) => Some(&**pattern),
        };
        let pattern = target.map_or(Pattern::Skip, |target| self.pattern(target));
        let mut names = Vec::new();
        collect_names(pattern, &mut names);
        let (names, body, source) = (self.slice(&names), self.loop_body(body), self.expr(source));
        Stmt::ForEach(self.alloc(ForEach { names, pattern, source, over_keys, body }))
    }
}
