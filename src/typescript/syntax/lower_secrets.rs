//! Replaces a constant whose name suggests a secret by an unknown string or number. This must happen
//! here, as the name is no longer known once the value reaches the document.

use heck::ToSnakeCase;

use super::lower::Lowering;
use super::tree::{Argument, BinaryOp, Call, Entry, Expr, Member, Pattern, UnaryOp};
use crate::api::words::is_among;
use crate::secrets::{Secrecy, could_be_password};

const SOME_TEXT: Expr = Expr::Template(&[Expr::Opaque]);
/// A smaller number is a flag or a length.
const LEAST_PIN: f64 = 100.0;
/// Functions whose result holds their arguments, and methods whose result holds their object.
const WRAPPERS: [&str; 5] = ["Set", "Map", "freeze", "from", "enum"];
const CONVERSIONS: [&str; 5] = ["split", "map", "filter", "concat", "trim"];
/// What the name of a cookie, a header or a field may add to that of its constant.
const KINDS: &str = "access api auth bearer client csrf id jwt refresh reset session user";

/// What a name says of a constant at some depth of its value.
#[derive(Clone, Copy)]
struct Naming<'n> {
    name: &'n str,
    /// Below `Likely`, only what looks like a password is a secret.
    here: Secrecy,
    members: Secrecy,
    is_top: bool,
}

impl<'a> Lowering<'a> {
    pub fn without_secret(&self, name: &str, value: Expr<'a>) -> Expr<'a> {
        if matches!(value, Expr::Name(..) | Expr::Member(_) | Expr::Function(_) | Expr::Bool(_)) {
            return value;
        }
        let here = Some(Secrecy::of(name)).filter(|it| *it >= Secrecy::Likely);
        // The members of one `token` are mostly its settings.
        let members =
            Secrecy::of_members(name).max(here.map_or(Secrecy::None, |_| Secrecy::Possible));
        let naming = Naming { name, here: here.unwrap_or(Secrecy::None), members, is_top: true };
        if members == Secrecy::None { value } else { self.hidden(naming, value) }
    }

    /// A target with its assigned or default value.
    pub fn given(&self, (target, value): (Pattern<'a>, Expr<'a>)) -> &'a (Pattern<'a>, Expr<'a>) {
        let value = match target {
            Pattern::Name(name) | Pattern::Member(&Member { key: Expr::Str(name), .. }) => {
                self.without_secret(name, value)
            }
            _ => value,
        };
        self.alloc((target, value))
    }

    /// The right side of an operator, as in `process.env.API_KEY || "…"`.
    pub fn fallback(&self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        match left {
            Expr::Member(&Member { key: Expr::Str(name), .. }) if is_choice(op) => {
                self.without_secret(name, right)
            }
            _ => right,
        }
    }

    fn hidden(&self, naming: Naming, value: Expr<'a>) -> Expr<'a> {
        let same = |it: Expr<'a>| self.hidden(naming, it);
        let each = |naming, all: &[Argument<'a>]| {
            let hide = |it: &Argument<'a>| Argument { value: self.hidden(naming, it.value), ..*it };
            self.slice(&all.iter().map(hide).collect::<Vec<_>>())
        };
        match value {
            Expr::Str(text) if naming.covers(text) => SOME_TEXT,
            Expr::Num(number) if naming.covers_number(number) => {
                Expr::Unary(UnaryOp::Plus, &SOME_TEXT)
            }
            Expr::Array(items) => Expr::Array(each(naming.inner(), items)),
            Expr::Object(entries) => self.table_without_secrets(naming, entries),
            Expr::AsConst(inner) => Expr::AsConst(self.alloc(same(*inner))),
            Expr::Cast((inner, ty)) => Expr::Cast(self.alloc((same(*inner), *ty))),
            Expr::Conditional([test, yes, no]) => {
                Expr::Conditional(self.alloc([*test, same(*yes), same(*no)]))
            }
            Expr::Binary(op, [left, right]) if is_choice(op) => {
                self.binary(op, same(*left), same(*right))
            }
            Expr::Call(call) => match call.callee {
                Expr::Name(name, _) | Expr::Member(&Member { key: Expr::Str(name), .. })
                    if WRAPPERS.contains(&name) =>
                {
                    Expr::Call(self.alloc(Call { args: each(naming, call.args), ..*call }))
                }
                Expr::Member(method @ &Member { key: Expr::Str(name), .. })
                    if CONVERSIONS.contains(&name) =>
                {
                    let naming = Naming { here: naming.here.max(naming.members), ..naming };
                    let object = self.hidden(naming, method.object);
                    let callee = Expr::Member(self.alloc(Member { object, ..*method }));
                    Expr::Call(self.alloc(Call { callee, ..*call }))
                }
                _ => value,
            },
            _ => value,
        }
    }

    /// A table may be keyed by its secrets. Options, as in `tokens: { select }`, are no table.
    fn table_without_secrets(&self, naming: Naming, entries: &[Entry<'a>]) -> Expr<'a> {
        let is_flat = entries.iter().all(|it| matches!(it, Entry::Value(_, Expr::Str(_))));
        let is_table = is_flat || !naming.name.contains(char::is_lowercase);
        let part = |is_secret: bool| Naming {
            here: if is_secret { naming.members } else { Secrecy::Possible },
            ..naming.inner()
        };
        let hide = |entry: &Entry<'a>| match *entry {
            // Containers of services call their names tokens.
            Entry::Value(Expr::Str(key), Expr::Str(text))
                if naming.name == "TOKENS" && is_spelled_like(key, text) =>
            {
                *entry
            }
            Entry::Value(key, value) => {
                let is_named = matches!(key, Expr::Str(it) if Secrecy::of(it) > Secrecy::None);
                let key = self.hidden(part(is_table && naming.is_top), key);
                Entry::Value(key, self.hidden(part(is_table || is_named), value))
            }
            other => other,
        };
        Expr::Object(self.slice(&entries.iter().map(hide).collect::<Vec<_>>()))
    }
}

impl Naming<'_> {
    fn inner(self) -> Self {
        Naming { here: self.members, is_top: false, ..self }
    }

    /// Such a name is also given to a path, or to a word like itself, as in `API_KEY = "api_key"`.
    fn covers(self, text: &str) -> bool {
        let is_secret = match self.here {
            Secrecy::None => false,
            Secrecy::Possible => could_be_password(text),
            Secrecy::Likely | Secrecy::Certain => !text.is_empty(),
        };
        is_secret && !text.starts_with('/') && !is_spelled_like(self.name, text)
    }

    fn covers_number(self, number: f64) -> bool {
        let secrecy = if self.is_top { Secrecy::of_number(self.name) } else { self.here };
        number >= LEAST_PIN && secrecy >= Secrecy::Likely
    }
}

fn is_choice(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::LogicalOr | BinaryOp::NullishCoalescing)
}

/// Whether a text is that name again, as it is on the wire. `dev-secret` is not that of `JWT_SECRET`.
fn is_spelled_like(name: &str, text: &str) -> bool {
    let (name, text) = (name.to_snake_case(), text.to_snake_case());
    let is_known = |word| name.split('_').any(|it| it == word) || is_among(KINDS, word);
    name.rsplit('_').next() == text.rsplit('_').next()
        && (text.starts_with("x_") || text.split('_').all(is_known))
}
