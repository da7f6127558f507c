//! Lowers the top level of a file into tables of what it declares, imports and exports.

use rustc_hash::FxHashMap;
use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::lower::{Lowering, collect_names, pos};
use super::writes::Writes;
use super::*;

#[derive(Default)]
pub struct TopLevel<'a> {
    pub bindings: FxHashMap<&'a str, Binding<'a>>,
    types: Vec<(&'a str, TypeDecl<'a>)>,
    namespaces: Vec<(&'a str, Body<'a>)>,
    augmentations: Vec<(&'a str, Body<'a>)>,
    imports: Vec<(&'a str, Import<'a>)>,
    pub exports: Vec<(&'a str, Export<'a>)>,
    pub stars: Vec<&'a str>,
    export_docs: Vec<(&'a str, &'a str)>,
    statements: Vec<Stmt<'a>>,
    statement_starts: Vec<Pos>,
    loads: Vec<&'a str>,
    writers: FxHashMap<&'a str, Vec<u32>>,
}

impl<'a> TopLevel<'a> {
    pub fn bind(&mut self, name: &'a str, init: Expr<'a>, doc: Option<&'a str>, pos: Pos) {
        self.bindings.insert(name, Binding { init: Some(init), doc, pos, ..Binding::default() });
    }
}

impl<'a> Lowering<'a> {
    pub fn json_module(&mut self, value: &ast::Expr) -> Body<'a> {
        let mut top = TopLevel::default();
        top.bind(WHOLE_EXPORT, self.expr(value), None, 0);
        self.finish(top)
    }

    /// All that a `.d.ts` without imports and exports declares is global.
    pub fn global_script(&mut self, items: &[ast::ModuleItem]) -> Body<'a> {
        let body = self.body(items, true);
        let all = [body.augmentations.0, &[(GLOBAL, body)]].concat();
        Body { augmentations: self.table(all), ..body }
    }

    /// In an ambient body, what is declared is exported.
    pub fn body(&mut self, items: &[ast::ModuleItem], ambient: bool) -> Body<'a> {
        let mut top = TopLevel::default();
        for item in items {
            match item {
                ast::ModuleItem::ModuleDecl(decl) => self.module_declaration(decl, &mut top),
                ast::ModuleItem::Stmt(ast::Stmt::Decl(decl)) => {
                    self.declaration(decl, self.doc(decl.span()), ambient, &mut top);
                }
                ast::ModuleItem::Stmt(statement) => self.top_statement(statement, &mut top),
            }
        }
        if top.bindings.values().any(may_change) {
            for name in items.iter().flat_map(Writes::by_functions) {
                top.bindings
                    .get_mut(name.as_str())
                    .into_iter()
                    .for_each(|found| found.volatile = true);
            }
        }
        self.finish(top)
    }

    fn finish(&self, mut top: TopLevel<'a>) -> Body<'a> {
        // As a variable of the file, the global object is read only after the statements that fill it.
        for name in ["global", "globalThis"] {
            if top.writers.contains_key(name)
                && !top.bindings.contains_key(name)
                && top.imports.iter().all(|(it, _)| *it != name)
            {
                top.bind(name, Expr::Name(GLOBAL_OBJECT, 0), None, 0);
            }
        }
        for (name, writers) in &top.writers {
            if let Some(binding) = top.bindings.get_mut(name) {
                binding.writers = self.slice(writers);
            }
        }
        Body {
            bindings: self.table(top.bindings.into_iter().collect()),
            types: self.table(top.types),
            namespaces: self.table(top.namespaces),
            imports: self.table(top.imports),
            exports: self.table(top.exports),
            stars: self.slice(&top.stars),
            export_docs: self.table(top.export_docs),
            statements: self.slice(&top.statements),
            statement_starts: self.slice(&top.statement_starts),
            loads: self.slice(&top.loads),
            requires: self.slice(&self.requires),
            augmentations: self.table(top.augmentations),
        }
    }

    fn top_statement(&mut self, source: &ast::Stmt, top: &mut TopLevel<'a>) {
        let statement = self.stmt(source);
        if let Stmt::Expr(expr) = statement
            && self.commonjs_export(*expr, self.doc(source.span()), pos(source.span()), top)
        {
            return;
        }
        for name in Writes::in_statement(source) {
            let name = self.name(&name);
            commonjs::declare_export(name, top);
            top.writers.entry(name).or_default().push(top.statements.len() as u32);
        }
        top.statements.push(statement);
        top.statement_starts.push(pos(source.span()));
    }

    fn declaration(
        &mut self,
        decl: &ast::Decl,
        doc: Option<&'a str>,
        exported: bool,
        top: &mut TopLevel<'a>,
    ) {
        let mut names = Vec::new();
        match decl {
            ast::Decl::Var(var) => {
                for variable in &var.decls {
                    self.variable(variable, var.declare, doc, &mut names, top);
                }
            }
            ast::Decl::TsModule(module) => names.extend(self.namespace(module, top)),
            ast::Decl::Fn(function) if commonjs::is_helper(&function.ident.sym) => {}
            _ => {
                if let Some((name, declared)) = self.type_declaration(decl, doc) {
                    top.types.push((name, declared));
                    names.push(name);
                }
                if let Some((name, value)) = self.named_value(decl) {
                    let ambient = decl.as_fn_decl().is_some_and(|function| function.declare);
                    let binding =
                        Binding { ambient, doc, pos: pos(decl.span()), ..Binding::default() };
                    self.bind_declared(name, value, binding, top);
                    names.push(name);
                }
            }
        }
        if exported {
            top.exports.extend(names.into_iter().map(|name| (name, Export::Local(name))));
        }
    }

    /// Joins a function with its overloads, and hands it the comment of its declaration.
    fn bind_declared(
        &self,
        name: &'a str,
        mut value: Expr<'a>,
        binding: Binding<'a>,
        top: &mut TopLevel<'a>,
    ) {
        let earlier = top.bindings.get(name);
        let doc = binding.doc.or(earlier.and_then(|earlier| earlier.doc));
        if let Expr::Function([function]) = value {
            let overloads = match earlier {
                Some(Binding { init: Some(Expr::Function(overloads)), .. }) => *overloads,
                _ => &[],
            };
            value = Expr::Function(self.overload(overloads, Function { doc, ..*function }));
        }
        top.bindings.insert(name, Binding { init: Some(value), doc, ..binding });
    }

    fn variable(
        &mut self,
        variable: &ast::VarDeclarator,
        ambient: bool,
        doc: Option<&'a str>,
        names: &mut Vec<&'a str>,
        top: &mut TopLevel<'a>,
    ) {
        let (pattern, pos) = (self.pattern(&variable.name), pos(variable.span));
        if matches!(pattern, Pattern::Name(name) if commonjs::is_helper(name)) {
            return;
        }
        collect_names(pattern, names);
        let ty = self.pattern_type(&variable.name).map(|ty| self.alloc(ty));
        let binding =
            Binding { ty, ambient: ambient || self.is_declaration, doc, pos, ..Binding::default() };
        let name = match pattern {
            Pattern::Name(name) => name,
            _ => self.name(&format!("#{pos}")),
        };
        match variable.init.as_ref().map(|init| self.expr(init)) {
            // A second `var` of a name only assigns to it.
            Some(init)
                if let Some(Binding { init: Some(Expr::Call(_)), .. }) = top.bindings.get(name) =>
            {
                let assignment = Expr::Assign(self.alloc((pattern, init)));
                top.writers.entry(name).or_default().push(top.statements.len() as u32);
                top.statements.push(Stmt::Expr(self.alloc(assignment)));
                top.statement_starts.push(pos);
            }
            Some(init) => {
                let init = self.without_secret(name, commonjs::exported_as(name, init, top));
                self.bind_declared(name, init, binding, top)
            }
            None => drop(top.bindings.insert(name, binding)),
        }
        if !matches!(pattern, Pattern::Name(_)) {
            self.destructure(pattern, Expr::Name(name, pos), pos, top);
            top.export_docs.extend(names.iter().filter_map(|name| Some((*name, doc?))));
        }
    }

    /// Gives each name of a pattern an expression of its own, so that it can be asked for alone.
    fn destructure(&self, pattern: Pattern<'a>, value: Expr<'a>, pos: Pos, top: &mut TopLevel<'a>) {
        let (parts, rest): (Vec<_>, _) = match pattern {
            Pattern::Name(name) => return top.bind(name, value, None, pos),
            Pattern::Default(&(inner, default)) => {
                let value = self.binary(BinaryOp::NullishCoalescing, value, default);
                return self.destructure(inner, value, pos, top);
            }
            Pattern::Object(object) => (object.entries.to_vec(), object.rest),
            Pattern::Array(array) => {
                let keys = (0..).map(|index| Expr::Num(f64::from(index)));
                (keys.zip(array.items.iter().copied()).collect(), array.rest)
            }
            Pattern::Skip | Pattern::Member(_) => return,
        };
        for (key, inner) in parts {
            self.destructure(inner, self.read(value, key, pos), pos, top);
        }
        if let Some(Pattern::Name(name)) = rest {
            let unpack = Stmt::Let(self.alloc(Let { pattern, ty: None, init: value }));
            let statements = self.slice(&[unpack, Stmt::Return(self.alloc(Expr::Name(name, pos)))]);
            let mut names = Vec::new();
            collect_names(pattern, &mut names);
            let body = Some(Block { names: self.slice(&names), types: Table(&[]), statements });
            let function = Function {
                body,
                is_arrow: true,
                ..lower::signature(&[], &[], None, Default::default())
            };
            let callee = Expr::Function(self.slice(&[function]));
            let call = Call { callee, args: &[], type_args: &[], is_new: false, pos };
            top.bind(name, Expr::Call(self.alloc(call)), None, pos);
        }
    }

    fn namespace(&mut self, module: &ast::TsModuleDecl, top: &mut TopLevel<'a>) -> Option<&'a str> {
        let body =
            self.namespace_body(module.body.as_ref()?, module.declare || self.is_declaration);
        match &module.id {
            ast::TsModuleName::Str(specifier) => {
                top.augmentations.push((self.string(specifier), body))
            }
            ast::TsModuleName::Ident(_) if module.global => top.augmentations.push((GLOBAL, body)),
            ast::TsModuleName::Ident(name) => {
                let name = self.name(&name.sym);
                top.namespaces.push((name, body));
                return Some(name);
            }
        }
        None
    }

    fn namespace_body(&mut self, body: &ast::TsNamespaceBody, ambient: bool) -> Body<'a> {
        match body {
            ast::TsNamespaceBody::TsModuleBlock(block) => self.body(&block.body, ambient),
            ast::TsNamespaceBody::TsNamespaceDecl(dotted) => {
                let (mut top, name) = (TopLevel::default(), self.name(&dotted.id.sym));
                top.namespaces.push((name, self.namespace_body(&dotted.body, ambient)));
                top.exports.push((name, Export::Local(name)));
                self.finish(top)
            }
        }
    }

    fn export_name(&self, name: &ast::ModuleExportName) -> &'a str {
        match name {
            ast::ModuleExportName::Ident(name) => self.name(&name.sym),
            ast::ModuleExportName::Str(text) => self.string(text),
        }
    }

    fn module_declaration(&mut self, decl: &ast::ModuleDecl, top: &mut TopLevel<'a>) {
        let (doc, pos) = (self.doc(decl.span()), pos(decl.span()));
        match decl {
            ast::ModuleDecl::Import(import) => self.import(import, top),
            ast::ModuleDecl::ExportDecl(export) => self.declaration(&export.decl, doc, true, top),
            ast::ModuleDecl::ExportNamed(export) => self.named_exports(export, doc, top),
            ast::ModuleDecl::ExportAll(export) => {
                let specifier = self.string(&export.src);
                top.stars.push(specifier);
                top.loads.push(specifier);
                top.export_docs.extend(doc.map(|doc| (specifier, doc)));
            }
            ast::ModuleDecl::ExportDefaultDecl(export) => {
                self.default_declaration(&export.decl, doc, top)
            }
            ast::ModuleDecl::ExportDefaultExpr(export) => {
                let name = match self.expr(&export.expr) {
                    Expr::Name(name, _) => name,
                    value => {
                        top.bind("default", value, doc, pos);
                        "default"
                    }
                };
                top.exports.push(("default", Export::Local(name)));
            }
            ast::ModuleDecl::TsExportAssignment(export) => {
                let value = self.expr(&export.expr);
                top.bind(WHOLE_EXPORT, value, doc, pos);
            }
            ast::ModuleDecl::TsImportEquals(import) => {
                if let ast::TsModuleRef::TsExternalModuleRef(module) = &import.module_ref {
                    let whole = Import { specifier: self.string(&module.expr), name: None, pos };
                    top.loads.extend((!import.is_type_only).then_some(whole.specifier));
                    top.imports.push((self.name(&import.id.sym), whole));
                }
            }
            ast::ModuleDecl::TsNamespaceExport(_) => {}
        }
    }

    fn default_declaration(
        &mut self,
        source: &ast::DefaultDecl,
        doc: Option<&'a str>,
        top: &mut TopLevel<'a>,
    ) {
        let named = |name: &Option<ast::Ident>| name.clone().unwrap_or_else(|| "default".into());
        let (name, decl) = match source.clone() {
            ast::DefaultDecl::Class(ast::ClassExpr { ident, class }) => (
                named(&ident),
                ast::ClassDecl { ident: named(&ident), declare: false, class }.into(),
            ),
            ast::DefaultDecl::Fn(ast::FnExpr { ident, function }) => (
                named(&ident),
                ast::FnDecl { ident: named(&ident), declare: false, function }.into(),
            ),
            ast::DefaultDecl::TsInterfaceDecl(interface) => {
                (interface.id.clone(), ast::Decl::TsInterface(interface))
            }
        };
        self.declaration(&decl, doc, false, top);
        top.exports.push(("default", Export::Local(self.name(&name.sym))));
    }

    fn import(&self, import: &ast::ImportDecl, top: &mut TopLevel<'a>) {
        let specifier = self.string(&import.src);
        top.loads.extend((!import.type_only).then_some(specifier));
        for entry in &import.specifiers {
            let local = self.name(&entry.local().sym);
            let name = match entry {
                ast::ImportSpecifier::Named(named) => {
                    Some(named.imported.as_ref().map_or(local, |name| self.export_name(name)))
                }
                ast::ImportSpecifier::Default(_) => Some("default"),
                ast::ImportSpecifier::Namespace(_) => None,
            };
            top.imports.push((local, Import { specifier, name, pos: pos(entry.span()) }));
        }
    }

    fn named_exports(
        &self,
        export: &ast::NamedExport,
        doc: Option<&'a str>,
        top: &mut TopLevel<'a>,
    ) {
        let specifier = export.src.as_ref().map(|source| self.string(source));
        top.loads.extend(specifier.filter(|_| !export.type_only));
        for entry in &export.specifiers {
            let (name, exported) = match entry {
                ast::ExportSpecifier::Namespace(whole) => (None, self.export_name(&whole.name)),
                ast::ExportSpecifier::Default(named) => {
                    (Some("default"), self.name(&named.exported.sym))
                }
                ast::ExportSpecifier::Named(named) => {
                    let name = self.export_name(&named.orig);
                    (
                        Some(name),
                        named.exported.as_ref().map_or(name, |alias| self.export_name(alias)),
                    )
                }
            };
            let target = match specifier {
                Some(specifier) => Export::From(Import { specifier, name, pos: pos(entry.span()) }),
                None => Export::Local(name.unwrap_or(exported)),
            };
            top.exports.push((exported, target));
            let docs = self.doc(entry.span()).into_iter().chain(doc);
            top.export_docs.extend(docs.map(|doc| (exported, doc)));
        }
    }
}

/// Spares most files the search for writes: they bind only functions and what calls give.
fn may_change(binding: &Binding) -> bool {
    match binding.init {
        Some(Expr::Call(call)) => call.is_new,
        Some(Expr::Function(_) | Expr::Class(_) | Expr::Module(..)) => false,
        _ => !binding.ambient,
    }
}
