//! The names, arguments and descriptions of the catalog's tools.

use rmcp::model::Tool;
use serde_json::{Value, json};

use crate::catalog::Cache;
use crate::mcp::toolbox::{read_only, tool};

pub fn tools(key: &str, cache: &Cache) -> Vec<Tool> {
    let filter = json!({
        "type": "object",
        "additionalProperties": true,
        "description": "Conditions that must all hold, such as {\"eq\": {\"status\": \"active\"}, \"max\": {\"price\": 50}}. \
            eq: the same value and type; null also matches a missing field. min, max: inclusive bounds, numbers or \
            ISO dates; a record with no such value is left out. has: a list holds every given value. contains: a \
            substring in any case; the field \"*\" means every string field. Fields may be dotted paths.",
    });
    let field =
        json!({ "type": "string", "description": "A field, or a dotted path to a nested one." });
    let fields = json!({ "type": "array", "items": { "type": "string" }, "description": "Return only these fields." });
    let direction =
        |default: &str| json!({ "type": "string", "enum": ["asc", "desc"], "default": default });
    let limit = |least: u32, most: u32, default: u32| json!({ "type": "integer", "minimum": least, "maximum": most, "default": default });
    let define = |name, title: &str, description: &str, properties: Value, required: &[&str]| {
        tool(name, description, properties, required)
            .annotate(read_only(title).open_world(cache.is_remote()))
    };
    vec![
        define(
            "catalog_query",
            "Find records",
            "One page of the records that match a filter, with how many match in all. Records that lack the sort \
             field come last.",
            json!({
                "filter": filter,
                "sort_by": field,
                "sort_dir": direction("asc"),
                "limit": limit(1, 500, 25),
                "offset": { "type": "integer", "minimum": 0, "default": 0 },
                "fields": fields,
            }),
            &[],
        ),
        define(
            "catalog_get",
            "Look up a record",
            &format!("The record whose `{key}` is the given key."),
            json!({ "key": { "type": "string", "description": "A number goes in quotes too." }, "fields": fields }),
            &["key"],
        ),
        define(
            "catalog_count_by",
            "Count by a field",
            "How often each value of a field occurs among the matching records. A list counts once for each item.",
            json!({ "field": field, "filter": filter }),
            &["field"],
        ),
        define(
            "catalog_top",
            "Rank records",
            "The matching records with the highest values of a field, or with the lowest.",
            json!({
                "sort_by": field,
                "sort_dir": direction("desc"),
                "limit": limit(1, 100, 5),
                "filter": filter,
                "fields": fields,
            }),
            &["sort_by"],
        ),
        define(
            "catalog_values",
            "List a field's values",
            "The values that a field takes, the most common first. Use it to learn their spelling before you \
             filter. A limit of 0 gives all.",
            json!({ "field": field, "limit": limit(0, 1_000, 100) }),
            &["field"],
        ),
        define(
            "catalog_schema",
            "List the fields",
            "Every field, nested ones too, with its types, the share of records that have it, its range and sample \
             values.",
            json!({}),
            &[],
        ),
        define(
            "catalog_stats",
            "Show totals and freshness",
            "The number of records, the data's source and age, and the count, min, max, mean and median of numeric \
             fields.",
            json!({
                "numeric_fields": { "type": "array", "items": { "type": "string" } },
                "refresh": { "type": "boolean", "default": false, "description": "Read the source again first." },
            }),
            &[],
        ),
    ]
}
