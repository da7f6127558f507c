//! Random classes for class-validator as source code, each with a pipe and values around its edges.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::random_zod::{Trial, VALUES};

pub const HEAD: &str = "import { ValidationPipe } from '@nestjs/common'
import { IntersectionType, OmitType, PartialType, PickType } from '@nestjs/mapped-types'
import { Exclude, Expose, Transform, Type } from 'class-transformer'
import * as v from 'class-validator'
enum Size { Small, Large }
";

/// The decorators that give a field its type, those that may follow, and values that it mostly takes.
/// `#` is a small number, and a leading `~` marks a rule that we leave out.
type Family = (&'static [&'static str], &'static [&'static str], &'static str);

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    (&["@v.IsString()", "@v.MaxLength(4)", "~@v.IsAlpha()"], &["@v.MinLength(#)", "@v.Length(#, 3)", "@v.Matches(/^a/)", "@v.IsNotEmpty()", "@v.Contains('b')", "~@v.NotEquals('ab')", "~@Type(() => String)", "~@Transform(({ value }) => value?.trim?.())"], r#"["ab", "abc", "ab"]"#),
    (&["@v.IsNumber()", "@v.IsInt()", "@v.Max(9)"], &["@v.Min(#)", "@v.IsPositive()", "~@v.IsDivisibleBy(2)", "~@Type(() => Number)", "~@Transform(({ value }) => Number(value))"], "[2, 4]"),
    (&["@v.IsBoolean()"], &["~@Type(() => Boolean)"], "[true, false]"),
    (&["@v.IsIn(['a', 1])", "@v.IsEnum({ A: 'a', B: 'b' })", "@v.IsIn(['a', null])", "@v.Equals('a')"], &[], r#"["a"]"#),
    (&["@v.IsEnum(Size)"], &[], r#"[0, 1, "Large"]"#),
    (&["@v.IsArray()", "@v.ArrayNotEmpty()"], &["@v.ArrayMaxSize(#)", "@v.ArrayMinSize(#)", "@v.IsInt({ each: true })", "~@v.ArrayUnique()"], "[[1], [1, 2]]"),
    (&["@v.IsString({ each: true })"], &["@v.MinLength(#, { each: true })"], r#"["abc", ["abc"], []]"#),
    (&["@v.IsObject()", "~@v.IsNotEmptyObject()"], &[], r#"[{"z": 1}]"#),
    (&["~@v.IsDefined()", "~@v.IsNotEmpty()", "@v.Allow()", "@v.IsEmpty()", ""], &[], r#"[0, "a", null]"#),
];
#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "@v.IsOptional()", "@v.IsOptional()", "@v.IsOptional({ groups: ['x'] })", "~@v.IsDefined()", "@v.ValidateIf((_, it) => it !== null)",
    "@v.ValidateIf((_, it) => it !== undefined)", "~@v.ValidateIf((it) => it.a === 2)", "~@v.ValidateIf((_, it) => !!it)",
    "~@v.IsString({ groups: ['x'] })", "~@Expose()", "~@Exclude()", "~@Expose({ name: 'z' })",
    "~@v.ValidateBy({ name: 'odd', validator: { validate: (it) => it !== 2 } })",
];
#[rustfmt::skip]
const OPTIONS: &[&str] = &[
    "whitelist: true", "whitelist: true, forbidNonWhitelisted: true", "forbidNonWhitelisted: true", "transform: true",
    "skipMissingProperties: true", "skipNullProperties: true", "skipUndefinedProperties: true", "groups: ['x']",
    "groups: ['x'], always: true", "strictGroups: true", "~transformOptions: { enableImplicitConversion: true }",
    "~transformOptions: { excludeExtraneousValues: true }",
];
#[rustfmt::skip]
const PARENTS: &[&str] = &[
    "@", "PartialType(@)", "PartialType(@, { skipNullProperties: false })", "PickType(@, ['a'])", "OmitType(@, ['a'])",
    "IntersectionType(@, class {})",
];
const STRAYS: &str =
    r#"[null, "", "a", "b", "abcde", "2", 0, 1, 1.5, -2, 10, true, {}, [], [1], ["a"]]"#;

/// A class's name, and for each key the values that it mostly takes.
struct Class {
    name: String,
    keys: Vec<(&'static str, Vec<Value>, bool)>,
}

struct Generator {
    random: Rng,
    classes: Vec<String>,
    is_lossy: bool,
}

pub fn trial(seed: u64) -> Trial {
    let mut generator =
        Generator { random: Rng::with_seed(seed), classes: Vec::new(), is_lossy: false };
    let class = generator.class(2);
    let count = generator.random.usize(..3);
    let options = (0..count).map(|_| format!("...{{ {} }}", generator.pick(OPTIONS))).join(", ");
    let code = format!(
        "{}\nexport class Dto extends {} {{}}\nexport const pipe = new ValidationPipe({{ {options} }})\n",
        generator.classes.join("\n"),
        class.name
    );
    let values = (0..VALUES).map(|_| generator.value(&class)).collect();
    Trial { code, values, is_lossy: generator.is_lossy }
}

fn parsed(list: &str) -> Vec<Value> {
    serde_json::from_str(list).unwrap()
}

impl Generator {
    fn pick(&mut self, choices: &[&str]) -> String {
        let choice = self.random.choice(choices).copied().unwrap_or_default();
        self.is_lossy |= choice.starts_with('~');
        choice.trim_start_matches('~').replace('#', &self.random.usize(..3).to_string())
    }

    fn class(&mut self, depth: usize) -> Class {
        let parent = (depth > 0 && self.random.u8(..3) == 0).then(|| self.class(depth - 1));
        let extends = parent
            .as_ref()
            .map(|it| format!("extends {}", self.pick(PARENTS).replace('@', &it.name)));
        let mut keys = parent.map_or(Vec::new(), |it| it.keys);
        let mut fields = Vec::new();
        for key in ["a", "b", "c"] {
            let is_inherited = keys.iter().any(|it| it.0 == key);
            let holds_class = keys.iter().any(|it| it.0 == key && it.2);
            if holds_class || self.random.u8(..4) < if is_inherited { 3 } else { 1 } {
                continue;
            }
            // The rules of two types may then hold at once, of which we state one.
            self.is_lossy |= is_inherited;
            let is_nested = depth > 0 && !is_inherited && self.random.u8(..6) == 0;
            let (mut decorators, values) =
                if is_nested { self.nested(depth) } else { self.plain() };
            if self.random.bool() {
                decorators += &self.pick(MODIFIERS);
            }
            let has_initial = !is_nested && self.random.u8(..8) == 0;
            // An initial value that its rules refuse makes the field required.
            self.is_lossy |= has_initial;
            let initial = if has_initial { format!(" = {}", values[0]) } else { String::new() };
            fields.push(format!("{decorators} {key}: any{initial};"));
            keys.retain(|it| it.0 != key);
            keys.push((key, values, is_nested));
        }
        let name = format!("C{}", self.classes.len());
        self.classes.push(format!(
            "class {name} {} {{ {} }}",
            extends.unwrap_or_default(),
            fields.join(" ")
        ));
        Class { name, keys }
    }

    fn plain(&mut self) -> (String, Vec<Value>) {
        let (starts, others, values) = *self.random.choice(FAMILIES).unwrap();
        let count = self.random.usize(..3);
        (self.pick(starts) + &(0..count).map(|_| self.pick(others)).join(""), parsed(values))
    }

    fn nested(&mut self, depth: usize) -> (String, Vec<Value>) {
        let class = self.class(depth - 1);
        let is_list = self.random.bool();
        let own = if is_list {
            "@v.IsArray() @v.ValidateNested({ each: true })"
        } else {
            "@v.ValidateNested()"
        };
        let values =
            (0..4).map(|_| self.value(&class)).map(|it| if is_list { json!([it]) } else { it });
        (format!("{own} @Type(() => {})", class.name), values.collect())
    }

    fn value(&mut self, class: &Class) -> Value {
        let mut object = Map::new();
        for (key, fitting, is_nested) in &class.keys {
            // A nested class is shown as an object, although a list of such objects passes too.
            let strays = parsed(STRAYS).into_iter().filter(|it| !(*is_nested && it.is_array()));
            let value = match self.random.u8(..8) {
                0 => continue,
                1 | 2 => self.random.choice(strays.collect_vec()),
                _ => self.random.choice(fitting).cloned(),
            };
            object.extend(value.map(|it| ((*key).into(), it)));
        }
        if self.random.u8(..5) == 0 {
            object.insert("z".into(), json!(2));
        }
        Value::Object(object)
    }
}
