//! What decorators say of an entity, and the row that a search gives of it.

use better_any::tid;

use crate::api::words::is_among;
use crate::libraries::row::{any_row, of_class, one_of, rows};
use crate::libraries::selection::{Selection, entries, option};
use crate::libraries::sql::Database;
use crate::typescript::{Call, Evaluator, Loc, Log, Native, Prop, Props, Value};

const COLUMNS: &str = "Column PrimaryColumn PrimaryGeneratedColumn CreateDateColumn UpdateDateColumn \
    DeleteDateColumn VersionColumn";
const RELATIONS: &str = "OneToOne ManyToOne OneToMany ManyToMany";
/// Any other, such as `target` or `embeddeds`, may change a row.
const SCHEMA_OPTIONS: &str =
    "checks columns database indices name orderBy relations schema tableName uniques";
const TEXTS: &str =
    "varchar text char character nvarchar uuid citext tinytext mediumtext longtext date time inet";
const NUMBERS: &str = "int integer int2 int4 smallint mediumint float float4 float8 real double";
/// Eager relations may lead round.
const MAX_DEPTH: usize = 4;

/// One use of a decorator.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    class: Loc<'a>,
    pub name: &'a str,
    decorator: &'a str,
    args: &'a [Value<'a>],
    /// An instance that has its declared types.
    target: Value<'a>,
}

pub struct Entities<'a> {
    marks: Log<'a, Mark<'a>>,
    known: Log<'a, &'a Entity<'a>>,
}

