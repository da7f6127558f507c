//! Finds the variables that a piece of code may change.

use rustc_hash::FxHashSet;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};

use super::WHOLE_EXPORT;
use super::commonjs::EXPORT_PREFIX;

pub const MUTATORS: &[&str] =
    &["push", "unshift", "splice", "pop", "shift", "set", "add", "delete", "clear"];

#[derive(Default)]
pub struct Writes {
    names: FxHashSet<String>,
    /// Those that code within a function writes to or below, each with whether it gives it a new value.
    later: FxHashSet<(String, bool)>,
    /// How many functions are around the visited code.
    depth: usize,
}

impl Writes {
    fn of(node: &impl VisitWith<Writes>) -> Self {
        let mut writes = Writes::default();
        node.visit_with(&mut writes);
        writes
    }

    pub fn in_statement(statement: &ast::Stmt) -> FxHashSet<String> {
        Writes::of(statement).names
    }

    pub fn in_program(program: &ast::Program) -> FxHashSet<String> {
        Writes::of(program).names
    }

    /// What the functions of a top-level item may change, whenever they are called.
    pub fn by_functions(item: &ast::ModuleItem) -> Vec<String> {
        let Writes { names, later, .. } = Writes::of(item);
        let later = later.into_iter();
        match item.as_stmt().filter(|it| !it.is_decl()) {
            // `const a = exports.a = 1` changes nothing later.
            None => {
                let own = names.into_iter().filter(|name| !name.starts_with(EXPORT_PREFIX));
                own.chain(later.map(|(name, _)| name)).collect()
            }
            Some(statement) if is_export(statement) => later.map(|(name, _)| name).collect(),
            // A callback that fills a list or an enum mostly runs at once, and is followed.
            Some(_) => later.filter(|(_, is_whole)| *is_whole).map(|(name, _)| name).collect(),
        }
    }

    fn add(&mut self, name: String, is_whole: bool) {
        self.later.extend((self.depth > 0).then(|| (name.clone(), is_whole)));
        self.names.insert(name);
    }

    fn in_function(&mut self, function: &impl VisitWith<Writes>) {
        self.depth += 1;
        function.visit_children_with(self);
        self.depth -= 1;
    }

    fn note(&mut self, target: &ast::Expr) {
        match target.unwrap_parens() {
            ast::Expr::Ident(name) => self.add(name.sym.to_string(), false),
            ast::Expr::Member(member) => self.note_member(member),
            ast::Expr::TsAs(cast) => self.note(&cast.expr),
            ast::Expr::TsNonNull(inner) => self.note(&inner.expr),
            _ => {}
        }
    }

    fn note_member(&mut self, member: &ast::MemberExpr) {
        let object = member.obj.as_ident().map(|name| &*name.sym);
        match (object, member.prop.as_ident()) {
            (Some("exports"), Some(key)) => self.add([EXPORT_PREFIX, &key.sym].concat(), false),
            (Some("module"), Some(_)) => self.add(WHOLE_EXPORT.to_owned(), false),
            _ => self.note(&member.obj),
        }
    }
}

/// Whether it assigns to `exports` or to `module.exports`.
fn is_export(statement: &ast::Stmt) -> bool {
    let assignment = statement.as_expr().and_then(|it| it.expr.as_assign());
    let targets = assignment.map(|it| Writes::of(&it.left).names).unwrap_or_default();
    targets.iter().any(|name| name.starts_with(EXPORT_PREFIX) || name == WHOLE_EXPORT)
}

impl Visit for Writes {
    noop_visit_type!();

    fn visit_function(&mut self, function: &ast::Function) {
        self.in_function(function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ast::ArrowExpr) {
        self.in_function(arrow);
    }

    fn visit_simple_assign_target(&mut self, target: &ast::SimpleAssignTarget) {
        match target {
            ast::SimpleAssignTarget::Ident(name) => self.add(name.id.sym.to_string(), true),
            ast::SimpleAssignTarget::Member(member) => self.note_member(member),
            _ => {}
        }
    }

    fn visit_update_expr(&mut self, update: &ast::UpdateExpr) {
        match update.arg.as_ident() {
            Some(name) => self.add(name.sym.to_string(), true),
            None => self.note(&update.arg),
        }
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
