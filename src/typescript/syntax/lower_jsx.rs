//! Lowers JSX to the code that stands within it.

use swc_ecma_ast as ast;

use super::lower::{Lowering, pos};
use super::*;

impl<'a> Lowering<'a> {
    pub fn element(&mut self, element: &ast::JSXElement) -> Expr<'a> {
        let component = match &element.opening.name {
            ast::JSXElementName::Ident(name) if name.sym.starts_with(char::is_uppercase) => {
                Expr::Name(self.name(&name.sym), pos(name.span))
            }
            _ => Expr::Opaque,
        };
        let keeps_texts = !matches!(component, Expr::Opaque);
        let all = element.opening.attrs.iter();
        let entries: Vec<_> = all.filter_map(|it| self.attribute(it, keeps_texts)).collect();
        let attributes = Expr::Object(self.slice(&entries));
        let (children, pos) = (self.children(&element.children), pos(element.span));
        Expr::Element(self.alloc(Element { component, attributes, children, pos }))
    }

    pub fn fragment(&mut self, fragment: &ast::JSXFragment) -> Expr<'a> {
        let (component, attributes) = (Expr::Opaque, Expr::Object(&[]));
        let (children, pos) = (self.children(&fragment.children), pos(fragment.span));
        Expr::Element(self.alloc(Element { component, attributes, children, pos }))
    }

    fn attribute(&mut self, source: &ast::JSXAttrOrSpread, keeps_text: bool) -> Option<Entry<'a>> {
        let attribute = match source {
            ast::JSXAttrOrSpread::JSXAttr(attribute) => attribute,
            ast::JSXAttrOrSpread::SpreadElement(it) => {
                return Some(Entry::Spread(self.expr(&it.expr)));
            }
        };
        let ast::JSXAttrName::Ident(name) = &attribute.name else { return None };
        let value = match &attribute.value {
            None => Expr::Bool(true),
            Some(ast::JSXAttrValue::Str(text)) => Expr::Str(keeps_text.then(|| self.string(text))?),
            Some(ast::JSXAttrValue::JSXExprContainer(inner)) => self.contained(inner)?,
            Some(ast::JSXAttrValue::JSXElement(inner)) => self.element(inner),
            Some(ast::JSXAttrValue::JSXFragment(inner)) => self.fragment(inner),
        };
        Some(Entry::Value(Expr::Str(self.name(&name.sym)), value))
    }

    fn children(&mut self, children: &[ast::JSXElementChild]) -> &'a [Expr<'a>] {
        let code = children.iter().filter_map(|child| match child {
            ast::JSXElementChild::JSXExprContainer(inner) => self.contained(inner),
            ast::JSXElementChild::JSXElement(inner) => Some(self.element(inner)),
            ast::JSXElementChild::JSXFragment(inner) => Some(self.fragment(inner)),
            _ => None,
        });
        let code: Vec<_> = code.collect();
        self.slice(&code)
    }

    fn contained(&mut self, container: &ast::JSXExprContainer) -> Option<Expr<'a>> {
        let ast::JSXExpr::Expr(inner) = &container.expr else { return None };
        Some(self.expr(inner))
    }
}
