//! Detects how the project's Medusa release behaves, by searching the source of its packages.
//!
//! All such searches are here. Each replaces a piece of server set-up that the evaluator does not run.
//! There is no table of versions.

use std::cell::OnceCell;
use std::path::Path;

use super::installed::{FRAMEWORK, Installed, SCOPE, UTILS};
use crate::digest::Digest;
use crate::project::read_text;
use crate::typescript::Source;

pub struct Release<'a> {
    installed: &'a Installed<'a>,
    config: OnceCell<Option<String>>,
    router: OnceCell<Option<String>>,
    rules: OnceCell<RouterRules>,
}

/// How the router treats matchers.
#[derive(Clone, Copy, Hash)]
pub struct RouterRules {
    /// Some releases turn a `RegExp` matcher into text, slashes and all.
    pub keeps_regex: bool,
    /// Some releases lose the matcher `/` while they sort.
    pub keeps_root: bool,
    pub is_express_5: bool,
}

impl<'a> Release<'a> {
    pub fn new(installed: &'a Installed<'a>) -> Self {
        Release {
            installed,
            config: OnceCell::new(),
            router: OnceCell::new(),
            rules: OnceCell::new(),
        }
    }

    fn read(&self, package: &str, file: &str) -> Option<String> {
        read_text(&self.installed.folder(package)?.join(file)).ok()
    }

    fn config(&self) -> Option<&str> {
        self.config.get_or_init(|| self.read(UTILS, "dist/common/define-config.js")).as_deref()
    }

    fn router(&self) -> Option<&str> {
        self.router.get_or_init(|| self.read(FRAMEWORK, "dist/http/router.js")).as_deref()
    }

    fn router_mentions(&self, text: &str) -> bool {
        self.router().is_some_and(|code| code.contains(text))
    }

    /// Of all that it reads.
    pub fn digest(&self) -> Digest {
        Digest::of((self.config(), self.router(), self.rules()))
    }

    /// The first router runs every middleware before any route, and keeps core's middlewares from a
    /// project's overrides. By the later rules, logins and validators would come out wrong.
    pub fn check_router(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            !self.router_mentions("class ApiRoutesLoader"),
            "this project runs a release of Medusa before 2.6, whose router applies middlewares by \
             other rules; upgrade Medusa to 2.6 or later"
        );
        Ok(())
    }

    /// Newer routers give this prefix a login of its own.
    pub fn guards_rbac(&self) -> bool {
        self.router_mentions("\"/rbac\"")
    }

    /// Newer routers take `locale` out of every query under `/store`.
    pub fn takes_locale(&self) -> bool {
        self.router_mentions("applyLocale")
    }

    /// Newer releases drop a relation that a service's model lacks.
    pub fn refuses_unknown_relations(&self) -> bool {
        self.read(UTILS, "dist/dal/mikro-orm/mikro-orm-repository.js")
            .is_some_and(|it| !it.contains("pruneFindOptions"))
    }

    /// The plugins that `defineConfig` adds unasked.
    pub fn default_plugins(&self) -> impl Iterator<Item = &str> {
        let mut functions = self.config().unwrap_or_default().split("\nfunction ");
        let function = functions.find(|it| it.starts_with("resolvePlugins("));
        let quoted = function.unwrap_or_default().split("resolve: \"").skip(1);
        quoted.filter_map(|rest| rest.split('"').next()).filter(|name| name.starts_with(SCOPE))
    }

    /// Whether `defineConfig` adds a module unasked. It lists those before the ones that only
    /// Medusa Cloud gets.
    pub fn has_default_module(&self, key: &str) -> Option<bool> {
        let defaults = self.config()?.split("cloudModules").next()?;
        Some(defaults.contains(&format!("Modules.{}]", key.to_uppercase())))
    }

    pub fn rules(&self) -> RouterRules {
        *self.rules.get_or_init(|| match self.installed.folder(FRAMEWORK) {
            Some(framework) => RouterRules::of(&framework.join("dist/http")),
            None => RouterRules { keeps_regex: true, keeps_root: true, is_express_5: true },
        })
    }
}

impl RouterRules {
    fn of(http: &Path) -> RouterRules {
        let shows =
            |file, text| read_text(&http.join(file)).ok().is_none_or(|it| it.contains(text));
        RouterRules {
            keeps_regex: shows("middleware-file-loader.js", "instanceof RegExp"),
            keeps_root: shows("routes-sorter.js", "!segments.length"),
            is_express_5: http.join("utils/to-express-path.js").is_file(),
        }
    }
}

/// Most of core's middlewares only prepare filters, and are not worth running. The others choose a
/// validator, pass the request to another middleware, allow more fields, or refuse the request.
pub fn may_guard(source: &Source) -> bool {
    let signs = ["validateAndTransform", "req.allowed", "req.errors", "MedusaError"];
    source.path.ends_with("unless-path.js") || signs.iter().any(|sign| source.mentions(sign))
}
