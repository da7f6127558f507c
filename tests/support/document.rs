//! Reads an OpenAPI 3.1 document by what it means, however its schemas are spelled.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use jsonschema::Validator;
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "options", "head"];

pub struct Document(pub Value);

pub struct Field {
    pub is_required: bool,
    pub schema: Value,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

impl Document {
    /// By `METHOD /path`.
    pub fn operations(&self) -> BTreeMap<String, &Value> {
        let of_path = |(path, item)| {
            let operations = entries(item).filter(|(key, _)| METHODS.contains(&key.as_str()));
            operations.map(move |(method, it)| (format!("{} {path}", method.to_uppercase()), it))
        };
        entries(&self.0["paths"]).flat_map(of_path).collect()
    }

    /// The node behind a chain of `$ref`s, with the keys that stood beside them.
    pub fn follow(&self, node: &Value) -> Value {
        let mut node = node.as_object().cloned().unwrap_or_default();
        let mut seen = BTreeSet::new();
        while let Some(Value::String(reference)) = node.shift_remove("$ref") {
            let target = self.0.pointer(&reference[1..]);
            let target = target.unwrap_or_else(|| panic!("{reference} leads nowhere"));
            if seen.insert(reference) {
                node = entries(target).map(|(k, v)| (k.clone(), v.clone())).chain(node).collect();
            }
        }
        node.into()
    }

    pub fn validator(&self, schema: &Value) -> Validator {
        let whole = json!({ "allOf": [schema], "components": self.0["components"] });
        jsonschema::draft202012::new(&whole).unwrap_or_else(|error| panic!("{schema}: {error}"))
    }

    /// Whether every way in needs more than the publishable key.
    /// `None` where the document does not say.
    pub fn stated_login(&self, operation: &Value) -> Option<bool> {
        operation.get("security").or(self.0.get("security")).map(|_| self.needs_login(operation))
    }

    pub fn needs_login(&self, operation: &Value) -> bool {
        let schemes = &self.0["components"]["securitySchemes"];
        let ways = list(operation.get("security").unwrap_or(&self.0["security"]));
        let is_login = |(name, _): (&String, _)| schemes[name]["name"] != "x-publishable-api-key";
        !ways.is_empty() && ways.iter().all(|way| entries(way).any(is_login))
    }

    pub fn parameters(&self, operation: &Value, place: &str) -> Vec<Value> {
        let all = list(&operation["parameters"]).iter().map(|it| self.follow(it));
        all.filter(|parameter| parameter["in"] == place).collect()
    }

    /// The parameters of one place as one object. `x-nested-query` has the last word on the query.
    pub fn parameter_schema(&self, operation: &Value, place: &str) -> Value {
        let name = |it: &Value| it["name"].as_str().unwrap().trim_end_matches("[]").to_owned();
        let mut all = self.parameters(operation, place);
        all.retain(|it| !name(it).contains('['));
        let mut properties: Object =
            all.iter().map(|it| (name(it), it["schema"].clone())).collect();
        let mut required: Vec<Value> =
            all.iter().filter(|it| it["required"] == true).map(|it| name(it).into()).collect();
        // A key that every way in needs is a required header too.
        for (key, scheme) in entries(&self.0["components"]["securitySchemes"]) {
            let ways = list(&operation["security"]);
            if scheme["in"] == place
                && !ways.is_empty()
                && ways.iter().all(|way| way.get(key).is_some())
            {
                properties
                    .insert(scheme["name"].as_str().unwrap().into(), json!({ "type": "string" }));
                required.push(scheme["name"].clone());
            }
        }
        if place == "query" {
            let nested = &operation["x-nested-query"];
            properties.extend(
                entries(&nested["properties"]).map(|(name, it)| (name.clone(), it.clone())),
            );
            required.extend(list(&nested["required"]).iter().cloned());
        }
        json!({ "type": "object", "properties": properties, "required": required.iter().unique().collect_vec() })
    }

    /// The schema as a flat list of alternatives, with every `allOf` folded in.
    pub fn alternatives(&self, schema: &Value, depth: u8) -> Vec<Value> {
        if depth > 8 {
            return vec![json!({})];
        }
        let mut own = self.follow(schema);
        let [all, any, one] = ["allOf", "anyOf", "oneOf"]
            .map(|key| own.as_object_mut().unwrap().shift_remove(key).unwrap_or_default());
        let spread = |part| self.alternatives(part, depth + 1);
        let unions = [&any, &one].into_iter().filter(|union| !union.is_null());
        let unions = unions.map(|union| list(union).iter().flat_map(spread).collect());
        list(&all).iter().map(spread).chain(unions).fold(vec![own], |so_far, group| {
            so_far.iter().cartesian_product(&group).take(64).map(|(a, b)| both(a, b)).collect()
        })
    }

    /// The fields down to a depth, by paths such as `items[].id`.
    pub fn fields(&self, schema: &Value, depth: u8) -> BTreeMap<String, Field> {
        let mut fields = BTreeMap::new();
        self.add_fields(schema, depth, "", &mut fields);
        fields
    }

    fn add_fields(&self, schema: &Value, depth: u8, at: &str, all: &mut BTreeMap<String, Field>) {
        let options = self.alternatives(schema, 0);
        let items = options.iter().map(|it| &it["items"]).filter(|it| it.is_object()).collect_vec();
        if !items.is_empty() && !at.ends_with("[][][]") {
            self.add_fields(&json!({ "anyOf": items }), depth, &format!("{at}[]"), all);
        }
        let objects = options.iter().filter(|it| entries(&it["properties"]).count() > 0);
        for name in
            objects.clone().flat_map(|it| entries(&it["properties"]).map(|it| it.0)).unique()
        {
            let cases = objects.clone().filter_map(|it| it["properties"].get(name)).collect_vec();
            let schema = json!({ "anyOf": cases });
            let path = if at.is_empty() { name.clone() } else { format!("{at}.{name}") };
            if depth > 1 {
                self.add_fields(&schema, depth - 1, &path, all);
            }
            let is_required =
                objects.clone().all(|it| list(&it["required"]).contains(&json!(name)));
            all.insert(path, Field { is_required, schema });
        }
    }
}

fn both(left: &Value, right: &Value) -> Value {
    let merged = |left, right| -> Value {
        entries(left).chain(entries(right)).map(|(key, it)| (key.clone(), it.clone())).collect()
    };
    let mut result = merged(left, right);
    if result.get("properties").is_some() {
        result["properties"] = merged(&left["properties"], &right["properties"]);
        result["required"] = [list(&left["required"]), list(&right["required"])].concat().into();
    }
    result
}
