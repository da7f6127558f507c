//! Random TypeScript types take the same values by tsc and by our JSON Schema.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::judge;
use crate::support::document::{Document, list};
use crate::support::{Scratch, seeds};

const QUICK: u64 = 600;
const TYPES_IN_A_STORE: usize = 200;
const VALUES: usize = 12;

const DECLARATIONS: &str = "
interface Base { a: string; b?: number }
interface Box<T, U = boolean> extends Base { c: T; d?: U }
class Shape { a = 1; b?: string[]; c!: null | 'x' }
enum Tier { Low = 'low', High = 'high' }
const SIZES = ['s', 'm'] as const
const LABELS = { a: 'A', b: 2 }
type Nullable<T> = { [K in keyof T]: T[K] | null }
type Deep<T> = T extends (infer I)[] ? Deep<I>[] : T extends object ? { [K in keyof T]?: Deep<T[K]> } : T
type Item<T> = T extends (infer I)[] ? I : T
type Texts<T> = { [K in keyof T as T[K] extends string ? K : never]: T[K] }
type Prefixed<T> = { [K in keyof T as `x_${K & string}`]: T[K] }
type Optional<T, K extends keyof T> = Omit<T, K> & Partial<Pick<T, K>>
type Flat<T> = { [K in keyof T]: T[K] } & {}
";

// `@` is any type, `%` an object type and `$` some keys.
const LEAVES: &str = "string; number; boolean; null; 'x'; 1; true; Tier; Tier.Low; `${Tier}_id`; \
    (typeof SIZES)[number]; keyof typeof LABELS; Uppercase<$>; $";
const TYPES: &str = "%; %; (@ | @); @[]; Array<@>; [@, @]; [@, @?]; [@, ...@[]]; Record<string, @>; \
    keyof %; Required<%>['a']; NonNullable<@>; Exclude<@, @>; Extract<@, @>; Item<@>; Awaited<Promise<@>>; \
    (@ extends @ ? @ : @); ReturnType<() => @>; Deep<@>";
const PLAIN_OBJECTS: &str = "Base; Shape; typeof LABELS; { a: string, c?: 1 | 2 }";
const OBJECTS: &str = "{ a: @, b?: @ }; { a?: @, c: @ }; Box<@>; Box<@, @>; Partial<%>; Required<%>; \
    Readonly<%>; Pick<%, 'a'>; Omit<%, $>; Record<$, @>; (% & { e: @ }); Nullable<%>; Texts<%>; \
    Prefixed<%>; Optional<%, 'a'>; Flat<%>";
const KEYS: &str = "'a'; 'b'; ('a' | 'c'); ('b' | 'c' | 'd')";

fn expanded(random: &mut Rng, choices: &str, depth: u8) -> String {
    let template = random.choice(choices.split("; ").collect_vec()).unwrap();
    let mut after = template.chars().skip(1);
    let expand = |mark| match (mark, after.next(), depth) {
        ('$', Some('{'), _) => mark.to_string(),
        ('$', ..) => expanded(random, KEYS, 0),
        ('@', _, 0) => format!("({})", expanded(random, LEAVES, 0)),
        ('@', ..) => format!("({})", expanded(random, TYPES, depth - 1)),
        ('%', _, 0) => expanded(random, PLAIN_OBJECTS, 0),
        ('%', ..) => expanded(random, OBJECTS, depth - 1),
        _ => mark.to_string(),
    };
    template.chars().map(expand).collect()
}

