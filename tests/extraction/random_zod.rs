//! Random zod schemas as source code, each with values at and around its edges.

use fastrand::Rng;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub const VALUES: usize = 24;
const KEYS: [&str; 3] = ["a", "b", "c"];

#[derive(Serialize)]
pub struct Trial {
    pub code: String,
    pub values: Vec<Value>,
    /// It has a rule that we leave out, such as a refinement, so we may take more than zod.
    pub is_lossy: bool,
}

pub struct Generator {
    pub random: Rng,
    pub is_v4: bool,
    pub is_lossy: bool,
}

/// Source code, and values that it mostly takes.
type Part = (String, Vec<Value>);

fn listed(values: Value) -> Vec<Value> {
    serde_json::from_value(values).unwrap()
}

impl Generator {
    pub fn trial(seed: u64, is_v4: bool) -> Trial {
        let mut generator = Generator { random: Rng::with_seed(seed), is_v4, is_lossy: false };
        let depth = generator.random.u8(1..4);
        let (code, values) =
            if generator.one_in(5) { generator.schema(depth) } else { generator.object(depth) };
        let values = (0..VALUES).map(|_| generator.value(&values)).collect();
        Trial { code, values, is_lossy: generator.is_lossy }
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// One of the choices that this zod has: `3 ` and `4 ` mark a version, and `~` a lossy one.
    fn code(&mut self, choices: &[&str]) -> String {
        let (own, other) = if self.is_v4 { ("4 ", "3 ") } else { ("3 ", "4 ") };
        let known = choices.iter().filter(|choice| !choice.starts_with(other)).collect_vec();
        let choice = self.pick(&known).trim_start_matches(own);
        self.is_lossy |= choice.starts_with('~');
        choice.trim_start_matches('~').replace('#', &self.random.u8(..4).to_string())
    }

    fn chain(&mut self, start: String, most: u8, methods: &[&str]) -> String {
        (0..self.random.u8(..=most)).fold(start, |code, _| code + &self.code(methods))
    }

    fn value(&mut self, fitting: &[Value]) -> Value {
        let any = listed(json!([null, true, 0, 1, 1.5, "", "a", [], [1], {}, { "a": 1 }]));
        let choices = if self.one_in(10) { &any } else { fitting };
        self.pick(choices)
    }

    fn values(&mut self, mut make: impl FnMut(&mut Self) -> Value) -> Vec<Value> {
        (0..VALUES).map(|_| make(self)).collect()
    }

    fn schema(&mut self, depth: u8) -> Part {
        let (mut code, mut values) = match self.random.u8(..if depth == 0 { 4 } else { 12 }) {
            0 => self.string(),
            1 => self.number(),
            2 | 3 => self.constant(),
            4 => self.array(depth - 1),
            5 => self.tuple(depth - 1),
            6 => self.record(depth - 1),
            7 => self.union(depth - 1),
            8 => self.tagged_union(depth - 1),
            9 => self.intersection(depth - 1),
            _ => self.object(depth),
        };
        while self.one_in(2) {
            code = self.wrapper(&values[0]).replace('@', &code);
            values.extend(self.one_in(2).then_some(Value::Null));
        }
        (code, values)
    }

    fn wrapper(&mut self, value: &Value) -> String {
        let wrappers = [
            "@.optional()",
            "@.optional()",
            "z.optional(@)",
            "@.nullable()",
            "z.nullable(@)",
            "@.nullish()",
            "@.describe('Text')",
            "@.readonly()",
            "@.brand()",
            "3 @.catch(null)",
            // Before 4.4, a pipe or a `nonoptional` around it may still refuse.
            "4 ~@.catch(null)",
            "@.refine(() => true)",
            "@.transform((it) => it)",
            "@.optional().unwrap()",
            "z.lazy(() => @)",
            "z.preprocess((it) => it, @)",
            "z.unknown().pipe(@)",
            "~@.refine((it) => it !== 1)",
            "4 @.default(%)",
            "4 @.meta({ description: 'Text' })",
            "4 @.nonoptional()",
            // These check the default too, which may fail.
            "3 ~@.default(%)",
            "4 ~@.prefault(%)",
        ];
        self.code(&wrappers).replace('%', &value.to_string())
    }

    fn string(&mut self) -> Part {
        let checks = [
            ".min(#)",
            ".max(#)",
            ".length(#)",
            ".nonempty()",
            ".min(#, { message: 'Short' })",
            ".regex(/^[a-c]+$/)",
            ".regex(/b|\\d/)",
            ".startsWith('a')",
            ".endsWith('.')",
            ".includes('b')",
            "4 .lowercase()",
            "4 .uppercase()",
            "4 .check(z.minLength(#), z.regex(/a/))",
            "4 .check(z.maxLength(#))",
            "~.regex(/^a/i)",
            "~.toUpperCase()",
        ];
        let values = json!(["ab", "", "a", "b", "abc", "ab.", "Ab", "A", "a1", "abcb."]);
        (self.chain("z.string()".into(), 2, &checks), listed(values))
    }

    fn number(&mut self) -> Part {
        let checks = [
            ".int()",
            ".min(#)",
            ".max(#)",
            ".gt(#)",
            ".gte(-#)",
            ".lt(#)",
            ".lte(#.5)",
            ".positive()",
            ".nonnegative()",
            ".negative()",
            ".nonpositive()",
            ".finite()",
            ".safe()",
            ".multipleOf(2)",
            ".multipleOf(3)",
            ".step(0.5)",
            "4 .check(z.gte(#))",
        ];
        let start = self.code(&["z.number()", "z.number()", "4 z.int()", "4 z.uint32()"]);
        (self.chain(start, 3, &checks), listed(json!([2, 0, 1, 3, 6, -1, -2, 0.5, 2.25])))
    }

    fn constant(&mut self) -> Part {
        let letters = [
            "z.enum(['a', 'b'])",
            "z.enum(['a', 'b', 'c']).exclude(['b'])",
            "z.enum(['a', 'b', 'c']).extract(['b', 'c'])",
            "z.nativeEnum({ A: 'a', B: 'b' })",
            "z.object({ a: z.any(), c: z.any() }).keyof()",
            "z.literal('a')",
            "z.string().default('a')",
            "z.string().pipe(z.enum(['a', 'c']))",
            "z.string().min(1).pipe(z.string().max(#))",
            "4 z.literal(['a', 'b', null])",
        ];
        let others =
            ["z.any()", "z.unknown()", "z.null()", "z.literal(null)", "z.never()", "z.undefined()"];
        let numbers = ["z.literal(#)", "z.nativeEnum({ 0: 'A', 1: 'B', A: 0, B: 1 })"];
        let (choices, values): (&[&str], _) = match self.random.u8(..6) {
            0 => (&["z.boolean()", "z.literal(true)"], json!([true, false])),
            1 => (&others, json!([null, 1])),
            2 => (&numbers, json!([0, 1, 2, "A"])),
            _ => (&letters, json!(["a", "a", "b", "c"])),
        };
        (self.code(choices), listed(values))
    }

    fn array(&mut self, depth: u8) -> Part {
        let (item, items) = self.schema(depth);
        let start = self.code(&["z.array(@)", "@.array()"]).replace('@', &item);
        let code = self.chain(start, 2, &[".min(#)", ".max(#)", ".length(#)", ".nonempty()"]);
        (code, self.values(|it| (0..it.random.u8(..4)).map(|_| it.value(&items)).collect()))
    }

    fn tuple(&mut self, depth: u8) -> Part {
        let parts = (0..self.random.u8(..3)).map(|_| self.schema(depth)).collect_vec();
        let mut code = format!("z.tuple([{}])", parts.iter().map(|part| &part.0).join(", "));
        let rest = self.schema(0);
        if self.one_in(3) {
            code += &format!(".rest({})", rest.0);
        }
        let values = self.values(|it| {
            let length = if it.one_in(2) { parts.len() } else { it.random.usize(..4) };
            (0..length).map(|at| it.value(&parts.get(at).unwrap_or(&rest).1)).collect()
        });
        (code, values)
    }

    fn record(&mut self, depth: u8) -> Part {
        let forms = [
            "z.record(z.string(), @)",
            "z.record(z.enum(['a', 'b']), @)",
            "z.record(z.literal('a'), @)",
            "z.record(z.union([z.literal('a'), z.literal('c')]), @)",
            "~z.record(z.string().regex(/a|b/), @)",
            "3 z.record(@)",
            "4 z.partialRecord(z.enum(['a', 'b']), @)",
            "4 ~z.looseRecord(z.string().regex(/a|b/), @)",
        ];
        let (item, items) = self.schema(depth);
        let fields = KEYS.map(|key| (key, items.clone()));
        let values = self.values(|it| {
            let count = it.random.usize(..4);
            it.object_value(&fields[..count])
        });
        (self.code(&forms).replace('@', &item), values)
    }

    fn union(&mut self, depth: u8) -> Part {
        let [left, right] = [(); 2].map(|()| self.schema(depth));
        let form = self.code(&["z.union([@, %])", "@.or(%)", "4 ~z.xor([@, %])"]);
        (form.replace('@', &left.0).replace('%', &right.0), [left.1, right.1].concat())
    }

    fn tagged_union(&mut self, depth: u8) -> Part {
        let [left, right] = ["x", "y"].map(|tag| {
            let (code, mut values) = self.object(depth + 1);
            values.iter_mut().for_each(|value| value["tag"] = tag.into());
            (format!("{code}.extend({{ tag: z.literal('{tag}') }})"), values)
        });
        let code = format!("z.discriminatedUnion('tag', [{}, {}])", left.0, right.0);
        (code, [left.1, right.1].concat())
    }

    /// The sides share no key, as zod refuses two outputs that it cannot merge.
    fn intersection(&mut self, depth: u8) -> Part {
        let [left, right] = [(); 2].map(|()| self.schema(depth));
        let modes = ["", "", "3 .strict()", "4 ~.strict()"];
        let sides = [("a", &left), ("b", &right)]
            .map(|(key, part)| format!("z.object({{ {key}: {} }}){}", part.0, self.code(&modes)));
        let form = self.code(&["z.intersection(@, %)", "@.and(%)"]);
        let fields = [("a", left.1), ("b", right.1)];
        let code = form.replace('@', &sides[0]).replace('%', &sides[1]);
        (code, self.values(|it| it.object_value(&fields)))
    }

    fn object(&mut self, depth: u8) -> Part {
        let mut fields = Vec::new();
        let mut field = |it: &mut Self, key: &'static str| {
            let (code, values) = it.schema(depth - 1);
            fields.retain(|(known, _)| *known != key);
            fields.push((key, values));
            format!("{key}: {code}")
        };
        let shape = KEYS[..self.random.usize(1..3)].iter().map(|key| field(self, key)).join(", ");
        let starts = ["z.object", "z.object", "z.object", "z.strictObject", "4 z.looseObject"];
        let mut code = format!("{}({{ {shape} }})", self.code(&starts));
        let methods = [
            "@.strict()",
            "@.passthrough()",
            "@.strip()",
            "@.catchall(z.number())",
            "@.partial()",
            "@.partial({ a: true })",
            "@.required()",
            "@.required({ a: true })",
            "@.pick({ a: true })",
            "@.omit({ a: true })",
            "@.extend({ % })",
            "@.merge(z.object({ % }))",
            "@.merge(z.strictObject({ % }))",
            "z.object({ ...@.shape, % })",
            "3 @.deepPartial()",
            "4 @.loose()",
        ];
        while self.one_in(2) {
            let mut method = self.code(&methods);
            if method.contains('%') {
                let key = self.pick(&KEYS);
                method = method.replace('%', &field(self, key));
            }
            code = method.replace('@', &code);
        }
        (code, self.values(|it| it.object_value(&fields)))
    }

    fn object_value(&mut self, fields: &[(&str, Vec<Value>)]) -> Value {
        let mut object = Map::new();
        for (key, values) in fields {
            if !self.one_in(4) {
                object.insert((*key).into(), self.value(values));
            }
        }
        if self.one_in(8) {
            object.insert("other".into(), self.value(&[1.into(), "a".into()]));
        }
        object.into()
    }
}
