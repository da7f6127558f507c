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
    /// Those that code within a function writes to or below, each with whether it gives it a new
    /// value or may run long after the start.
    later: FxHashSet<(String, bool)>,
    /// The variables of functions that start as another variable, each with that one.
    aliases: Vec<(String, String)>,
    /// How many functions are around the visited code.
    depth: usize,
    /// The visited code is given to a call that may keep it, as a route or a timer does.
    may_run_later: bool,
    /// The visited code is the body of a class, whose constructor counts as no function.
    is_class: bool,
    /// Gathered only where it is asked for.
    members: Option<Members>,
}

/// A change that a file makes to what another exports.
#[derive(Clone, Hash)]
pub struct ExportWrite {
    pub specifier: String,
    /// `None` where it may be any.
    pub export: Option<String>,
    /// It gets a new value. Otherwise something within it changes.
    pub is_replaced: bool,
}

/// A module's specifier, and one of its exports unless it is the whole.
type Origin = (String, Option<String>);

#[derive(Default)]
struct Members {
    /// The names that hold a module or one of its exports.
    origins: Vec<(String, Origin)>,
    /// Each changed member's object and key, with whether it gets a new value.
    changed: Vec<(ast::Expr, Option<String>, bool)>,
}

fn key_of(member: &ast::MemberExpr) -> Option<String> {
    match &member.prop {
        ast::MemberProp::Computed(key) => text_of(&key.expr),
        ast::MemberProp::PrivateName(key) => Some(format!("#{}", key.name)),
        ast::MemberProp::Ident(key) => Some(key.sym.to_string()),
    }
}

fn text_of(expr: &ast::Expr) -> Option<String> {
    Some(expr.as_lit()?.as_str()?.value.to_string_lossy().into_owned())
}

/// What `require("a")` or `require("a").b` gives.
fn required(expr: &ast::Expr) -> Option<Origin> {
    if let Some(member) = expr.as_member() {
        let (specifier, export) = required(&member.obj)?;
        return Some((specifier, Some(export.or_else(|| key_of(member))?)));
    }
    let call = expr.as_call()?;
    call.callee.as_expr()?.as_ident().filter(|it| it.sym == "require")?;
    Some((text_of(&call.args.first()?.expr)?, None))
}

