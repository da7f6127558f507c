//! The version ranges of a `package.json`.

use itertools::Itertools;
use semver::{Version, VersionReq};

/// A range without Yarn's protocols around it: `npm:2.8.1`, `patch:name@npm%3A2.8.1#file`.
pub fn bare(range: &str) -> &str {
    let patched = || Some(range.strip_prefix("patch:")?.split('#').next()?.rsplit_once('@')?.1);
    patched().unwrap_or(range).trim_start_matches("npm:").trim_start_matches("npm%3A")
}

pub fn exact(range: &str) -> Option<Version> {
    bare(range).trim().trim_start_matches(['=', 'v']).parse().ok()
}

/// A tag or protocol (`latest`, `workspace:*`) allows any version.
pub fn allows(range: &str, version: &Version) -> bool {
    alternatives(range).is_none_or(|all| all.iter().any(|one| one.matches(version)))
}

pub fn lowest(range: &str) -> Option<Version> {
    let floors = alternatives(range)?.into_iter().filter_map(|one| {
        let first = one.comparators.into_iter().next()?;
        Some(Version::new(first.major, first.minor.unwrap_or(0), first.patch.unwrap_or(0)))
    });
    floors.min()
}

/// npm's ranges, in Cargo's spelling. To npm a bare `2.8` is `2.8.x`, and to Cargo `^2.8`.
fn alternatives(range: &str) -> Option<Vec<VersionReq>> {
    let parse = |one: &str| {
        let one = one.trim().trim_start_matches('v');
        let spelled = match one.split_once(" - ") {
            Some((from, to)) => format!(">={from}, <={to}"),
            None if one.starts_with(|c: char| c.is_ascii_digit()) => format!("={one}"),
            None => one.to_owned(),
        };
        spelled.parse().or_else(|_| spelled.split_whitespace().join(",").parse()).ok()
    };
    bare(range).split("||").map(parse).collect()
}
