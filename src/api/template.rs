//! A path as OpenAPI has it, such as `/shelves/{row}-{column}`.

/// What stands before, between and after the parameters.
pub fn fixed_parts(template: &str) -> impl Iterator<Item = &str> {
    template.split(['{', '}']).step_by(2)
}

pub fn parameter_names(template: &str) -> impl Iterator<Item = &str> {
    template.split(['{', '}']).skip(1).step_by(2)
}

/// It is the same whatever the parameters are called, as it is to a server.
pub fn without_names(template: &str) -> String {
    fixed_parts(template).collect::<Vec<_>>().join("{}")
}
