//! Strings of which only some parts are known, such as URL templates, and the results of
//! `JSON.stringify`.

use better_any::tid;
use itertools::Itertools;

use crate::calls::url::{HOLE, SETTING, known_start};
use crate::typescript::{Call, Data, Evaluator, Native, Value};

const MAX_CHOICES: usize = 16;
const MAX_LENGTH: usize = 2000;
/// The paths in these attributes are not worth following.
const NO_CALLS: [&str; 4] = ["className", "href", "src", "to"];

/// One of these texts, each of which may have holes.
struct Text<'a>(&'a [&'a str]);
tid!(Text<'a>);

/// The JSON of a value.
pub struct Encoded<'a>(pub Value<'a>);
tid!(Encoded<'a>);

pub fn of<'a>(ev: &Evaluator<'a>, choices: impl IntoIterator<Item = String>) -> Value<'a> {
    let choices = choices.into_iter().unique().map(|it| ev.alloc_str(&it)).collect_vec();
    ev.native(Text(ev.alloc_slice(&choices)))
}

pub fn setting<'a>(ev: &Evaluator<'a>, name: &str) -> Value<'a> {
    of(ev, [format!("{SETTING}{name}{SETTING}")])
}

/// The texts that a value may be. That it may be missing is passed over.
pub fn choices<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> Vec<&'a str> {
    let of_case = |case| match ev.force(case) {
        Value::Undefined | Value::Null => Vec::new(),
        other if let Some(Text(all)) = other.downcast() => all.to_vec(),
        // A URL or its parameters.
        Value::Instance(_) if let [at, ..] = ev.declarations(case)[..] => {
            let text = ev.invoke(case, "toString", &Call::new(&[], at));
            ev.deeper(|| choices(ev, text)).unwrap_or_default()
        }
        _ => vec![ev.key_text(case).unwrap_or("\0")],
    };
    let all = ev.cases(value).into_iter().flat_map(of_case).unique().collect_vec();
    if all.is_empty() { vec!["\0"] } else { all }
}

pub fn joined<'a>(ev: &Evaluator<'a>, parts: &[Value<'a>]) -> Value<'a> {
    let mut texts = vec![String::new()];
    for part in parts {
        let endings = choices(ev, *part);
        let endings = if endings.len() > MAX_CHOICES { vec!["\0"] } else { endings };
        let longer = texts.iter().cartesian_product(endings).map(|(a, b)| [a, b].concat());
        texts = within_limits(longer.collect());
    }
    // Most texts are prose or the names of styles.
    let is_of_url =
        |it: &String| it.contains(['/', '?', '&', '=', SETTING]) && it.len() < MAX_LENGTH;
    if texts.iter().any(is_of_url) { of(ev, texts) } else { Value::String }
}

/// Choices that differ only in their queries become one first.
fn within_limits(texts: Vec<String>) -> Vec<String> {
    if texts.len() <= MAX_CHOICES {
        return texts;
    }
    let without_query = |it: &String| match it.split_once('?') {
        Some((path, _)) => format!("{path}?{HOLE}"),
        None => it.clone(),
    };
    let fewer = texts.iter().map(without_query).unique().collect_vec();
    if fewer.len() <= MAX_CHOICES { fewer } else { vec![HOLE.into()] }
}

/// Whether a value is a path or a URL, or an object that holds one.
pub fn holds_path<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> bool {
    fn is_path(value: Value) -> bool {
        let fits = |text: &str| text.contains('/') && !text.contains(' ');
        match value {
            Value::Str(text) => fits(text),
            Value::Union(cases) => cases.iter().any(|it| is_path(*it)),
            _ => value.downcast().is_some_and(|Text(all)| all.iter().any(|it| fits(it))),
        }
    }
    match value {
        Value::Cell(_) if let Value::Object(it) = ev.force(value) => {
            it.props.iter().any(|it| !NO_CALLS.contains(&it.name) && is_path(it.value))
        }
        _ => is_path(value),
    }
}

impl<'a> Native<'a> for Text<'a> {
    fn type_name(&self) -> Option<&'static str> {
        Some("string")
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let agreed = |test: &dyn Fn(&str) -> Option<bool>| {
            Some(Value::Bool(self.0.iter().map(|it| test(it)).all_equal_value().ok()??))
        };
        match (name, ev.force(call.arg(0))) {
            ("toString" | "trim", _) => Some(Value::Native(self)),
            ("concat", _) => Some(joined(ev, &[&[Value::Native(self)], call.args].concat())),
            ("startsWith", Value::Str(start)) => agreed(&|it| match known_start(it) {
                known if known.starts_with(start) => Some(true),
                known => (!start.starts_with(known)).then_some(false),
            }),
            ("slice" | "substring", Value::Num(start @ 0.0..)) if call.args.len() == 1 => {
                let rest = |it: &&str| {
                    known_start(it).get(start as usize..).map(|_| it[start as usize..].into())
                };
                Some(of(ev, self.0.iter().map(rest).collect::<Option<Vec<_>>>()?))
            }
            ("includes", Value::Str(part)) => agreed(&|it| it.contains(part).then_some(true)),
            // Code often trims slashes before it joins two parts.
            ("replace", Value::Regex(regex))
                if regex.source.chars().all(|it| r"^$\/+*?|".contains(it)) =>
            {
                let (pattern, new) = (regex.compile()?, ev.text(call.arg(1))?);
                let limit = usize::from(!regex.flags.contains('g'));
                let each =
                    self.0.iter().map(|it| Some(pattern.try_replacen(it, limit, new).ok()?.into()));
                Some(of(ev, each.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Text<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }

    fn truth(&self) -> Option<bool> {
        let is_filled = |it: &&str| it.split(SETTING).step_by(2).any(|it| it.contains(['/', '?']));
        self.0.iter().all(is_filled).then_some(true)
    }
}

impl<'a> Native<'a> for Encoded<'a> {
    fn type_name(&self) -> Option<&'static str> {
        Some("string")
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Encoded<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }
}