/// The name of each private field that a member of a class declares.
fn private_fields(member: &ast::ClassMember) -> Vec<String> {
    let is_private = |access| access == Some(ast::Accessibility::Private);
    match member {
        ast::ClassMember::PrivateProp(it) => vec![format!("#{}", it.key.name)],
        ast::ClassMember::ClassProp(it) if is_private(it.accessibility) => {
            Vec::from_iter(it.key.as_ident().map(|it| it.sym.to_string()))
        }
        ast::ClassMember::Constructor(it) => {
            let fields = it.params.iter().filter_map(|it| it.as_ts_param_prop());
            let names = fields.filter(|it| is_private(it.accessibility));
            names.filter_map(|it| Some(it.param.as_ident()?.sym.to_string())).collect()
        }
        _ => Vec::new(),
    }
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

    /// The names that a file changes, and its changes to the exports of others.
    pub fn in_program(program: &ast::Program) -> (FxHashSet<String>, Vec<ExportWrite>) {
        let mut writes = Writes { members: Some(Members::default()), ..Writes::default() };
        program.visit_with(&mut writes);
        let Members { origins, changed } = writes.members.unwrap_or_default();
        let mut all = Vec::new();
        for (object, key, is_replaced) in changed {
            let is_it = |name: &String| object.as_ident().is_some_and(|it| *it.sym == **name);
            let named = origins.iter().filter(|(name, _)| is_it(name)).map(|(_, it)| it.clone());
            let whole = named.chain(required(&object)).filter(|(_, export)| export.is_none());
            all.extend(whole.map(|(specifier, _)| ExportWrite {
                specifier,
                export: key.clone(),
                is_replaced,
            }));
        }
        for (name, (specifier, export)) in origins {
            if export.is_some() && writes.names.contains(&name) {
                all.push(ExportWrite { specifier, export, is_replaced: false });
            }
        }
        (writes.names, all)
    }

    /// The private fields of a class that none of its code but the constructor's own changes.
    pub fn fixed_fields(class: &ast::Class) -> Vec<String> {
        let mut fields: Vec<_> = class.body.iter().flat_map(private_fields).collect();
        if fields.is_empty() {
            return fields;
        }
        let mut writes =
            Writes { members: Some(Members::default()), is_class: true, ..Writes::default() };
        class.body.visit_with(&mut writes);
        for (object, key, _) in writes.members.unwrap_or_default().changed {
            // `this.table[key]` is no field of the instance, but `self[key]` may be any.
            fields.retain(|name| key.as_ref().map_or(object.is_member(), |key| key != name));
        }
        fields
    }

    fn note_changed(
        &mut self,
        object: &ast::Expr,
        key: impl FnOnce() -> Option<String>,
        is_replaced: bool,
    ) {
        let is_first_value = self.is_class && self.depth == 0 && object.is_this();
        if let Some(members) = self.members.as_mut().filter(|_| !is_first_value) {
            members.changed.push((object.clone(), key(), is_replaced));
        }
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
        self.later.extend((self.depth > 0).then(|| (name.clone(), is_whole || self.may_run_later)));
        self.names.insert(name);
    }

    fn in_function(&mut self, function: &impl VisitWith<Writes>) {
        self.depth += 1;
        function.visit_children_with(self);
        self.depth -= 1;
    }

    fn note(&mut self, target: &ast::Expr) {
        match target.unwrap_parens() {
            ast::Expr::Ident(name) => {
                if let Some((_, other)) =
                    self.aliases.iter().rfind(|(alias, _)| *name.sym == **alias)
                {
                    self.add(other.clone(), false);
                }
                self.add(name.sym.to_string(), false)
            }
            ast::Expr::Member(member) => self.note_member(member, false),
            ast::Expr::TsAs(cast) => self.note(&cast.expr),
            ast::Expr::TsNonNull(inner) => self.note(&inner.expr),
            _ => {}
        }
    }

    fn note_member(&mut self, member: &ast::MemberExpr, is_replaced: bool) {
        self.note_changed(&member.obj, || key_of(member), is_replaced);
        let object = member.obj.as_ident().map(|name| &*name.sym);
        match (object, member.prop.as_ident()) {
            (Some("exports"), Some(key)) => self.add([EXPORT_PREFIX, &key.sym].concat(), false),
            (Some("module"), Some(_)) => self.add(WHOLE_EXPORT.to_owned(), false),
            _ => self.note(&member.obj),
        }
    }
}

/// The methods of lists that call their function before they return.
const ITERATORS: &[&str] = &["forEach", "map", "flatMap", "filter", "reduce"];

fn calls_back_at_once(call: &ast::CallExpr) -> bool {
    let method = call.callee.as_expr().and_then(|it| it.as_member()?.prop.as_ident());
    method.is_some_and(|it| ITERATORS.contains(&&*it.sym))
}

/// Whether it assigns to `exports` or to `module.exports`.
fn is_export(statement: &ast::Stmt) -> bool {
    let assignment = statement.as_expr().and_then(|it| it.expr.as_assign());
    let targets = assignment.map(|it| Writes::of(&it.left).names).unwrap_or_default();
    targets.iter().any(|name| name.starts_with(EXPORT_PREFIX) || name == WHOLE_EXPORT)
}

impl Visit for Writes {
    noop_visit_type!();

