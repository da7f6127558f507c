//! Lowers expressions.

use swc_common::Span;
use swc_ecma_ast as ast;

use super::lower::{Lowering, as_target, pos};
use super::*;

impl<'a> Lowering<'a> {
    pub fn expr(&mut self, expr: &ast::Expr) -> Expr<'a> {
        match expr {
            ast::Expr::Ident(name) if name.sym == "undefined" => Expr::Undefined,
            ast::Expr::Ident(name) => {
                self.uses_arguments |= name.sym == ARGUMENTS;
                Expr::Name(self.name(&name.sym), pos(name.span))
            }
            ast::Expr::This(this) => Expr::Name("this", pos(this.span)),
            ast::Expr::MetaProp(meta) if meta.kind == ast::MetaPropKind::ImportMeta => {
                Expr::Name("import.meta", pos(meta.span))
            }
            ast::Expr::Lit(literal) => self.literal(literal),
            ast::Expr::Tpl(template) => self.template(template),
            ast::Expr::TaggedTpl(tagged) => self.tagged_template(tagged),
            ast::Expr::Array(array) => Expr::Array(self.each(&array.elems, |this, item| {
                let hole = Argument { value: Expr::Undefined, spread: false };
                item.as_ref().map_or(hole, |item| this.argument(item))
            })),
            ast::Expr::Object(object) => Expr::Object(self.each(&object.props, Self::entry)),
            ast::Expr::Fn(source) => {
                let function = self.function(&source.function);
                Expr::Function(self.slice(&[function]))
            }
            ast::Expr::Arrow(arrow) => {
                let function = self.arrow(arrow);
                Expr::Function(self.slice(&[function]))
            }
            ast::Expr::Class(source) => self.class(&source.class),
            ast::Expr::Member(member) => self.member(member, false),
            ast::Expr::SuperProp(source) => match &source.prop {
                ast::SuperProp::Ident(name) => {
                    let key = Expr::Str(self.name(&name.sym));
                    self.read(Expr::Name("super", pos(source.span)), key, pos(source.span))
                }
                ast::SuperProp::Computed(_) => Expr::Opaque,
            },
            ast::Expr::OptChain(chain) => match &*chain.base {
                ast::OptChainBase::Member(member) => self.member(member, true),
                ast::OptChainBase::Call(call) => {
                    let callee = self.expr(&call.callee);
                    let call = self.call(callee, &call.args, &call.type_args, false, call.span);
                    // Only a name can be read twice to no effect.
                    let is_there = match callee {
                        Expr::Name(..) => {
                            Expr::Binary(BinaryOp::NotEq, self.alloc([callee, Expr::Null]))
                        }
                        _ => Expr::Opaque,
                    };
                    match chain.optional {
                        true => Expr::Conditional(self.alloc([is_there, call, Expr::Undefined])),
                        false => call,
                    }
                }
            },
            ast::Expr::Call(call) => self.plain_call(call),
            ast::Expr::New(new) => {
                let (callee, args) = (self.expr(&new.callee), new.args.as_deref());
                self.call(callee, args.unwrap_or_default(), &new.type_args, true, new.span)
            }
            ast::Expr::Unary(unary) => match (unary.op, self.expr(&unary.arg)) {
                (UnaryOp::Void, Expr::Num(_)) => Expr::Undefined,
                (UnaryOp::Minus, Expr::Num(number)) => Expr::Num(-number),
                (op, operand) => Expr::Unary(op, self.alloc(operand)),
            },
            ast::Expr::Update(update) => {
                let step = if update.op == ast::UpdateOp::PlusPlus { -1.0 } else { 1.0 };
                let target = self.expr(&update.arg);
                let next = self.binary(BinaryOp::Sub, target, Expr::Num(step));
                let assign = Expr::Assign(self.alloc((as_target(target), next)));
                if update.prefix {
                    assign
                } else {
                    self.binary(BinaryOp::Add, assign, Expr::Num(step))
                }
            }
            ast::Expr::Bin(binary) => {
                let (left, right) = (self.expr(&binary.left), self.expr(&binary.right));
                self.binary(binary.op, left, self.fallback(binary.op, left, right))
            }
            ast::Expr::Cond(cond) => {
                let parts = [&cond.test, &cond.cons, &cond.alt].map(|part| self.expr(part));
                Expr::Conditional(self.alloc(parts))
            }
            ast::Expr::Assign(assign) => self.assignment(assign),
            ast::Expr::Seq(sequence) => match self.each(&sequence.exprs, |this, e| this.expr(e)) {
                [Expr::Num(_), callee] => *callee,
                all => Expr::Sequence(all),
            },
            ast::Expr::Await(inner) => Expr::Await(self.boxed(&inner.arg)),
            ast::Expr::Yield(ast::YieldExpr { arg: Some(given), .. }) => {
                let given = self.expr(given);
                Expr::Sequence(self.slice(&[given, Expr::Opaque]))
            }
            ast::Expr::Paren(inner) => self.expr(&inner.expr),
            ast::Expr::TsSatisfies(inner) => self.expr(&inner.expr),
            ast::Expr::TsInstantiation(inner) => self.expr(&inner.expr),
            ast::Expr::TsNonNull(inner) => Expr::NonNull(self.boxed(&inner.expr)),
            ast::Expr::TsConstAssertion(inner) => Expr::AsConst(self.boxed(&inner.expr)),
            ast::Expr::TsAs(cast) => self.cast(&cast.expr, &cast.type_ann),
            ast::Expr::TsTypeAssertion(cast) => self.cast(&cast.expr, &cast.type_ann),
            ast::Expr::JSXElement(element) => self.element(element),
            ast::Expr::JSXFragment(fragment) => self.fragment(fragment),
            _ => Expr::Opaque,
        }
    }

    pub fn boxed(&mut self, expr: &ast::Expr) -> &'a Expr<'a> {
        let lowered = self.expr(expr);
        self.alloc(lowered)
    }

    pub fn binary(&self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        Expr::Binary(op, self.alloc([left, right]))
    }

    pub fn read(&self, object: Expr<'a>, key: Expr<'a>, pos: Pos) -> Expr<'a> {
        Expr::Member(self.alloc(Member { object, key, optional: false, pos }))
    }

    fn literal(&self, literal: &ast::Lit) -> Expr<'a> {
        match literal {
            ast::Lit::Str(text) => Expr::Str(self.string(text)),
            ast::Lit::Bool(flag) => Expr::Bool(flag.value),
            ast::Lit::Num(number) => Expr::Num(number.value),
            ast::Lit::Null(_) => Expr::Null,
            ast::Lit::Regex(regex) => Expr::Regex(
                self.alloc(Regex { source: self.name(&regex.exp), flags: self.name(&regex.flags) }),
            ),
            ast::Lit::BigInt(_) | ast::Lit::JSXText(_) => Expr::Opaque,
        }
    }

    pub fn quasi(&self, quasi: &ast::TplElement) -> &'a str {
        quasi.cooked.as_ref().map_or("", |text| self.name(&text.to_string_lossy()))
    }

    fn template(&mut self, template: &ast::Tpl) -> Expr<'a> {
        let mut parts = Vec::new();
        for (index, quasi) in template.quasis.iter().enumerate() {
            parts.push(Expr::Str(self.quasi(quasi)));
            parts.extend(template.exprs.get(index).map(|part| self.expr(part)));
        }
        if let [text] = parts[..] { text } else { Expr::Template(self.slice(&parts)) }
    }

    fn cast(&mut self, expr: &ast::Expr, ty: &ast::TsType) -> Expr<'a> {
        match (self.expr(expr), self.ty(ty)) {
            (value, Type::Any) => value,
            parts => Expr::Cast(self.alloc(parts)),
        }
    }

    /// A call with the list of its texts, and then its values.
    fn tagged_template(&mut self, tagged: &ast::TaggedTpl) -> Expr<'a> {
        let plain = |value| Argument { value, spread: false };
        let texts = self.each(&tagged.tpl.quasis, |this, it| plain(Expr::Str(this.quasi(it))));
        let mut args = vec![plain(Expr::Array(texts))];
        args.extend(tagged.tpl.exprs.iter().map(|it| plain(self.expr(it))));
        let (callee, type_args) = (self.expr(&tagged.tag), self.type_args(&tagged.type_params));
        let (args, pos) = (self.slice(&args), pos(tagged.span));
        Expr::Call(self.alloc(Call { callee, args, type_args, is_new: false, pos }))
    }

    fn argument(&mut self, argument: &ast::ExprOrSpread) -> Argument<'a> {
        Argument { value: self.expr(&argument.expr), spread: argument.spread.is_some() }
    }

    fn entry(&mut self, entry: &ast::PropOrSpread) -> Entry<'a> {
        let prop = match entry {
            ast::PropOrSpread::Spread(spread) => return Entry::Spread(self.expr(&spread.expr)),
            ast::PropOrSpread::Prop(prop) => &**prop,
        };
        match prop {
            ast::Prop::Shorthand(name) => {
                let text = self.name(&name.sym);
                Entry::Value(Expr::Str(text), Expr::Name(text, pos(name.span)))
            }
            ast::Prop::KeyValue(entry) => match (self.key(&entry.key), self.expr(&entry.value)) {
                (key @ Expr::Str(name), value) => {
                    Entry::Value(key, self.without_secret(name, value))
                }
                (key, value) => Entry::Value(key, value),
            },
            ast::Prop::Method(method) => {
                let function = self.function(&method.function);
                Entry::Value(self.key(&method.key), Expr::Function(self.slice(&[function])))
            }
            ast::Prop::Getter(getter) => {
                let function = self.function(&getter.function);
                Entry::Getter(self.key(&getter.key), self.slice(&[function]))
            }
            ast::Prop::Setter(_) | ast::Prop::Assign(_) => Entry::Spread(Expr::Undefined),
        }
    }

    fn member(&mut self, member: &ast::MemberExpr, optional: bool) -> Expr<'a> {
        let object = self.expr(&member.obj);
        let (key, span) = match &member.prop {
            ast::MemberProp::Ident(name) => (Expr::Str(self.name(&name.sym)), name.span),
            ast::MemberProp::Computed(computed) => (self.expr(&computed.expr), computed.span),
            ast::MemberProp::PrivateName(private) => {
                (Expr::Str(self.name(&format!("#{}", private.name))), private.span)
            }
        };
        let pos = pos(span);
        self.export_variable(object, key, pos)
            .unwrap_or_else(|| Expr::Member(self.alloc(Member { object, key, optional, pos })))
    }

    fn plain_call(&mut self, call: &ast::CallExpr) -> Expr<'a> {
        let callee = match &call.callee {
            ast::Callee::Expr(callee) => self.expr(callee),
            ast::Callee::Super(_) => Expr::Name("super", pos(call.span)),
            ast::Callee::Import(_) => Expr::Name("import", pos(call.span)),
        };
        self.call(callee, &call.args, &call.type_args, false, call.span)
    }

    fn call(
        &mut self,
        callee: Expr<'a>,
        args: &[ast::ExprOrSpread],
        type_args: &Option<Box<ast::TsTypeParamInstantiation>>,
        is_new: bool,
        span: Span,
    ) -> Expr<'a> {
        let (args, type_args) = (self.each(args, Self::argument), self.type_args(type_args));
        let pos = if let Expr::Member(member) = callee { member.pos } else { pos(span) };
        let call = Call { callee, args, type_args, is_new, pos };
        let call = self.as_json_copy(call).unwrap_or(call);
        let plain = commonjs::without_helper(&call);
        if let Some(Expr::Module(specifier, ..)) = plain {
            self.requires.push(specifier);
        }
        plain.unwrap_or_else(|| Expr::Call(self.alloc(call)))
    }

    /// `JSON.parse(JSON.stringify(x))` becomes one call, since a text keeps nothing of `x`.
    fn as_json_copy(&self, parse: Call<'a>) -> Option<Call<'a>> {
        let only_argument = |call: &Call<'a>, method| match (call.callee, call.args) {
            (
                Expr::Member(
                    member @ Member { object: Expr::Name("JSON", _), key: Expr::Str(name), .. },
                ),
                [Argument { value, spread: false }],
            ) if *name == method => Some((*member, *value)),
            _ => None,
        };
        let (member, Expr::Call(stringify)) = only_argument(&parse, "parse")? else { return None };
        only_argument(stringify, "stringify")?;
        let callee = Expr::Member(self.alloc(Member { key: Expr::Str("#copy"), ..member }));
        Some(Call { callee, args: stringify.args, ..parse })
    }

    fn assignment(&mut self, assign: &ast::AssignExpr) -> Expr<'a> {
        let mut value = self.expr(&assign.right);
        let target = match &assign.left {
            ast::AssignTarget::Pat(ast::AssignTargetPat::Array(array)) => self.array_pattern(array),
            ast::AssignTarget::Pat(ast::AssignTargetPat::Object(object)) => {
                self.object_pattern(object)
            }
            ast::AssignTarget::Pat(ast::AssignTargetPat::Invalid(_)) => Pattern::Skip,
            ast::AssignTarget::Simple(simple) => {
                let target = match simple {
                    ast::SimpleAssignTarget::Member(member) => self.member(member, false),
                    other => self.expr(&Box::<ast::Expr>::from(other.clone())),
                };
                if let Some(op) = assign.op.to_update() {
                    value = self.binary(op, target, value);
                }
                as_target(target)
            }
        };
        Expr::Assign(self.given((target, value)))
    }
}
