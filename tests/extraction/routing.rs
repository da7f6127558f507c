//! Among random routes and matchers, the same middlewares run for a route as in Medusa's router.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;
use regex::Regex;

use crate::judge;
use crate::support::document::Document;
use crate::support::{Scratch, seeds};

/// Each group of routes and matchers has a first segment of its own, and so plays by itself.
const GROUPS_IN_A_STORE: usize = 150;

/// Whether it needs a login, and one field for each validator.
type Verdict = (bool, BTreeSet<String>);

fn pick<'c>(random: &mut Rng, choices: &[&'c str]) -> &'c str {
    choices[random.usize(..choices.len())]
}

fn segments(random: &mut Rng, choices: &[&str]) -> String {
    let segment =
        |level: u8| format!("/{}", pick(random, choices).replace('#', &level.to_string()));
    let all = (0..3).map(segment).collect_vec();
    all[..[0, 1, 1, 1, 2, 2, 3][random.usize(..7)]].concat()
}

fn matcher(random: &mut Rng, prefix: &str) -> String {
    if random.u8(..8) == 0 {
        let source =
            pick(random, &["^@$", "^@/a", "@/[^/]+$", "^@/(a|b)(/.*)?$", "^@(/|$)", "^@/.*b"]);
        return format!("/{}/", source.replace('@', prefix).replace('/', "\\/"));
    }
    let choices =
        ["a", "a", "a", "b", "ab", "A", "1", ":id#", ":id#", ":key#", "*", "a*", "*rest#"];
    let ending = pick(random, &["", "", "", "", "/", "*", "/*", "{/:last}", "/{*all}", "{/*all}"]);
    let path = segments(random, &choices);
    // Express refuses a wildcard that nothing sets apart from the parameter before it.
    let is_open = path.rsplit('/').next().is_some_and(|last| last.contains([':', '*']));
    let ending = if is_open && ending == "*" { "" } else { ending };
    format!("'{prefix}{path}{ending}'")
}

fn entry(random: &mut Rng, prefix: &str, field: &str) -> String {
    let methods = [
        "",
        "",
        "method: 'POST',",
        "methods: ['PUT', 'POST'],",
        "method: 'PUT',",
        "method: 'ALL',",
        "method: 'USE',",
    ];
    let validator = format!("validateAndTransformBody(z.object({{ {field}: z.string() }}))");
    let middleware = match random.u8(..10) {
        0 => "authenticate('customer', 'bearer')".into(),
        1 => format!(
            "unlessPath({}, {validator})",
            pick(random, &[r"/\/a$/", r"/^\/[ab]/", r"/^\/$/"])
        ),
        _ => validator,
    };
    let matcher = matcher(random, prefix);
    format!("{{ matcher: {matcher}, {} middlewares: [{middleware}] }},\n", pick(random, &methods))
}

/// Writes a group's routes, and gives its entries.
fn add_group(store: &Scratch, seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let prefix = format!("{}/g{seed}g", pick(random, &["", "", "/admin", "/store"]));
    for _ in 0..5 {
        let folders = segments(random, &["a", "a", "b", "ab", "1", "[id#]", "[id#]", "[key#]"]);
        let methods = pick(random, &["POST", "POST", "PUT", "POST PUT"]).split(' ');
        let mut code =
            methods.map(|it| format!("exports.{it} = (req, res) => res.json({{}})\n")).join("");
        code += pick(random, &["", "", "exports.AUTHENTICATE = false"]);
        store.write(&format!("src/api{prefix}{folders}/route.js"), code);
    }
    (0..8).map(|index| entry(random, &prefix, &format!("m{index}"))).collect()
}

#[test]
fn the_same_middlewares_run_as_in_medusa() {
    let (mut faults, mut routes, mut validators) = (Vec::new(), 0, 0);
    for seeds in &seeds(GROUPS_IN_A_STORE as u64).chunks(GROUPS_IN_A_STORE) {
        let store = Scratch::store(&[]);
        let entries: String = seeds.map(|seed| add_group(&store, seed)).collect();
        let middlewares = format!(
            "import {{ authenticate, defineMiddlewares, unlessPath, validateAndTransformBody }} from '@medusajs/framework/http'
             import {{ z }} from '@medusajs/framework/zod'
             export default defineMiddlewares([{entries}])"
        );
        store.write("src/api/middlewares.ts", middlewares);
        store.run(["--base", "none", "--offline"]).exits(0);
        let ours = unnamed(verdicts(&Document(store.json("openapi/openapi.json"))));
        let medusas = unnamed(judge::ask("routing.cjs", &store.path("")));

        for name in ours.keys().merge(medusas.keys()).dedup() {
            let (found, wanted) = (ours.get(name), medusas.get(name));
            if found != wanted {
                let group = name.split('/').find(|segment| segment.starts_with('g')).unwrap();
                let near = entries.lines().filter(|line| line.contains(group)).join("\n");
                faults.push(format!("{name}: {found:?}, not {wanted:?}, with\n{near}"));
            }
        }
        routes += medusas.len();
        validators += medusas.values().map(|(_, fields)| fields.len()).sum::<usize>();
    }
    println!("{routes} routes pass {validators} validators");
    assert!(
        faults.is_empty(),
        "{} routes differ:\n{}",
        faults.len(),
        faults.iter().step_by(faults.len() / 5 + 1).join("\n")
    );
    assert!(validators > routes / 2);
}

/// In OpenAPI, the methods of one path share its parameters' names.
fn unnamed(verdicts: BTreeMap<String, Verdict>) -> BTreeMap<String, Verdict> {
    let parameter = Regex::new(r"\{\w+\}").unwrap();
    verdicts.into_iter().map(|(name, it)| (parameter.replace_all(&name, "{}").into(), it)).collect()
}

fn verdicts(document: &Document) -> BTreeMap<String, Verdict> {
    let verdict = |operation: &serde_json::Value| {
        let body = &operation["requestBody"]["content"]["application/json"]["schema"];
        (document.needs_login(operation), document.fields(body, 1).into_keys().collect())
    };
    document.operations().into_iter().map(|(name, it)| (name, verdict(it))).collect()
}
