//! The models and enums of one Prisma schema, and the value of each field.

use std::cell::{Cell, OnceCell};

use better_any::tid;

use super::syntax::{Block, Line, Token};
use crate::libraries::selection::anything;
use crate::typescript::{Call, Data, Evaluator, Loc, Native, Prop, Props, Source, Value};

pub struct Schema<'a> {
    models: &'a [&'a Model<'a>],
    enums: &'a [(&'a str, &'a [&'a str])],
    /// A client of it has a middleware, which may fill in arguments.
    pub has_middleware: Cell<bool>,
}

pub struct Model<'a> {
    pub name: &'a str,
    pub fields: &'a [Field<'a>],
    /// MongoDB's `type`, whose values lie within a row.
    is_composite: bool,
    at: Loc<'a>,
    row: OnceCell<Value<'a>>,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub ty: &'a str,
    pub is_list: bool,
    pub is_nullable: bool,
    has_default: bool,
    doc: Option<&'a str>,
}

impl<'a> Schema<'a> {
    pub fn new(ev: &Evaluator<'a>, blocks: &[(&'a Source<'a>, &Block<'a>)]) -> Self {
        let (mut models, mut enums) = (Vec::new(), Vec::new());
        for &(source, Block { keyword, name, lines }) in blocks {
            let is_ignored = lines.iter().any(|it| it.tokens[0] == Token::Word("@@ignore"));
            match *keyword {
                "model" | "view" | "type" if !is_ignored => {
                    let fields: Vec<_> = lines.iter().filter_map(|it| Field::of(ev, it)).collect();
                    models.push(ev.alloc(Model {
                        name,
                        fields: ev.alloc_slice(&fields),
                        is_composite: *keyword == "type",
                        at: source.start(),
                        row: OnceCell::new(),
                    }));
                }
                "enum" => {
                    let member = |token: &Token<'a>| match *token {
                        Token::Word(word) if !word.starts_with('@') => Some(word),
                        _ => None,
                    };
                    let members = lines.iter().flat_map(|it| &it.tokens).filter_map(member);
                    enums.push((*name, ev.alloc_slice(&members.collect::<Vec<_>>())));
                }
                _ => {}
            }
        }
        Schema {
            models: ev.alloc_slice(&models),
            enums: ev.alloc_slice(&enums),
            has_middleware: Cell::default(),
        }
    }

    pub fn model(&self, name: &str) -> Option<&'a Model<'a>> {
        self.models.iter().copied().find(|it| it.name == name)
    }

    /// The model behind `prisma.user`.
    pub fn model_at(&self, key: &str) -> Option<&'a Model<'a>> {
        let has_key = |model: &&Model| {
            let mut letters = model.name.chars();
            let first = letters.next().into_iter().flat_map(char::to_lowercase);
            key.strip_suffix(letters.as_str()).is_some_and(|it| first.eq(it.chars()))
        };
        self.models.iter().copied().find(has_key).or_else(|| self.model(key))
    }

    pub fn members(&self, name: &str) -> Option<&'a [&'a str]> {
        self.enums.iter().find(|(it, _)| *it == name).map(|(_, members)| *members)
    }

    pub fn enum_type(&self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        Some(ev.union(self.members(name)?.iter().map(|it| ev.literal(Value::Str(it)))))
    }

    /// The model that a field leads to, by a relation or as a composite type.
    pub fn target(&self, field: &Field) -> Option<&'a Model<'a>> {
        self.model(field.ty)
    }

    pub fn is_relation(&self, field: &Field) -> bool {
        self.target(field).is_some_and(|it| !it.is_composite)
    }

    /// The fields of a row for which nothing is selected.
    pub fn columns(&'a self, ev: &Evaluator<'a>, model: &'a Model<'a>) -> &'a [Prop<'a>] {
        match self.row(ev, model) {
            Value::Object(row) => row.props,
            _ => &[],
        }
    }

    /// One object for all such rows, so that they share a component.
    pub fn row(&'a self, ev: &Evaluator<'a>, model: &'a Model<'a>) -> Value<'a> {
        let build = || {
            let mut props = Props::literal();
            props.label = Some((model.name, model.at));
            for field in model.fields {
                let (value, optional) = match self.target(field) {
                    Some(inner) if inner.is_composite => {
                        (ev.lazy(move |ev| self.row(ev, inner)), false)
                    }
                    Some(_) => continue,
                    // A type that is not found may be a model's, in a file that does not parse.
                    None => {
                        self.scalar(ev, field.ty).map_or((Value::UNKNOWN, true), |it| (it, false))
                    }
                };
                let value = if field.is_list { ev.array_of(value) } else { value };
                let value = if field.is_nullable { ev.or_null(value) } else { value };
                props.set(Prop { name: field.name, value, optional, doc: field.doc });
            }
            props.finish(ev)
        };
        *model.row.get_or_init(|| ev.shared(build))
    }

    fn scalar(&self, ev: &Evaluator<'a>, ty: &str) -> Option<Value<'a>> {
        Some(match ty {
            "String" => Value::String,
            "Int" | "Float" => Value::Number,
            "Boolean" => Value::Boolean,
            "DateTime" => Value::Date,
            "Decimal" => Value::Native(&Decimal),
            "BigInt" => ev.big_int(),
            // JSON writes them by Prisma's version.
            "Bytes" => Value::PRESENT,
            "Json" => anything(ev),
            _ => return self.enum_type(ev, ty),
        })
    }
}

impl<'a> Model<'a> {
    pub fn field(&self, name: &str) -> Option<&'a Field<'a>> {
        self.fields.iter().find(|it| it.name == name)
    }
}

impl<'a> Field<'a> {
    /// `None` for a line that gives the client no field.
    fn of(ev: &Evaluator<'a>, line: &Line<'a>) -> Option<Self> {
        let [Token::Word(name), Token::Word(ty), ref rest @ ..] = line.tokens[..] else {
            return None;
        };
        let is_hidden = ty == "Unsupported" || rest.contains(&Token::Word("@ignore"));
        (!name.starts_with('@') && !is_hidden).then(|| Field {
            name,
            ty,
            is_list: matches!(rest, [Token::Group(it), ..] if it.starts_with('[')),
            is_nullable: matches!(rest, [Token::Sign('?'), ..]),
            has_default: ["@default", "@updatedAt"]
                .iter()
                .any(|it| rest.contains(&Token::Word(it))),
            doc: (!line.docs.is_empty()).then(|| ev.alloc_str(&line.docs.join("\n"))),
        })
    }

    /// Whether a new row must be given it.
    pub fn is_needed(&self) -> bool {
        !self.is_nullable && !self.is_list && !self.has_default
    }
}

/// An object with arithmetic of its own, which JSON writes as a string.
pub struct Decimal;
tid!(Decimal);

impl<'a> Native<'a> for Decimal {
    fn invoke(&'a self, _: &Evaluator<'a>, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "plus" | "add" | "minus" | "sub" | "times" | "mul" | "div" | "dividedBy" | "abs"
            | "neg" | "negated" | "round" | "floor" | "ceil" | "toDecimalPlaces" | "toDP" => {
                Some(Value::Native(self))
            }
            "eq" | "equals" | "gt" | "gte" | "lt" | "lte" | "isZero" => Some(Value::Boolean),
            _ => None,
        }
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Decimal {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        // Some projects give it a `toJSON` of their own.
        let is_patched = ev
            .changed_names()
            .iter()
            .flat_map(|it| &it.names)
            .any(|it| it == "Decimal" || it == "Prisma");
        if is_patched { Value::PRESENT } else { Value::String }
    }
}
