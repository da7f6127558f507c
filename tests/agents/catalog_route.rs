//! A store's list route as a catalog.

use serde_json::{Value, json};

use crate::mock::{Mock, Seen};
use crate::session::{Session, command};
use crate::support::Run;

const TOTAL: usize = 230;

/// A page as Medusa gives it, but never of more than 60 records.
fn page(seen: &Seen, offset: usize) -> Value {
    let end = TOTAL.min(offset + seen.number("limit").unwrap_or(20).min(60));
    json!({ "invites": (offset..end).map(|id| json!({ "id": id, "token": "hidden" })).collect::<Value>(), "count": TOTAL, "limit": 20 })
}

fn serve(answer: impl Fn(&Seen, usize) -> (u16, Value) + Send + Sync + 'static) -> (Mock, Session) {
    let store = Mock::json(move |seen| answer(seen, seen.number("offset").unwrap_or(0)));
    let variables =
        [("MEDUSA_BACKEND_URL", store.url.as_str()), ("MEDUSA_SECRET_KEY", "back-office-key")];
    let session = Session::start(
        command().args(["catalog", "--route", "/admin/invites?fields=id"]).envs(variables),
    );
    (store, session)
}

#[test]
fn every_page_is_read_with_the_credentials_and_masked() {
    let (store, mut session) = serve(|seen, offset| (200, page(seen, offset)));
    assert_eq!(
        session.ok("catalog_values", json!({ "field": "token" }))["values"],
        json!({ "[masked]": TOTAL })
    );
    assert!(
        store
            .seen()
            .iter()
            .all(|seen| seen.url.contains("fields=id") && seen.header("authorization").is_some())
    );
}

#[test]
fn a_route_with_no_count_is_read_until_it_ends() {
    let (_store, mut session) = serve(|seen, offset| (200, page(seen, offset)["invites"].take()));
    assert_eq!(session.ok("catalog_stats", json!({}))["total_records"], TOTAL);
    let (_store, mut session) =
        serve(|_, _| (200, json!({ "invites": [{ "id": 1 }, { "id": 2 }] })));
    assert_eq!(session.ok("catalog_stats", json!({}))["total_records"], 2);
}

#[test]
fn a_last_page_that_is_full_ends_the_listing() {
    for ignores_offset in [false, true] {
        let (_store, mut session) = serve(move |_, offset| {
            let invites =
                if offset == 0 || ignores_offset { json!([{ "id": 1 }]) } else { json!([]) };
            (200, json!({ "invites": invites, "count": 1, "limit": 1 }))
        });
        assert_eq!(session.ok("catalog_stats", json!({}))["total_records"], 1);
    }
}

#[test]
fn a_listing_that_is_not_whole_is_never_served() {
    type Answer = fn(&Seen, usize) -> (u16, Value);
    let faults: [(Answer, &str); 6] = [
        (
            |seen, offset| (if offset > 100 { 500 } else { 200 }, page(seen, offset)),
            "after 140 records",
        ),
        (
            |seen, offset| (200, page(seen, if offset > 100 { TOTAL } else { offset })),
            "140 records, but counts 230",
        ),
        (|seen, offset| (200, page(seen, offset.saturating_sub(1))), "came twice"),
        (
            |_, offset| (200, json!({ "invites": [{ "id": offset }], "count": 9 - offset })),
            "count changed",
        ),
        (
            |_, _| (200, json!({ "invites": [{ "id": 1 }], "next_cursor": "b" })),
            "same page at every offset",
        ),
        (
            |_, offset| (200, json!({ "invites": [{ "id": offset }], "count": 1, "limit": 1 })),
            "more records than the 1 that it counts",
        ),
    ];
    for (answer, part) in faults {
        let (_store, mut session) = serve(answer);
        session.fails("catalog_query", json!({}), &[part]);
    }
}

#[test]
fn the_route_passes_the_path_guards() {
    let store = Mock::json(|_| (200, json!([])));
    Run::of(
        command()
            .args(["catalog", "--route", "/store/../admin/users"])
            .env("MEDUSA_BACKEND_URL", &store.url),
    )
    .exits(2)
    .says("`..`");
    Run::of(command().args(["catalog", "--route", "/store/products"]))
        .exits(2)
        .says("MEDUSA_BACKEND_URL");
}
