//! Random schemas of Joi, Valibot and yup as source code, each with values at and around its edges.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::random_zod::{Trial, VALUES};

/// How a library spells its schemas. In each choice, `@` is what it applies to, `#` is a small
/// number, and a leading `~` marks a rule that we leave out.
pub struct Grammar {
    pub import: &'static str,
    /// Whether `schema` takes `value`, with no conversion that `x-coerced` stands for.
    pub check: &'static str,
    string: Family,
    number: Family,
    /// Each with values that it takes, as JSON.
    constants: &'static [(&'static str, &'static str)],
    array: Family,
    object: Family,
    union: &'static [&'static str],
    wrappers: &'static [&'static str],
}

/// The ways to start a schema, and what may follow.
type Family = (&'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
pub const JOI: Grammar = Grammar {
    import: "import Joi from 'joi'",
    check: "!schema.validate(value, { convert: false }).error",
    string: (&["Joi.string()"], &["@.min(#)", "@.max(#)", "@.length(#)", "@.pattern(/^a/)", "@.alphanum()", "@.allow('')", "~@.invalid('a')", "~@.lowercase()", "@.valid('a', 'ab')", "~@.empty('')", "~@.pattern(/b/, { invert: true })"]),
    number: (&["Joi.number()"], &["@.min(#)", "@.max(#)", "@.greater(#)", "@.less(#)", "@.integer()", "@.positive()", "@.negative()", "@.multiple(2)", "@.valid(1, 2)", "@.default(1)", "~@.port()"]),
    constants: &[("Joi.boolean()", "[true, false]"), ("Joi.any()", "[1, \"a\"]"), ("Joi.valid('a', 1)", "[1, \"a\"]"), ("Joi.object()", "[{}, {\"z\": 1}]"), ("Joi.compile('a')", "[\"a\"]"), ("Joi.array()", "[[], [1]]")],
    array: (&["Joi.array().items(@)"], &["@.min(#)", "@.max(#)", "@.length(#)", "~@.unique()", "~@.single()"]),
    object: (&["Joi.object(@)", "Joi.object().keys(@)", "Joi.compile(@)"], &["@.unknown()", "@.unknown(false)", "@.append({ z: Joi.number() })", "@.keys({ a: Joi.any() })", "@.prefs({ presence: 'required' })", "@.prefs({ allowUnknown: true })", "@.prefs({ stripUnknown: true })", "@.fork(['a'], (it) => it.optional())", "@.concat(Joi.object({ z: Joi.number().required() }))", "~@.xor('a', 'b')", "~@.or('a', 'b')", "~@.pattern(/z/, Joi.number())", "~@.rename('z', 'a')"]),
    union: &["Joi.alternatives().try(@)", "Joi.alternatives(@)", "Joi.compile([@])"],
    wrappers: &["@.required()", "@.required()", "@.optional()", "@.allow(null)", "@.label('x')", "~@.forbidden()", "@.strip()", "@.custom((it) => it)", "~@.when('$x', { is: 1, then: Joi.required(), otherwise: Joi.allow(null) })"],
};

#[rustfmt::skip]
pub const VALIBOT: Grammar = Grammar {
    import: "import * as v from 'valibot'",
    check: "v.safeParse(schema, value).success",
    string: (&["v.string()"], &["v.pipe(@, v.minLength(#))", "v.pipe(@, v.maxLength(#))", "v.pipe(@, v.length(#))", "v.pipe(@, v.nonEmpty())", "v.pipe(@, v.regex(/^a/))", "v.pipe(@, v.endsWith('b'))", "~v.pipe(@, v.toLowerCase())", "~v.pipe(@, v.transform((it) => it + 'b'))"]),
    number: (&["v.number()"], &["v.pipe(@, v.minValue(#))", "v.pipe(@, v.maxValue(#))", "v.pipe(@, v.gtValue(#))", "v.pipe(@, v.ltValue(#))", "v.pipe(@, v.integer(), v.multipleOf(2))", "~v.pipe(@, v.notValue(1))", "v.pipe(@, v.description('x'))"]),
    constants: &[("v.boolean()", "[true, false]"), ("v.any()", "[1, \"a\"]"), ("v.null()", "[null]"), ("v.literal(1)", "[1]"), ("v.picklist(['a', 'ab'])", "[\"a\", \"ab\"]"), ("v.enum({ A: 'a' })", "[\"a\"]"), ("v.optional(v.number(), 1)", "[2]"), ("v.record(v.string(), v.number())", "[{}, {\"z\": 1}]"), ("v.tuple([v.number()])", "[[1], [1, 2]]"), ("v.strictTuple([v.number()])", "[[1], [1, 2]]")],
    array: (&["v.array(@)"], &["v.pipe(@, v.minLength(#))", "v.pipe(@, v.maxLength(#))"]),
    object: (&["v.object(@)", "v.looseObject(@)", "v.strictObject(@)", "v.objectWithRest(@, v.number())"], &["v.partial(@)", "v.partial(@, ['a'])", "~v.required(@)", "v.pick(@, ['a'])", "v.omit(@, ['b'])", "v.object({ ...@.entries, z: v.number() })"]),
    union: &["~v.union([@])"],
    wrappers: &["v.optional(@)", "v.exactOptional(@)", "~v.nullable(@)", "v.nullish(@)", "v.fallback(@, 1)", "~v.lazy(() => @)", "v.pipe(@, v.check(() => true))", "v.pipe(@, v.transform((it) => it))"],
};

#[rustfmt::skip]
pub const YUP: Grammar = Grammar {
    import: "import * as yup from 'yup'",
    check: "schema.isValidSync(value, { strict: true })",
    string: (&["yup.string()"], &["@.min(#)", "@.max(#)", "@.length(#)", "@.matches(/^a/)", "~@.oneOf(['a', 'ab'])", "~@.lowercase()", "~@.notOneOf(['a'])"]),
    number: (&["yup.number()"], &["@.min(#)", "@.max(#)", "@.moreThan(#)", "@.lessThan(#)", "@.integer()", "@.positive()", "@.negative()", "@.default(1)"]),
    constants: &[("yup.boolean()", "[true, false]"), ("~yup.mixed()", "[1, \"a\"]"), ("yup.mixed().oneOf([1, 'a'])", "[1, \"a\"]")],
    array: (&["yup.array(@)", "yup.array().of(@)"], &["@.min(#)", "@.max(#)", "@.length(#)"]),
    object: (&["yup.object(@)", "yup.object().shape(@)"], &["@.noUnknown()", "@.pick(['a'])", "@.omit(['b'])", "@.partial()", "@.shape({ z: yup.number().required() })"]),
    union: &[],
    wrappers: &["@.required()", "@.required()", "@.optional()", "@.defined()", "@.nullable()", "@.nonNullable()", "@.notRequired()", "@.label('x')"],
};

/// Source code, and values that it mostly takes.
type Part = (String, Vec<Value>);

struct Generator {
    grammar: &'static Grammar,
    random: Rng,
    is_lossy: bool,
}

pub fn trial(grammar: &'static Grammar, seed: u64) -> Trial {
    let mut generator = Generator { grammar, random: Rng::with_seed(seed), is_lossy: false };
    let depth = generator.random.u8(..3);
    let (code, values) = generator.object(depth);
    Trial { code, values, is_lossy: generator.is_lossy }
}

fn listed(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap()
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.random.choice(choices).unwrap().clone()
    }

    fn around(&mut self, choices: &[&str], inner: &str) -> String {
        let choice = self.pick(choices);
        self.is_lossy |= choice.starts_with('~');
        let number = self.random.u8(..4).to_string();
        choice.trim_start_matches('~').replace('#', &number).replace('@', inner)
    }

    fn chain(&mut self, (starts, steps): Family, inner: &str) -> String {
        let start = self.around(starts, inner);
        (0..self.random.u8(..3)).fold(start, |code, _| self.around(steps, &code))
    }

    /// A list is never among the strays, since Valibot takes one for an object.
    fn value(&mut self, fitting: &[Value]) -> Value {
        let strays = listed(r#"[null, true, 0, 1.5, "", "a", {}, {"a": 1}]"#);
        let choices = if self.random.u8(..10) == 0 { &strays } else { fitting };
        self.pick(choices)
    }

    fn schema(&mut self, depth: u8) -> Part {
        let grammar = self.grammar;
        let (code, values) = match self.random.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => {
                (self.chain(grammar.string, ""), listed(r#"["", "a", "ab", "abb", "Ab", "b-ab"]"#))
            }
            1 => (self.chain(grammar.number, ""), listed("[-1, 0, 1, 1.5, 2, 3, 4]")),
            2 => {
                let (code, values) = self.pick(grammar.constants);
                (self.around(&[code], ""), listed(values))
            }
            3 => self.array(depth - 1),
            4 if !grammar.union.is_empty() => {
                let [(left, mine), (right, theirs)] = [(); 2].map(|()| self.schema(depth - 1));
                // A list among the values of one case would be an object to the other.
                let values = mine.into_iter().chain(theirs).filter(|it| !it.is_array());
                let values = values.chain([Value::Null]).collect();
                (self.around(grammar.union, &format!("{left}, {right}")), values)
            }
            _ => self.object(depth - 1),
        };
        (self.chain((&["@"], grammar.wrappers), &code), values)
    }

    fn array(&mut self, depth: u8) -> Part {
        let (item, fitting) = self.schema(depth);
        // Joi wants an item for each schema that is required.
        self.is_lossy |= item.contains("required") || item.contains("strip");
        let values =
            (0..VALUES).map(|count| (0..count % 4).map(|_| self.value(&fitting)).collect());
        let values = values.collect();
        (self.chain(self.grammar.array, &item), values)
    }

    fn object(&mut self, depth: u8) -> Part {
        let fields = ["a", "b"].map(|key| (key, self.schema(depth)));
        let shape = fields.iter().map(|(key, (code, _))| format!("{key}: {code}")).join(", ");
        let value = |_| {
            let mut value = Map::new();
            for (key, (_, fitting)) in &fields {
                if self.random.u8(..5) > 0 {
                    value.insert(key.to_string(), self.value(fitting));
                }
            }
            value.extend((self.random.u8(..4) == 0).then(|| ("z".into(), json!(1))));
            Value::Object(value)
        };
        let values = (0..VALUES).map(value).collect();
        (self.chain(self.grammar.object, &format!("{{ {shape} }}")), values)
    }
}
