//! Seeded properties of random schemas, with a real JSON Schema validator as the judge.

use fastrand::Rng;
use oas_extract::diff::{self, Severity};
use oas_extract::openapi::dialect::Dialect;
use serde_json::{Value, json};

use crate::diff::taking;

fn schema(random: &mut Rng, depth: u8) -> Value {
    let pick = random.u8(..if depth == 0 { 7 } else { 13 });
    let (number, flag) = (random.u8(..3), random.bool());
    let mut child = || schema(random, depth - 1);
    match pick {
        0 => json!({ "type": "null" }),
        1 => json!({ "type": ["string", "null"], "minLength": number }),
        2 => json!({ "type": "integer", "exclusiveMinimum": number }),
        3 => json!({ "type": "number", "maximum": number }),
        4 => json!({ "enum": ["a", number] }),
        5 => json!({ "const": flag }),
        6 => json!({ "type": ["boolean", "number"] }),
        7 => json!({ "type": "array", "items": child() }),
        8 => json!({ "type": "array", "prefixItems": [child()], "maxItems": number + 1 }),
        9 | 10 => json!({ "anyOf": [child(), child()] }),
        _ => {
            let required = &["a", "b"][..number.into()];
            json!({ "type": "object", "properties": { "a": child(), "b": child() }, "required": required, "additionalProperties": flag })
        }
    }
}

fn value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 5 } else { 8 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.u8(..4).into(),
        3 => 0.5.into(),
        4 => "a".repeat(random.usize(..3)).into(),
        5 => (0..random.u8(..3)).map(|_| value(random, depth - 1)).collect(),
        _ => ["a", "b", "c"][..random.usize(..4)]
            .iter()
            .map(|key| (*key, value(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn a_request_that_is_no_longer_accepted_is_always_a_breaking_change() {
    let mut random = Rng::with_seed(2);
    let (mut broken, mut safe) = (0, 0);
    for _ in 0..1500 {
        let [old, new] = [(); 2].map(|()| schema(&mut random, 2));
        let changes = diff::compare(&mut taking(&old), &mut taking(&new));
        if changes.iter().any(|change| change.severity != Severity::Safe) {
            broken += 1;
            continue;
        }
        safe += 1;
        let [before, after] = [&old, &new].map(|it| jsonschema::draft202012::new(it).unwrap());
        for value in (0..200).map(|_| value(&mut random, 2)) {
            assert!(
                !before.is_valid(&value) || after.is_valid(&value),
                "{old} to {new} refuses {value}"
            );
        }
    }
    assert!(broken > 50 && safe > 50, "{broken} {safe}");
}

#[test]
fn a_document_means_the_same_in_openapi_30() {
    let mut random = Rng::with_seed(3);
    for _ in 0..1000 {
        let schema = schema(&mut random, 3);
        let mut older = taking(&schema);
        Dialect::V30.convert(&mut older);
        let body = older["paths"]["/kits"]["post"]["requestBody"].clone();
        serde_json::from_value::<openapiv3::RequestBody>(body).unwrap();
        let changes = diff::compare(&mut older, &mut taking(&schema));
        assert!(changes.is_empty(), "{schema}: {changes:?}");
    }
}
