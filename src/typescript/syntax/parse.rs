//! Runs the parser, and lowers what it gives.

use std::rc::Rc;

use bumpalo_herd::Herd;
use rustc_hash::FxHashSet;
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::{EsVersion, ModuleItem, Program, Str, Tpl};
use swc_ecma_parser::{EsSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_visit::{Visit, VisitWith};

use super::lower::Lowering;
use super::writes::{ExportWrite, Writes};
use super::{Body, Pos, nesting};

/// Stack for each unit of nesting weight. Unoptimised frames are far larger.
const STACK_PER_WEIGHT: usize = if cfg!(debug_assertions) { 4096 } else { 512 };

#[derive(Clone, Copy)]
pub struct ParseError<'a> {
    pub message: &'a str,
    pub pos: Pos,
}

pub fn parse<'a>(herd: &'a Herd, path: &str, text: &'a str) -> Result<Body<'a>, ParseError<'a>> {
    let arena = Rc::new(herd.get());
    // Its library reads the text.
    if path.ends_with(".prisma") {
        return Ok(Lowering::new(arena, text, false).body(&[], false));
    }
    let weight = nesting::weigh(text.as_bytes()).map_err(|offset| {
        let message = format!("nested deeper than the limit of {} levels", nesting::MAX_BRACKETS);
        ParseError { message: arena.alloc_str(&message), pos: offset as Pos }
    })?;
    with_stack(weight, || {
        let failure = |error: swc_ecma_parser::error::Error| ParseError {
            message: arena.alloc_str(&format!("syntax error: {}", error.kind().msg())),
            pos: error.span().lo.0.saturating_sub(1),
        };
        let is_declaration = [".d.ts", ".d.cts", ".d.mts"].iter().any(|end| path.ends_with(end));
        let mut parser = parser(path, text, is_declaration);
        let mut lowering = Lowering::new(Rc::clone(&arena), text, is_declaration);
        if path.ends_with(".json") {
            let value = parser.parse_expr().map_err(failure)?;
            return Ok(lowering.json_module(&value));
        }
        let items = match parser.parse_program().map_err(failure)? {
            Program::Module(module) => module.body,
            Program::Script(script) => script.body.into_iter().map(ModuleItem::Stmt).collect(),
        };
        match parser.take_errors().into_iter().next() {
            Some(error) if !is_declaration => Err(failure(error)),
            _ if is_declaration && items.iter().all(ModuleItem::is_stmt) => {
                Ok(lowering.global_script(&items))
            }
            _ => Ok(lowering.body(&items, is_declaration)),
        }
    })
}

/// The variables below which any code of a file changes something.
pub fn writes(path: &str, text: &str) -> (FxHashSet<String>, Vec<ExportWrite>) {
    let Ok(weight) = nesting::weigh(text.as_bytes()) else { return Default::default() };
    with_stack(weight, || {
        let program = parser(path, text, false).parse_program();
        program.map(|it| Writes::in_program(&it)).unwrap_or_default()
    })
}

/// The texts of a file's strings and templates. A `?` stands for each part that is put in.
pub fn strings(path: &str, text: &str) -> Vec<String> {
    struct Strings(Vec<String>);
    impl Visit for Strings {
        fn visit_str(&mut self, it: &Str) {
            self.0.push(it.value.to_string_lossy().into_owned());
        }

        fn visit_tpl(&mut self, it: &Tpl) {
            self.0.push(it.quasis.iter().map(|part| &*part.raw).collect::<Vec<_>>().join("?"));
        }
    }
    visit(path, text, Strings(Vec::new())).0
}

/// Shows a visitor the whole file, if that parses.
pub(super) fn visit<V: Visit>(path: &str, text: &str, mut visitor: V) -> V {
    if let Ok(weight) = nesting::weigh(text.as_bytes()) {
        with_stack(weight, || {
            parser(path, text, false).parse_program().map(|it| it.visit_with(&mut visitor)).ok()
        });
    }
    visitor
}

fn with_stack<T>(weight: usize, work: impl FnOnce() -> T) -> T {
    let stack = (weight + 500) * STACK_PER_WEIGHT;
    stacker::maybe_grow(stack, stack, work)
}

fn parser<'t>(path: &str, text: &'t str, is_declaration: bool) -> Parser<Lexer<'t>> {
    let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
    Parser::new_from(Lexer::new(syntax(path, is_declaration), EsVersion::latest(), input, None))
}

fn syntax(name: &str, dts: bool) -> Syntax {
    if name.ends_with("ts") || name.ends_with("tsx") {
        let tsx = name.ends_with('x');
        let options =
            TsSyntax { tsx, dts, decorators: true, no_early_errors: true, ..Default::default() };
        return Syntax::Typescript(options);
    }
    Syntax::Es(EsSyntax {
        jsx: true,
        decorators: true,
        allow_return_outside_function: true,
        ..Default::default()
    })
}
