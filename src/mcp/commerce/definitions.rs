//! The names, arguments and descriptions of the store's tools.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::mcp::toolbox::{read_only, tool};

const ADMIN_ROUTES: &str = "a route under /admin, as the store's administrator";
const STORE_ROUTES: &str = "a route under /store or any other prefix but /admin, as a shopper";

pub fn reference_tools() -> Vec<Tool> {
    vec![find_tool(), describe_tool()]
}

/// A write tool is offered only where one of the `writable` paths can reach its routes.
pub fn store_tools(writable: &[String]) -> Vec<Tool> {
    let mut tools = vec![
        read_tool("read_admin_api", "Read from the Admin API", ADMIN_ROUTES),
        read_tool("read_store_api", "Read from the Store API", STORE_ROUTES),
    ];
    let prefixes = || writable.iter().map(|path| path.split('/').nth(1).unwrap_or_default());
    if prefixes().any(|prefix| matches!(prefix, "" | "*" | "admin")) {
        tools.push(write_tool("write_admin_api", "Write to the Admin API", ADMIN_ROUTES, writable));
    }
    if prefixes().any(|prefix| prefix != "admin") {
        tools.push(write_tool("write_store_api", "Write to the Store API", STORE_ROUTES, writable));
    }
    tools
}

fn find_tool() -> Tool {
    let description = "Search the store's API, custom and plugin routes included. Returns the 10 best operations. \
        Ask in English, with an action and a resource: \"refund a payment\", \"list brands\". To browse \
        instead, give `list`.";
    let properties = json!({
        "query": { "type": "string", "description": "What you want to do, in English." },
        "list": {
            "type": "string",
            "description": "\"custom\" for the store's own routes, a path such as /admin/orders, a tag or a plugin's name.",
        },
    });
    tool("find_commerce_api", description, properties, &[]).annotate(read_only("Find an operation"))
}

fn describe_tool() -> Tool {
    let description = "Show what one operation takes and returns, as a TypeScript-like signature. Give `method` and \
        `path`. To open a type that a signature only names or shortens to {…}, give `type`.";
    let properties = json!({
        "method": { "type": "string", "description": "GET, POST, PUT, PATCH, DELETE, OPTIONS or HEAD." },
        "path": { "type": "string", "description": "As found, such as /admin/orders/{id}, or a real path." },
        "type": {
            "type": "string",
            "description": "A type's name (AdminOrder), or a field of one (AdminOrder.items). With `method` and \
                `path`, also a part of the operation: query.created_at, body.items, response.order.",
        },
        "page": { "type": "integer", "minimum": 1, "description": "Only where a description says that it goes on." },
    });
    tool("describe_commerce_api", description, properties, &[])
        .annotate(read_only("Describe an operation"))
}

fn request_properties() -> Value {
    json!({
        "path": { "type": "string", "description": "A real path, with ids filled in." },
        "query": {
            "type": "object",
            "additionalProperties": true,
            "description": "Query parameters as JSON, nested where needed: \
                {\"limit\": 5, \"fields\": \"id,title\", \"created_at\": {\"$gte\": \"2025-01-01\"}}.",
        },
    })
}

fn read_tool(name: &'static str, title: &str, routes: &str) -> Tool {
    let description =
        format!("GET {routes}. Credentials are added for you. Returns the status and the body.");
    tool(name, description, request_properties(), &["path"])
        .annotate(read_only(title).open_world(true))
}

fn write_tool(name: &'static str, title: &str, routes: &str, writable: &[String]) -> Tool {
    let description = format!(
        "Change the live store through {routes}. Describe the operation first. The request is sent once and never \
         retried. Allowed under: {}",
        writable.join(", ")
    );
    let mut properties = request_properties();
    properties["method"] = json!({
        "type": "string",
        "enum": ["POST", "PUT", "PATCH", "DELETE", "GET"],
        "description": "GET only where the operation is described as changing data.",
    });
    properties["body"] = json!({
        "anyOf": [{ "type": "object", "additionalProperties": true }, { "type": "array", "items": {} }],
        "description": "The JSON body.",
    });
    let hints = ToolAnnotations::with_title(title)
        .read_only(false)
        .destructive(true)
        .idempotent(false)
        .open_world(true);
    tool(name, description, properties, &["method", "path"]).annotate(hints)
}