/// A value that a schema mostly takes.
fn sample(document: &Document, schema: &Value, random: &mut Rng) -> Value {
    let schema = document.follow(schema);
    let pick = |key: &str, random: &mut Rng| random.choice(list(&schema[key])).cloned();
    let kind = pick("type", random).unwrap_or_else(|| schema["type"].clone());
    if let Some(case) = pick("anyOf", random) {
        return sample(document, &case, random);
    }
    pick("enum", random).unwrap_or_else(|| match kind.as_str() {
        Some("object") => {
            let fields = schema["properties"].as_object().cloned().unwrap_or_default();
            let other = schema.get("additionalProperties").map(|it| ("z".to_owned(), it.clone()));
            let present = fields.into_iter().chain(other).filter(|(_, it)| *it != false);
            let value = |(name, field)| {
                (random.u8(..8) > 0).then(|| (name, sample(document, &field, random)))
            };
            present.filter_map(value).collect()
        }
        Some("array") => {
            let items = list(&schema["prefixItems"]).iter().chain([&schema["items"]]);
            items.take(random.usize(..4)).map(|item| sample(document, item, random)).collect()
        }
        Some("string") => json!("text"),
        Some("number") => json!(7),
        Some("boolean") => json!(random.bool()),
        _ => Value::Null,
    })
}

#[test]
fn tsc_agrees() {
    let generate = |seed| expanded(&mut Rng::with_seed(seed), TYPES, (seed % 3) as u8);
    let chunks = seeds(QUICK).map(generate).chunks(TYPES_IN_A_STORE);
    let faults = chunks.into_iter().flat_map(|types| faults_in(&types.collect_vec())).collect_vec();
    let shortest = faults.iter().sorted_by_key(|fault| fault.find('\n')).take(12).join("\n");
    assert!(faults.is_empty(), "{} types differ. The shortest:\n{shortest}", faults.len());
}

fn faults_in(types: &[String]) -> Vec<String> {
    let store = Scratch::store(&[]);
    let exports =
        types.iter().enumerate().map(|(at, ty)| format!("export type T{at} = {{ it: {ty} }}\n"));
    store.write("src/types.ts", DECLARATIONS.to_owned() + &exports.collect::<String>());
    for at in 0..types.len() {
        let route = format!(
            "import {{ MedusaRequest }} from '@medusajs/framework/http'
             import {{ T{at} }} from '../../types'
             export const POST = (req: MedusaRequest<T{at}>, res) => res.end()"
        );
        store.write(&format!("src/api/t{at}/route.ts"), route);
    }
    store.run(["--base", "none", "--offline"]).exits(0);
    let document = Document(store.json("openapi/openapi.json"));
    let judged: Vec<Option<Value>> = judge::ask("tsc.cjs", &store.path(""));

    let (mut faults, mut taken) = (Vec::new(), 0);
    for (at, theirs) in judged.iter().enumerate() {
        // A field of type `never` makes tsc refuse the object. In JSON it is only absent.
        let Some(theirs) = theirs.as_ref().filter(|it| !has_never(it)) else { continue };
        let body = &document.0["paths"][format!("/t{at}")]["post"]["requestBody"];
        let ours = document.follow(&body["content"]["application/json"]["schema"]);
        let (by_tsc, by_us) =
            (jsonschema::draft202012::new(theirs).unwrap(), document.validator(&ours));
        let mut random = Rng::with_seed(at as u64);
        let values =
            [theirs, &ours].repeat(VALUES).into_iter().map(|it| sample(&document, it, &mut random));
        for value in values {
            taken += usize::from(by_tsc.is_valid(&value));
            if by_tsc.is_valid(&value) != by_us.is_valid(&value) {
                faults.push(format!("{}\n  {value}\n  tsc: {theirs}\n  we: {ours}", types[at]));
                break;
            }
        }
    }
    assert!(taken > types.len() * VALUES / 2, "only {taken} values fit");
    faults
}

fn has_never(schema: &Value) -> bool {
    let fields = schema["properties"].as_object().into_iter().flat_map(|it| it.values());
    let mut parts =
        fields.chain(list(&schema["prefixItems"])).chain(schema.get("additionalProperties"));
    let is_empty_list = schema["items"] == false && schema.get("prefixItems").is_none();
    let mut others = list(&schema["anyOf"]).iter().chain(schema.get("items"));
    is_empty_list || parts.any(|part| *part == false || has_never(part)) || others.any(has_never)
}
