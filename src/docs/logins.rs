//! How to call Medusa's login routes. Their schemas cannot say it, as each provider has its own fields.

use serde_json::{Value as Json, json};

/// A `Usage`, as `page/data.js` has it.
pub fn usage(method: &str, path: &str) -> Option<Json> {
    let step =
        path.strip_prefix("/auth/{actor_type}/{auth_provider}").filter(|_| method == "post")?;
    let (email, password) = ("name@example.com", "a-secret-password");
    let (fields, body) = match step {
        "" | "/register" => ("email and password", json!({ "email": email, "password": password })),
        "/reset-password" => ("the email as identifier", json!({ "identifier": email })),
        _ => return None,
    };
    Some(json!({
        "note": format!(
            "The actor type is customer for a shopper, and user for an administrator. \
             Medusa's default provider is emailpass, which takes {fields}."
        ),
        "path": format!("/auth/customer/emailpass{step}"),
        "body": body,
    }))
}
