//! A store's list route as a catalog. It is served whole or not at all.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::api::Method;
use crate::catalog::{Feed, Loaded, MAX_BYTES, Table};
use crate::document::tree::entries;
use crate::mcp::store::{Answer, Body, Request, Store, Target};

const PAGE_SIZE: &str = "100";
const MAX_PAGES: usize = 10_000;

pub struct Listing {
    store: Store,
    target: Target,
    records_path: Option<String>,
    key: String,
}

struct Page {
    records: Vec<Value>,
    /// How many records the store says that there are in all.
    count: Option<usize>,
    /// The reply speaks of paging in some other way.
    hints_at_more: bool,
    /// It has as many records as the limit that the reply states.
    is_full: bool,
}

impl Listing {
    pub fn new(
        store: Store,
        route: &str,
        records_path: Option<String>,
        key: String,
    ) -> Result<Listing> {
        let target = Target::parse(route).context("--route is not valid")?;
        ensure!(
            target.query.iter().all(|(name, _)| name != "offset"),
            "--route may have no offset: it is read whole"
        );
        Ok(Listing { store, target, records_path, key })
    }

    /// With no offset, the route is called just as it was given.
    fn page(&self, offset: Option<usize>) -> Result<Page> {
        let mut target = self.target.clone();
        if let Some(offset) = offset {
            if target.query.iter().all(|(name, _)| name != "limit") {
                target.query.push(("limit".into(), PAGE_SIZE.into()));
            }
            target.query.push(("offset".into(), offset.to_string()));
        }
        let mut reply = match self.store.send(&Request {
            method: Method::Get,
            is_write: false,
            target: &target,
            body: None,
        })? {
            Answer { status: 200, body: Body::Json(reply) } => reply,
            Answer { status, body } => {
                let message =
                    if let Body::Json(reply) = &body { reply["message"].as_str() } else { None };
                let hint = self.store.missing_credential(&target, status).unwrap_or_default();
                bail!("the store answered {status}: {} {hint}", message.unwrap_or("no JSON list."))
            }
        };
        let count = reply["count"].as_u64().or(reply["total"].as_u64()).map(|count| count as usize);
        let hints_at_more = entries(&reply).any(|(name, value)| {
            let name = name.to_lowercase();
            ["next", "cursor", "more", "limit", "page", "pagin", "meta"]
                .iter()
                .any(|word| name.contains(word))
                && !matches!(value, Value::Null | Value::Bool(false))
        });
        let limit = reply["limit"].as_u64();
        let records = std::mem::take(self.list(&mut reply)?);
        Ok(Page { is_full: limit == Some(records.len() as u64), records, count, hints_at_more })
    }

    fn list<'a>(&self, reply: &'a mut Value) -> Result<&'a mut Vec<Value>> {
        let is_list = |value: &Value| {
            value.as_array().is_some_and(|items| items.iter().all(Value::is_object))
        };
        let lists = entries(reply)
            .filter(|(_, value)| is_list(value))
            .map(|(name, _)| name.clone())
            .collect_vec();
        let list = match (&self.records_path, lists.as_slice()) {
            (Some(path), _) => path.split('.').try_fold(reply, |value, step| value.get_mut(step)),
            (None, [only]) => reply.get_mut(only),
            (None, []) => Some(reply),
            (None, several) => bail!(
                "its reply has several lists ({}); pick one with --records-path",
                several.join(", ")
            ),
        };
        list.and_then(Value::as_array_mut)
            .context("its reply has no list of records; name one with --records-path")
    }
}

impl Feed for Listing {
    fn name(&self) -> String {
        self.target.path().to_owned()
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn load(&self, _: Option<&Loaded>) -> Result<Option<Loaded>> {
        let mut page = self.page(None)?;
        let (count, may_be_unpaged) = (page.count, page.count.is_none() && !page.hints_at_more);
        let (mut lines, mut seen, mut read) = (String::new(), FxHashSet::default(), 0);
        for number in 1.. {
            for record in &page.records {
                // A record that comes twice has pushed another one off its page.
                let key = record.get(&self.key).filter(|key| !key.is_null());
                ensure!(
                    key.is_none_or(|key| seen.insert(key.to_string())),
                    "a record came twice; does it page by offset?"
                );
                lines += &format!("{record}\n");
            }
            read += page.records.len();
            ensure!(lines.len() as u64 <= MAX_BYTES, "it is larger than {} MB", MAX_BYTES >> 20);
            // Some routes count only the page, so a full one is never taken for the last.
            let has_all_counted = count.is_some_and(|count| read >= count);
            if page.records.is_empty() || (has_all_counted && !page.is_full) {
                break;
            }
            ensure!(number < MAX_PAGES, "it has more than {MAX_PAGES} pages");
            let next = self.page(Some(read)).with_context(|| format!("after {read} records"))?;
            if next.records == page.records {
                let is_unpaged = number == 1 && (may_be_unpaged || has_all_counted);
                ensure!(is_unpaged, "it gives the same page at every offset");
                break;
            }
            if has_all_counted {
                ensure!(
                    next.records.is_empty(),
                    "it has more records than the {read} that it counts"
                );
                break;
            }
            ensure!(next.count == count, "its count changed while it was being read");
            page = next;
        }
        ensure!(
            count.is_none_or(|count| count == read),
            "it gave {read} records, but counts {}",
            count.unwrap_or(0)
        );
        Ok(Some(Loaded { table: Table::parse(lines, None, true)?, conditions: Vec::new() }))
    }
}
