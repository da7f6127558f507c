//! Scalar's browser bundle, taken from its npm package and checked against a known hash.

use anyhow::{Context, Result, ensure};
use semver::Version;

use crate::openapi::naming::sha256;
use crate::project::{self, Cache};

const PACKAGE: &str = "@scalar/api-reference";
const VERSION: Version = Version::new(1, 82, 1);
const FILE: &str = "dist/browser/standalone.js";
const SHA256: &str = "68fb59b2835e3e9aaec45e7dc863ddb55ae78656365486eb96d73b98096ed7d8";

pub fn script(cache: &Cache) -> Result<String> {
    let key = format!("renderer/{VERSION}.json");
    let is_genuine = |script: &String| sha256(script.as_bytes()) == SHA256;
    if let Some(script) = cache.load(&key).filter(is_genuine) {
        return Ok(script);
    }
    let download = || {
        ensure!(!cache.offline, "it is not in the cache, and --offline is set");
        let _progress = project::spinner(format!("Fetching {PACKAGE} {VERSION}"));
        let script = project::published_file(PACKAGE, &VERSION, FILE)?;
        ensure!(is_genuine(&script), "its checksum is not the expected one");
        Ok(script)
    };
    let script =
        download().with_context(|| format!("cannot get the renderer, {PACKAGE} {VERSION}"))?;
    cache.store(&key, &script);
    Ok(script)
}

pub fn credit() -> String {
    format!("{PACKAGE} {VERSION}, by Scalar, under the MIT licence")
}