    fn visit_var_declarator(&mut self, variable: &ast::VarDeclarator) {
        if let (Some(alias), Some(ast::Expr::Ident(other)), 1..) =
            (variable.name.as_ident(), variable.init.as_deref(), self.depth)
        {
            self.aliases.push((alias.sym.to_string(), other.sym.to_string()));
        }
        if let Some(Members { origins, .. }) = &mut self.members
            && let Some((specifier, export)) = variable.init.as_deref().and_then(required)
        {
            let mut add = |name: &ast::BindingIdent, key: Option<&str>| {
                let export = export.clone().or(key.map(String::from));
                origins.push((name.sym.to_string(), (specifier.clone(), export)));
            };
            variable.name.as_ident().into_iter().for_each(|name| add(name, None));
            for part in variable.name.as_object().into_iter().flat_map(|it| &it.props) {
                match part {
                    ast::ObjectPatProp::Assign(it) => add(&it.key, Some(&it.key.sym)),
                    ast::ObjectPatProp::KeyValue(it)
                        if let (Some(key), Some(name)) =
                            (it.key.as_ident(), it.value.as_ident()) =>
                    {
                        add(name, Some(&key.sym))
                    }
                    _ => {}
                }
            }
        }
        variable.visit_children_with(self);
    }

    fn visit_import_decl(&mut self, import: &ast::ImportDecl) {
        if let Some(Members { origins, .. }) = &mut self.members {
            let origin = (import.src.value.to_string_lossy().into_owned(), None);
            let whole = import.specifiers.iter().filter(|it| !it.is_named());
            origins.extend(whole.map(|it| (it.local().sym.to_string(), origin.clone())));
        }
    }

    fn visit_function(&mut self, function: &ast::Function) {
        self.in_function(function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ast::ArrowExpr) {
        self.in_function(arrow);
    }

    fn visit_simple_assign_target(&mut self, target: &ast::SimpleAssignTarget) {
        match target {
            ast::SimpleAssignTarget::Ident(name) => self.add(name.id.sym.to_string(), true),
            ast::SimpleAssignTarget::Member(member) => self.note_member(member, true),
            ast::SimpleAssignTarget::Paren(it) => self.note(&it.expr),
            ast::SimpleAssignTarget::TsNonNull(it) => self.note(&it.expr),
            _ => {}
        }
    }

    /// A member as a target within a pattern, as in `[this.first] = list`.
    fn visit_pat(&mut self, pattern: &ast::Pat) {
        pattern.as_expr().into_iter().for_each(|it| self.note(it));
        pattern.visit_children_with(self);
    }

    fn visit_update_expr(&mut self, update: &ast::UpdateExpr) {
        match update.arg.as_ident() {
            Some(name) => self.add(name.sym.to_string(), true),
            None => self.note(&update.arg),
        }
    }

    fn visit_unary_expr(&mut self, unary: &ast::UnaryExpr) {
        if unary.op == ast::UnaryOp::Delete {
            match unary.arg.as_member() {
                Some(member) => self.note_member(member, true),
                None => self.note(&unary.arg),
            }
        }
        unary.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        if let Some(member) = call.callee.as_expr().and_then(|callee| callee.as_member())
            && let Some(method) = member.prop.as_ident()
        {
            let changes_argument = match &*method.sym {
                "set" | "defineProperty" | "deleteProperty" => {
                    member.obj.is_ident_ref_to("Reflect")
                }
                other => other == "assign",
            };
            if let (true, Some(first)) = (changes_argument, call.args.first()) {
                self.note_changed(&first.expr, || None, true);
                self.note(&first.expr);
            } else if MUTATORS.contains(&&*method.sym) {
                self.note(&member.obj);
            }
        }
        // A function that a class gives its instance to may set any field.
        if self.is_class
            && let Some(this) = call.args.iter().find(|it| it.expr.is_this())
        {
            self.note_changed(&this.expr, || None, true);
        }
        call.callee.visit_with(self);
        let outer = self.may_run_later;
        self.may_run_later |= !calls_back_at_once(call);
        call.args.visit_with(self);
        self.may_run_later = outer;
    }
}
