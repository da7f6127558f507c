//! Where the routers of Medusa's releases differ, as the project's own framework shows it.

use std::path::Path;

use crate::project::read_text;
use crate::typescript::Evaluator;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// Some releases turn a `RegExp` matcher into text, slashes and all.
    pub keeps_regex: bool,
    /// Some releases lose the matcher `/` while they sort.
    pub keeps_root: bool,
    pub is_express_5: bool,
}

impl Dialect {
    /// That of the framework which a file in `folder` imports.
    pub fn of(ev: &Evaluator, folder: &Path) -> Dialect {
        let Some(index) = ev.sources.find(folder, "@medusajs/framework/http") else {
            return Dialect { keeps_regex: true, keeps_root: true, is_express_5: true };
        };
        // The first releases have neither file, and hand each matcher to Express as it is.
        let shows = |file, text| {
            read_text(&index.with_file_name(file)).ok().is_none_or(|code| code.contains(text))
        };
        Dialect {
            keeps_regex: shows("middleware-file-loader.js", "instanceof RegExp"),
            keeps_root: shows("routes-sorter.js", "!segments.length"),
            is_express_5: index.with_file_name("utils/to-express-path.js").is_file(),
        }
    }
}
