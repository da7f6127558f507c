//! Finds the variables that a piece of code may change.

use rustc_hash::FxHashSet;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};

use super::WHOLE_EXPORT;
use super::commonjs::EXPORT_PREFIX;

pub const MUTATORS: &[&str] =
    &["push", "unshift", "splice", "pop", "shift", "set", "add", "delete", "clear"];

#[derive(Default)]
pub struct Writes(FxHashSet<String>);

impl Writes {
    pub fn in_statement(statement: &ast::Stmt) -> FxHashSet<String> {
        let mut writes = Writes::default();
        statement.visit_with(&mut writes);
        writes.0
    }

    pub fn in_program(program: &ast::Program) -> FxHashSet<String> {
        let mut writes = Writes::default();
        program.visit_with(&mut writes);
        writes.0
    }

    /// What the declared functions may change, whenever they are called.
    pub fn in_declarations(items: &[ast::ModuleItem]) -> FxHashSet<String> {
        let mut writes = Writes::default();
        for item in items.iter().filter(|item| item.as_stmt().is_none_or(ast::Stmt::is_decl)) {
            item.visit_with(&mut writes);
        }
        writes.0.retain(|name| !name.starts_with(EXPORT_PREFIX));
        writes.0
    }

    fn note(&mut self, target: &ast::Expr) {
        match target.unwrap_parens() {
            ast::Expr::Ident(name) => drop(self.0.insert(name.sym.to_string())),
            ast::Expr::Member(member) => self.note_member(member),
            ast::Expr::TsAs(cast) => self.note(&cast.expr),
            ast::Expr::TsNonNull(inner) => self.note(&inner.expr),
            _ => {}
        }
    }

    fn note_member(&mut self, member: &ast::MemberExpr) {
        let object = member.obj.as_ident().map(|name| &*name.sym);
        match (object, member.prop.as_ident()) {
            (Some("exports"), Some(key)) => drop(self.0.insert([EXPORT_PREFIX, &key.sym].concat())),
            (Some("module"), Some(_)) => drop(self.0.insert(WHOLE_EXPORT.to_owned())),
            _ => self.note(&member.obj),
        }
    }
}

impl Visit for Writes {
    noop_visit_type!();

    fn visit_simple_assign_target(&mut self, target: &ast::SimpleAssignTarget) {
        match target {
            ast::SimpleAssignTarget::Ident(name) => drop(self.0.insert(name.id.sym.to_string())),
            ast::SimpleAssignTarget::Member(member) => self.note_member(member),
            _ => {}
        }
    }

    fn visit_update_expr(&mut self, update: &ast::UpdateExpr) {
        self.note(&update.arg);
    }

    fn visit_unary_expr(&mut self, unary: &ast::UnaryExpr) {
        if unary.op == ast::UnaryOp::Delete {
            self.note(&unary.arg);
        }
        unary.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        if let Some(member) = call.callee.as_expr().and_then(|callee| callee.as_member())
            && let Some(method) = member.prop.as_ident()
        {
            if MUTATORS.contains(&&*method.sym) {
                self.note(&member.obj);
            } else if let ("assign", Some(first)) = (&*method.sym, call.args.first()) {
                self.note(&first.expr);
            }
        }
        call.visit_children_with(self);
    }
}