pub struct Entity<'a> {
    pub class: Value<'a>,
    pub name: Option<&'a str>,
    at: Loc<'a>,
    marks: &'a [Mark<'a>],
}
tid!(Entity<'a>);

/// As a value, it is an `EntitySchema`.
impl<'a> Native<'a> for Entity<'a> {}

fn is_same(a: Loc, b: Loc) -> bool {
    a.pos == b.pos && a.source.path == b.source.path
}

impl<'a> Entities<'a> {
    pub fn new(ev: &Evaluator<'a>) -> Self {
        Entities { marks: Log::new(ev), known: Log::new(ev) }
    }

    pub fn decorator(&'a self, ev: &Evaluator<'a>, decorator: &'a str) -> Option<Value<'a>> {
        let is_known =
            [COLUMNS, RELATIONS, "Entity AfterLoad"].iter().any(|it| is_among(it, decorator));
        is_known.then(|| {
            ev.function(move |ev, made| {
                let args = made.args;
                ev.function(move |ev, call| {
                    let (target, name) = (call.arg(0), ev.text(call.arg(1)).unwrap_or_default());
                    let class = ev.declarations(target).first().copied();
                    self.marks.extend(class.map(|class| Mark {
                        class,
                        name,
                        decorator,
                        args,
                        target,
                    }));
                    Value::Undefined
                })
            })
        })
    }

    /// That of a class, an instance or an `EntitySchema`.
    pub fn of(&self, ev: &Evaluator<'a>, class: Value<'a>) -> Option<&'a Entity<'a>> {
        if let Some(schema) = ev.downcast::<Entity>(class) {
            return Some(schema);
        }
        let lineage = ev.declarations(class);
        let at = *lineage.first()?;
        self.known.iter().find(|it| is_same(it.at, at)).or_else(|| {
            let own = |class: &Loc<'a>| {
                self.marks.iter().filter(|it| is_same(it.class, *class)).collect::<Vec<_>>()
            };
            let marks = ev.alloc_slice(&lineage.iter().rev().flat_map(own).collect::<Vec<_>>());
            marks.iter().find(|it| it.decorator == "Entity")?;
            self.known.push(ev.alloc(Entity { class, name: ev.class_name(class), at, marks }));
            self.known.iter().next_back()
        })
    }
}

impl<'a> Mark<'a> {
    fn options(&self, ev: &Evaluator<'a>) -> Value<'a> {
        let is_options = |it: &&Value<'a>| {
            !matches!(ev.force(**it), Value::Str(_) | Value::Function(_) | Value::Global(_))
        };
        self.args.last().filter(is_options).copied().unwrap_or(Value::Undefined)
    }

    /// `None` where it is known only at run time.
    fn flag(&self, ev: &Evaluator<'a>, name: &str, default: bool) -> Option<bool> {
        entries(ev, self.options(ev))?;
        ev.field(self.options(ev), name).map_or(Some(default), |it| ev.truth(it))
    }

    pub fn is_key(&self) -> bool {
        self.decorator.starts_with("Primary")
    }

    /// Whether an insert gives it a value where it has none.
    pub fn is_filled(&self, ev: &Evaluator<'a>) -> bool {
        !matches!(self.decorator, "Column" | "PrimaryColumn")
            || self.flag(ev, "nullable", false) == Some(true)
            || ev.field(self.options(ev), "default").is_some()
    }

    pub fn value(&self, ev: &Evaluator<'a>, database: Option<Database>) -> Value<'a> {
        let options = self.options(ev);
        if self.flag(ev, "array", false) != Some(false)
            || ev.field(options, "transformer").is_some()
        {
            return Value::UNKNOWN;
        }
        let first = self.args.first().copied().filter(|it| !it.is(options));
        let written = first.or(ev.field(options, "type")).map(|it| match ev.force(it) {
            Value::Str(name) | Value::Global(name) => name.split(' ').next().unwrap_or(name),
            _ => "",
        });
        let value = match (written, self.decorator) {
            (Some("increment" | "identity") | None, "PrimaryGeneratedColumn") => {
                match ev.text_field(options, "type") {
                    Some("bigint" | "int8") => Database::decimal(ev, database),
                    _ => Value::Number,
                }
            }
            (None, "VersionColumn") | (Some("Number"), _) => Value::Number,
            (None, decorator) if decorator.ends_with("DateColumn") => Value::Date,
            (None, _) => {
                ev.map_cases(ev.non_nullish(ev.member(self.target, self.name, self.class)), &|it| {
                    match ev.force(it).widened() {
                        plain @ (Value::String | Value::Number | Value::Boolean | Value::Date) => {
                            plain
                        }
                        _ => Value::PRESENT,
                    }
                })
            }
            (Some("decimal" | "numeric" | "bigint" | "int8"), _) => Database::decimal(ev, database),
            (Some("boolean" | "bool" | "Boolean"), _) => Value::Boolean,
            (Some("timestamp" | "timestamptz" | "datetime" | "Date"), _) => Value::Date,
            (Some("enum" | "simple-enum"), _) => {
                ev.field(options, "enum").and_then(|it| one_of(ev, it)).unwrap_or(Value::PRESENT)
            }
            (Some("simple-array"), _) => ev.array_of(Value::String),
            (Some(name), _) if is_among(TEXTS, name) || name == "String" => Value::String,
            (Some(name), _) if is_among(NUMBERS, name) => Value::Number,
            _ => Value::PRESENT,
        };
        let is_nullable = self.flag(ev, "nullable", self.decorator == "DeleteDateColumn");
        if is_nullable == Some(false) { value } else { ev.or_null(value) }
    }
}

/// What a search asks for. Names are dotted below a relation.
#[derive(Clone)]
pub struct Search<'a> {
    pub columns: Selection<'a>,
    pub relations: Selection<'a>,
    /// Whether eager relations are loaded.
    pub is_eager: Option<bool>,
}

impl<'a> Entity<'a> {
    /// Reads the options of an `EntitySchema` as the decorators that say the same.
    pub fn of_schema(ev: &Evaluator<'a>, options: Value<'a>, at: Loc<'a>) -> Option<Self> {
        let all = entries(ev, options)?;
        all.iter().all(|it| is_among(SCHEMA_OPTIONS, it.name)).then_some(())?;
        let mut marks = Vec::new();
        for part in ["columns", "relations"] {
            for entry in entries(ev, option(ev, all, part))? {
                let own = ev.read(entry);
                entries(ev, own)?;
                let is = |name| ev.field(own, name).is_some_and(|it| ev.truth(it) != Some(false));
                let decorator = match ev.text_field(own, "type") {
                    Some("one-to-one" | "many-to-one") => "ManyToOne",
                    Some("one-to-many" | "many-to-many") => "ManyToMany",
                    _ if part == "relations" => return None,
                    _ if is("primary") && is("generated") => "PrimaryGeneratedColumn",
                    _ if is("primary") => "PrimaryColumn",
                    _ if is("deleteDate") => "DeleteDateColumn",
                    _ if is("createDate") || is("updateDate") => "CreateDateColumn",
                    _ if is("version") || is("generated") => "VersionColumn",
                    _ => "Column",
                };
                let (name, args) = (entry.name, ev.alloc_slice(&[own]));
                marks.push(Mark { class: at, name, decorator, args, target: Value::UNKNOWN });
            }
        }
        let name = ev.text_field(options, "name");
        Some(Entity { class: Value::Undefined, name, at, marks: ev.alloc_slice(&marks) })
    }

    pub fn columns(&self) -> impl Iterator<Item = &'a Mark<'a>> {
        self.marks.iter().filter(|it| is_among(COLUMNS, it.decorator))
    }

    pub fn relations(&self) -> impl Iterator<Item = &'a Mark<'a>> {
        self.marks.iter().filter(|it| is_among(RELATIONS, it.decorator))
    }

    pub fn row(
        &self,
        ev: &Evaluator<'a>,
        source: &super::Source<'a>,
        search: &Search<'a>,
        depth: usize,
    ) -> Value<'a> {
        if depth > MAX_DEPTH {
            return any_row(ev);
        }
        let mut props = Props::default();
        for it in self.columns() {
            let is_chosen = search.columns.has(it.name, it.flag(ev, "select", true).map(|it| !it));
            if is_chosen != Some(false) {
                props.set(Prop {
                    optional: is_chosen.is_none(),
                    ..Prop::new(it.name, it.value(ev, source.database))
                });
            }
        }
        for it in self.relations().filter(|it| it.flag(ev, "lazy", false) == Some(false)) {
            let is_asked = search.relations.has(it.name, Some(true)) == Some(true);
            let is_eager =
                it.flag(ev, "eager", false) != Some(false) && search.is_eager != Some(false);
            if !is_asked && !is_eager {
                continue;
            }
            let inner = Search {
                columns: search.columns.within(it.name),
                relations: search.relations.within(it.name),
                ..*search
            };
            let target = it.args.first().filter(|first| !first.is(it.options(ev)));
            let target = target.and_then(|it| source.entities.of(ev, ev.apply(*it, &[], self.at)));
            let one =
                target.map_or_else(|| any_row(ev), |it| it.row(ev, source, &inner, depth + 1));
            let is_sure = is_asked
                || (search.is_eager.is_some() && search.columns.only.is_empty() && depth == 0);
            // A row that is filtered out or softly deleted leaves `null`, whatever the column allows.
            let value =
                if it.decorator.ends_with("Many") { rows(ev, one) } else { ev.or_null(one) };
            props.set(Prop {
                optional: !is_sure || search.columns.is_unsure,
                ..Prop::new(it.name, value)
            });
        }
        props.rest = search.relations.is_unsure.then_some(Value::UNKNOWN);
        let row = of_class(ev, self.class, props);
        for listener in self.marks.iter().filter(|it| it.decorator == "AfterLoad") {
            ev.invoke(row, listener.name, &Call::new(&[], listener.class));
        }
        row
    }
}
