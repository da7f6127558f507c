//! From the plain model to a document: names, parameters and security.

use std::collections::HashMap;

use oas_extract::api::*;
use oas_extract::diagnostic::Place;
use oas_extract::document::{Document, tree};
use oas_extract::openapi::{self, About, BaseKind, Stamp, naming};
use serde_json::{Value, json};

use crate::fixtures::keys;

pub fn operation(path: &str, reply: Schema) -> Operation {
    let response =
        Response { content: [("application/json".into(), reply)].into(), ..Response::default() };
    Operation {
        certain: Default::default(),
        catch_all: None,
        position: 0,
        method: Method::Get,
        path: path.into(),
        origin: Origin::Custom,
        source: "src/api/route.ts".into(),
        place: Place { file: "/route.ts".into(), line: 1, column: 1 },
        summary: None,
        description: None,
        tags: Vec::new(),
        activity: Default::default(),
        deprecated: false,
        internal: false,
        writes: false,
        feature_flag: None,
        fault: None,
        security: Security::default(),
        path_parameters: Vec::new(),
        query: None,
        headers: None,
        body: None,
        responses: [(Status::Code(200), response)].into(),
    }
}

pub fn about(base: BaseKind) -> About {
    let stamp = Stamp::new("2.0.0".parse().ok(), base, &[], &[]);
    About {
        title: "Shop".into(),
        version: "1".into(),
        description: None,
        servers: Vec::new(),
        stamp,
    }
}

fn publishable_key() -> Scheme {
    let carrier = Carrier::Header("x-publishable-api-key".into());
    Scheme { carrier, name: "publishable_key".into(), description: "A key.".into() }
}

fn assemble(operations: Vec<Operation>, components: Vec<Component>) -> Value {
    let mut api =
        Api { operations, components, schemes: vec![publishable_key()], ..Api::default() };
    openapi::assemble(&mut api, None, &about(BaseKind::None))
}

fn reference(id: usize) -> Schema {
    Kind::Ref(ComponentId(id)).into()
}

fn field(name: &str, schema: Schema) -> Property {
    Property { name: name.into(), required: false, schema }
}

fn component(name: &str, qualifiers: &[&str], schema: Schema) -> Component {
    let qualifiers = qualifiers.iter().map(|it| it.to_string()).collect();
    Component {
        model: Default::default(),
        name: name.into(),
        qualifiers,
        is_framework_type: false,
        is_preferred: false,
        schema,
    }
}

#[test]
fn namesakes_merge_where_they_are_equal_and_are_told_apart_where_not() {
    let linked = |id| Schema::object(vec![field("next", reference(id))]);
    let holding = |schema| Schema::object(vec![field("value", schema)]);
    let components = vec![
        component("Node", &["a"], linked(0)),
        component("Node", &["b"], linked(1)),
        component("Box", &["kits", "admin"], linked(4)),
        component("Box", &["kits", "store"], linked(5)),
        Component {
            is_preferred: true,
            ..component("Size", &["types"], holding(Schema::number()))
        },
        component("Size", &["gift-cards"], holding(Schema::string())),
        component("Page<Größe>", &[], holding(Schema::string())),
        component("Unreached", &[], Schema::string()),
    ];
    let operations = [0, 1, 2, 3, 6].map(|id| operation(&format!("/{id}"), reference(id)));
    let document = assemble(operations.into(), components);
    let schemas = &document["components"]["schemas"];
    assert_eq!(
        keys(schemas),
        ["Box_KitsAdmin", "Box_KitsStore", "Node", "Page_Gr_e", "Size", "Size_GiftCards"]
    );
    assert_eq!(
        schemas["Box_KitsStore"]["properties"]["next"]["$ref"],
        "#/components/schemas/Size_GiftCards"
    );
}

#[test]
fn query_parameters_are_described_as_medusa_parses_them() {
    let list = Schema::array(Schema::string());
    let fields = vec![
        field("ids", list.clone()),
        field("id", Kind::AnyOf(vec![Schema::string(), list]).into()),
        field("created_at", Schema::object(vec![field("$gte", Schema::string())])),
        field("limit", Schema::number()),
        field("size", Schema::object(vec![field("max", Schema::number())])),
        field("$or", Schema::array(Schema::object(Vec::new()))),
    ];
    let query = Some(Parameters { fields, ..Parameters::default() });
    let document =
        assemble(vec![Operation { query, ..operation("/kits", Schema::default()) }], Vec::new());
    let operation = &document["paths"]["/kits"]["get"];
    let parameters =
        tree::items(&operation["parameters"]).iter().map(|it| Document(&document).follow(it));
    let written: Value = parameters.map(|it| json!([it["name"], it["schema"]["type"]])).collect();
    let expected = [
        ["ids[]", "array"],
        ["id", "array"],
        ["created_at[$gte]", "string"],
        ["limit", "integer"],
        ["size[max]", "number"],
    ];
    assert_eq!(written, json!(expected));
    assert_eq!(
        keys(&operation["x-nested-query"]["properties"]),
        ["id", "created_at", "size", "$or"]
    );
}

