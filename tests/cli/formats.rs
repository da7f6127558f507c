//! Writing YAML and JSON.

use fastrand::Rng;
use oas_extract::openapi::Format;
use oas_extract::yaml;
use serde_json::{Value, json};

const PIECES: [&str; 24] = [
    "a", "no", "1", " ", ":", "#", "-", "\n", "\"", "'", "\\", "{", "}", ",", "~", "null", "é",
    "\u{85}", "\u{7f}", "\u{2028}", "$", "/", "*", "😀",
];

fn text(random: &mut Rng) -> String {
    (0..random.u8(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => [json!(null), json!(true), json!(-3), json!(0.25), json!(1e21), json!(1e-7)]
            [random.usize(..6)]
        .clone(),
        1 | 2 => text(random).into(),
        3 => (0..random.u8(..3)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.u8(..3)).map(|_| (text(random), value(random, depth - 1))).collect(),
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    let mut random = Rng::with_seed(4);
    for value in (0..3000).map(|_| value(&mut random, 4)) {
        let text = yaml::print(&value);
        assert_eq!(yaml::parse(&text).expect(&text), value, "{text}");
        assert_eq!(
            serde_json::from_slice::<Value>(&Format::Json.print(&value).unwrap()).unwrap(),
            value
        );
    }
}

#[test]
fn a_short_and_shallow_value_stands_on_one_line() {
    let value = json!({ "properties": { "id": { "type": ["string", "null"] } }, "required": [] });
    let expected = "{\n  \"properties\": {\n    \"id\": {\"type\": [\"string\", \"null\"]}\n  },\n  \"required\": []\n}\n";
    assert_eq!(Format::Json.print(&value).unwrap(), expected.as_bytes());
}

#[test]
fn strings_that_older_readers_take_for_other_values_are_quoted() {
    for word in ["no", "NO", "On", "y", "2024-01-01", "1_000", "12:30", "0o7", "=", "<<"] {
        assert_eq!(yaml::print(&json!({ word: word })), format!("\"{word}\": \"{word}\"\n"));
    }
}
