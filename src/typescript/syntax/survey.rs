//! Answers the rare questions about a whole file, for which the lowered tree keeps no data.

use std::ops::Range;

use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::Pos;
use super::parse::visit;

/// The places of the calls whose promise may be dropped, or settled without a throw.
pub fn unawaited_calls(path: &str, text: &str) -> Vec<Range<Pos>> {
    visit(path, text, Unawaited::default()).0
}

#[derive(Default)]
struct Unawaited(Vec<Range<Pos>>);

impl Unawaited {
    fn note(&mut self, span: Span) {
        self.0.push(span.lo.0.saturating_sub(1)..span.hi.0);
    }

    /// Its arguments are worked out before it, so only the callee counts.
    fn note_call(&mut self, expr: &ast::Expr) {
        match bare(expr) {
            ast::Expr::Call(call) => self.note(call.callee.span()),
            ast::Expr::OptChain(chain) => self.note(chain.span),
            ast::Expr::Unary(unary) => self.note_call(&unary.arg),
            _ => {}
        }
    }
}

impl Visit for Unawaited {
    fn visit_expr_stmt(&mut self, statement: &ast::ExprStmt) {
        self.note_call(&statement.expr);
        statement.visit_children_with(self);
    }

    fn visit_array_lit(&mut self, list: &ast::ArrayLit) {
        list.elems.iter().flatten().for_each(|item| self.note_call(&item.expr));
        list.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        match (method(call).map(|(_, name)| name), call.args.first().map(|it| &*it.expr)) {
            (Some("all"), Some(ast::Expr::Array(list))) => return list.visit_children_with(self),
            (Some("allSettled" | "any" | "race"), _) => self.note(call.span),
            (Some("push"), Some(first)) => self.note_call(first),
            (Some("then"), _) if call.args.len() > 1 => self.note(call.span),
            _ => {}
        }
        call.visit_children_with(self);
    }
}

/// What a file may add at run time, beyond what its declarations show.
#[derive(Default)]
pub struct Additions {
    /// The keys that it registers in a container of awilix. `None` for one that is computed.
    pub registered: Vec<Option<String>>,
    /// It may give a class or an instance methods.
    pub has_mixins: bool,
}

pub fn additions(path: &str, text: &str) -> Additions {
    // Most files need no parsing.
    let signs = [".register", ".prototype", "assign(this", "Proxy(this"];
    match signs.iter().any(|it| text.contains(it)) {
        true => visit(path, text, Additions::default()),
        false => Additions::default(),
    }
}

impl Additions {
    fn note_registration(&mut self, args: &[ast::ExprOrSpread]) {
        let of_prop = |prop: &ast::PropOrSpread| match &**prop.as_prop()? {
            ast::Prop::Shorthand(name) => Some(name.sym.to_string()),
            ast::Prop::KeyValue(entry) => entry.key.as_ident().map(|it| it.sym.to_string()),
            _ => None,
        };
        match args.first().map(|it| bare(&it.expr)) {
            Some(ast::Expr::Object(all)) => self.registered.extend(all.props.iter().map(of_prop)),
            Some(ast::Expr::Lit(ast::Lit::Str(key))) => {
                self.registered.push(Some(key.value.to_string_lossy().into_owned()))
            }
            Some(_) => self.registered.push(None),
            None => {}
        }
    }
}

impl Visit for Additions {
    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        let first = call.args.first().map(|it| bare(&it.expr));
        match method(call) {
            // A request's own scope is seen as the request runs.
            Some((holder, "register" | "registerAdd")) if !is_member(holder, "scope") => {
                self.note_registration(&call.args)
            }
            Some((_, "assign")) if first.is_some_and(ast::Expr::is_this) => self.has_mixins = true,
            _ => {}
        }
        self.has_mixins |= first.is_some_and(|it| is_member(it, "prototype"));
        call.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, new: &ast::NewExpr) {
        self.has_mixins |= new.callee.is_ident_ref_to("Proxy");
        new.visit_children_with(self);
    }

    fn visit_simple_assign_target(&mut self, target: &ast::SimpleAssignTarget) {
        self.has_mixins |= target.as_member().is_some_and(|it| is_member(&it.obj, "prototype"));
        target.visit_children_with(self);
    }
}

/// Without its brackets and casts.
fn bare(expr: &ast::Expr) -> &ast::Expr {
    match expr.unwrap_parens() {
        ast::Expr::TsAs(cast) => bare(&cast.expr),
        other => other,
    }
}

fn is_member(expr: &ast::Expr, name: &str) -> bool {
    bare(expr).as_member().is_some_and(|it| it.prop.is_ident_with(name))
}

/// The receiver and the name.
fn method(call: &ast::CallExpr) -> Option<(&ast::Expr, &str)> {
    let member = call.callee.as_expr()?.as_member()?;
    Some((&member.obj, &member.prop.as_ident()?.sym))
}