#[test]
fn unions_are_spelled_so_that_a_client_can_hold_each_case() {
    let needed = |name, schema| Property { required: true, ..field(name, schema) };
    let case =
        |tag: &str| Schema::object(vec![needed("type", Kind::Enum(vec![tag.into()]).into())]);
    let holding =
        |name| Schema::object(vec![needed("id", Schema::string()), needed(name, Schema::string())]);
    let unions = [
        ("tagged", vec![case("cart"), case("order")]),
        ("apart", vec![holding("a"), Schema::string()]),
        ("overlapping", vec![holding("b"), holding("c")]),
        ("values", vec![Schema::string(), Schema::number()]),
    ];
    let reply =
        Schema::object(unions.map(|(name, cases)| field(name, Kind::AnyOf(cases).into())).into());
    let document =
        assemble(vec![operation("/kits", reference(0))], vec![component("Kit", &[], reply)]);
    let fields = &document["components"]["schemas"]["Kit"]["properties"];
    assert_eq!(
        fields["tagged"]["discriminator"]["mapping"]["cart"],
        "#/components/schemas/KitTaggedCart"
    );
    assert_eq!(fields["apart"]["oneOf"][1], json!({ "type": "string" }));
    assert_eq!(keys(&fields["overlapping"]["properties"]), ["id", "b", "c"]);
    assert_eq!(fields["overlapping"]["required"], json!(["id"]));
    assert_eq!(fields["values"], json!({ "type": ["string", "number"], "allOf": [{}] }));
}

#[test]
fn a_repeated_enum_and_one_that_would_meet_a_name_get_components() {
    let choice = |values: [&str; 2]| Schema::from(Kind::Enum(values.map(Value::from).into()));
    let kit = || Schema::object(vec![field("size", choice(["s", "m"]))]);
    let order = Schema::object(vec![
        field("status", choice(["open", "done"])),
        field("next", reference(3)),
    ]);
    let components = vec![
        component("AdminKit", &[], kit()),
        component("StoreKit", &[], kit()),
        component("Order", &[], order),
        component("OrderStatus", &[], Schema::object(vec![field("at", Schema::string())])),
    ];
    let document = assemble(
        [0, 1, 2].map(|id| operation(&format!("/{id}"), reference(id))).into(),
        components,
    );
    assert_eq!(
        keys(&document["components"]["schemas"]),
        ["AdminKit", "KitSize", "Order", "OrderStatus", "OrderStatusEnum", "StoreKit"]
    );
}

#[test]
fn an_optional_login_still_needs_the_publishable_key() {
    let login = Some(Login {
        required: false,
        actors: vec!["customer".into()],
        schemes: vec![Scheme {
            carrier: Carrier::Bearer,
            name: "jwt_token".into(),
            description: "A token.".into(),
        }],
    });
    let security = Security { keys: vec![publishable_key()], login, ..Security::default() };
    let document =
        assemble(vec![Operation { security, ..operation("/kits", Schema::default()) }], Vec::new());
    let expected = json!([{ "publishable_key": [] }, { "jwt_token": [], "publishable_key": [] }]);
    assert_eq!(document["paths"]["/kits"]["get"]["security"], expected);
}

#[test]
fn no_two_paths_differ_only_in_a_parameters_name() {
    let post = Operation { method: Method::Post, ..operation("/kits/{key}", Schema::default()) };
    let document = assemble(vec![operation("/kits/{id}", Schema::default()), post], Vec::new());
    assert_eq!(keys(&document["paths"]), ["/kits/{id}"]);
    assert_eq!(document["paths"]["/kits/{id}"]["post"]["parameters"][0]["name"], "id");
}

#[test]
fn no_two_patterns_share_an_operation_id() {
    let segments = [
        "a", "b", "a-b", "a_b", "aB", "ab", "a-1", "a1", "a--b", "a-", "by-id", "ById", "{id}",
        "é", "ö", "a.b",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let mut patterns = HashMap::new();
    for _ in 0..20_000 {
        let path: String = (0..random.u8(1..4))
            .map(|_| format!("/{}", segments[random.usize(..segments.len())]))
            .collect();
        let id = naming::operation_id("get", &path);
        assert!(id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "{id}");
        assert_eq!(*patterns.entry(id).or_insert_with(|| path.clone()), path);
    }
}

#[test]
fn a_tag_passes_over_a_prefix_that_tells_no_routes_apart() {
    for (path, tag) in [
        ("/admin/api-keys/{id}", "Admin Api Keys"),
        ("/api/v1/boats/sold", "Boats"),
        ("/v2/{port}/docks", "Docks"),
        ("/api/admin/users/ban", "Admin Users"),
        ("/store/v1/search", "Store Search"),
        ("/api/v1", "Root"),
    ] {
        assert_eq!(naming::tag(path), tag);
    }
}

#[test]
fn summaries_read_as_english() {
    let rows = [
        ("GET /admin/product-categories", "List product categories"),
        ("GET /admin/product-categories/{id}", "Get a product category"),
        ("POST /admin/users", "Create a user"),
        ("POST /admin/orders/{id}/cancel", "Cancel an order"),
        ("POST /admin/products/batch", "Manage products in bulk"),
        ("POST /store/carts/{id}/line-items", "Add line items to a cart"),
        (
            "DELETE /store/customers/me/addresses/{id}",
            "Delete an address of the logged-in customer",
        ),
        ("GET /admin/reviews/export", "Export reviews"),
        ("GET /api/v1/search", "Search"),
        ("GET /api/auth/{provider}", "Get auth by provider"),
        ("POST /api/v2/billing/webhook", "Receive a billing webhook"),
        ("GET /", "GET /"),
    ];
    for (operation, summary) in rows {
        let (method, path) = operation.split_once(' ').unwrap();
        assert_eq!(openapi::summary(method, path), summary);
    }
}
