//! Cuts a reply down to a size, so that it stays valid JSON and says what is missing.

use serde_json::{Map, Value};

/// Within the caps of the common clients.
pub const DEFAULT_REPLY_BYTES: usize = 25_000;
pub const MIN_REPLY_BYTES: usize = 4_000;
/// Kept free for the message about what was cut.
pub const MESSAGE_BYTES: usize = 1_500;
const MAX_LISTED_CUTS: usize = 6;
const MAX_PLACE_BYTES: usize = 100;
/// What an entry is given even where it is cut to nothing: `"…"`, or any number.
const SMALLEST_VALUE: usize = 24;

/// The length of a value as compact JSON.
pub fn size(value: &(impl serde::Serialize + ?Sized)) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Fits an object into `limit` bytes. `advice` sees what is left, and says how to get the rest.
pub fn fit(mut reply: Value, limit: usize, advice: impl FnOnce(&mut Value) -> String) -> Value {
    if size(&reply) <= limit {
        return reply;
    }
    let mut cuts = Vec::new();
    shrink(&mut reply, limit - MESSAGE_BYTES, "", &mut cuts);
    let unlisted = cuts.len().saturating_sub(MAX_LISTED_CUTS);
    cuts.truncate(MAX_LISTED_CUTS);
    if unlisted > 0 {
        cuts.push(format!("{unlisted} more values are cut too"));
    }
    let message =
        format!("The reply was cut to {limit} bytes: {}. {}", cuts.join("; "), advice(&mut reply));
    mark_truncated(&mut reply, message);
    reply
}

pub fn mark_truncated(reply: &mut Value, message: String) {
    reply["truncated"] = true.into();
    reply["truncation_message"] = message.into();
}

fn shrink(value: &mut Value, budget: usize, place: &str, cuts: &mut Vec<String>) {
    if size(value) <= budget {
        return;
    }
    let name: String =
        place.trim_start_matches('.').escape_default().take(MAX_PLACE_BYTES).collect();
    match value {
        Value::String(text) => {
            let whole = text.chars().count();
            text.truncate(text.floor_char_boundary(budget));
            while !text.is_empty() && size(text) + '…'.len_utf8() > budget {
                text.truncate(text.floor_char_boundary(text.len() * 9 / 10));
            }
            cuts.push(format!("{name} shows {} of {whole} characters", text.chars().count()));
            text.push('…');
        }
        Value::Array(items) => {
            // Whole items are worth more than parts of many. Only a first that is too large is cut itself.
            let kept =
                count_within(items.iter().map(|item| size(item) + 1), budget.saturating_sub(2));
            let kept = kept.max(usize::from(budget >= 2 * SMALLEST_VALUE));
            if kept < items.len() {
                cuts.push(format!("{name} shows {kept} of {} items", items.len()));
            }
            items.truncate(kept);
            if let [only] = items.as_mut_slice() {
                shrink(only, budget - 2, &format!("{place}[0]"), cuts);
            }
        }
        Value::Object(entries) => {
            let least =
                entries.iter().map(|(key, value)| size(key) + 2 + size(value).min(SMALLEST_VALUE));
            let kept = count_within(least, budget.saturating_sub(2));
            if kept < entries.len() {
                cuts.push(format!("{name} shows {kept} of {} fields", entries.len()));
                *entries = std::mem::take(entries).into_iter().take(kept).collect();
            }
            share(entries, budget, place, cuts);
        }
        _ => {}
    }
}

/// Small values stay whole, and the large ones divide what is left.
fn share(entries: &mut Map<String, Value>, budget: usize, place: &str, cuts: &mut Vec<String>) {
    let mut left =
        budget.saturating_sub(2 + entries.keys().map(|key| size(key) + 2).sum::<usize>());
    let mut by_size: Vec<(&String, &mut Value)> = entries.iter_mut().collect();
    by_size.sort_by_cached_key(|(_, value)| size(*value));
    for (waiting, (key, value)) in (1..=by_size.len()).rev().zip(by_size) {
        shrink(value, left / waiting, &format!("{place}.{key}"), cuts);
        left = left.saturating_sub(size(value));
    }
}

/// How many of the leading sizes fit into a budget together.
pub fn count_within(sizes: impl Iterator<Item = usize>, budget: usize) -> usize {
    let mut total = 0;
    sizes
        .take_while(|size| {
            total += size;
            total <= budget
        })
        .count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn random(rng: &mut fastrand::Rng, depth: usize) -> Value {
        let width = [3, 12, 150][rng.usize(..if depth == 1 { 3 } else { 2 })];
        match rng.usize(..if depth == 0 { 3 } else { 7 }) {
            0 => json!(rng.f64() * 1e-7),
            1 => json!(null),
            2 => json!(
                ["a", "\"", "é", "\u{1}", "😀"][rng.usize(..5)]
                    .repeat([2, 40, 900][rng.usize(..3)])
            ),
            3 | 4 => (0..width).map(|_| random(rng, depth - 1)).collect(),
            _ => (0..width)
                .map(|at| (format!("k\"{at}").repeat(rng.usize(1..9)), random(rng, depth - 1)))
                .collect(),
        }
    }

    #[test]
    fn any_reply_fits_and_says_whether_it_was_cut() {
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let reply = json!({ "status": 200, "body": random(&mut rng, 3) });
            let limit = rng.usize(MIN_REPLY_BYTES..DEFAULT_REPLY_BYTES);
            let fitted = fit(reply.clone(), limit, |_| "Ask for less.".into());
            assert!(size(&fitted) <= limit, "seed {seed}");
            assert_eq!(fitted["status"], 200, "seed {seed}");
            assert_eq!(fitted["truncated"] == true, fitted["body"] != reply["body"], "seed {seed}");
        }
    }
}
