//! The version ranges of a `package.json`.

use nodejs_semver::Range;
use semver::Version;

/// A range without Yarn's protocols around it: `npm:2.8.1`, `patch:name@npm%3A2.8.1#file`.
pub fn bare(range: &str) -> &str {
    let patched = || Some(range.strip_prefix("patch:")?.split('#').next()?.rsplit_once('@')?.1);
    patched().unwrap_or(range).trim_start_matches("npm:").trim_start_matches("npm%3A")
}

/// False for a folder, a Git repository, an archive's address, or another package under this name.
pub fn is_from_registry(range: &str) -> bool {
    !bare(range).contains([':', '/', '@'])
}

pub fn exact(range: &str) -> Option<Version> {
    bare(range).trim().trim_start_matches(['=', 'v']).parse().ok()
}

/// A tag or protocol (`latest`, `workspace:*`) allows any version.
pub fn allows(range: &str, version: &Version) -> bool {
    let both = Range::parse(bare(range)).ok().zip(version.to_string().parse().ok());
    both.is_none_or(|(range, version)| range.satisfies(&version))
}

/// None where the range has no lower bound.
pub fn lowest(range: &str) -> Option<Version> {
    let floor = Range::parse(bare(range)).ok()?.min_version()?;
    Some(Version::new(floor.major(), floor.minor(), floor.patch()))
        .filter(|it| *it != Version::new(0, 0, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_mean_what_they_do_to_npm() {
        let ranges = [
            ("2.8", true, Some("2.8.0")),
            ("2.7", false, Some("2.7.0")),
            (">= 2.1 < 2.8 || 3.x", false, Some("2.1.0")),
            ("npm:2.0.0 - 2.8", true, Some("2.0.0")),
            ("<3", true, None),
            ("*", true, None),
            ("latest", true, None),
            ("workspace:^1.0.0", true, None),
        ];
        for (range, is_allowed, floor) in ranges {
            assert_eq!(allows(range, &Version::new(2, 8, 4)), is_allowed, "{range}");
            assert_eq!(lowest(range).map(|it| it.to_string()).as_deref(), floor, "{range}");
        }
    }
}
