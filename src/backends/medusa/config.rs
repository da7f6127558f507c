//! The few settings of `medusa-config` that shape the API. Nothing else of it is read.

use super::installed::{Installed, UTILS};
use crate::project::Project;
use crate::typescript::{Evaluator, Item, Loc, Value};

pub struct Config<'a> {
    /// `None` for a project with no such file, as a plugin's repository is.
    pub at: Option<Loc<'a>>,
    pub plugins: &'a [Item<'a>],
    pub modules: Value<'a>,
    whole: Value<'a>,
}

impl<'a> Config<'a> {
    pub fn read(ev: &Evaluator<'a>, project: &Project) -> Self {
        let names = ["ts", "js", "cjs", "mjs"].map(|ending| format!("medusa-config.{ending}"));
        let Some(file) = names.iter().map(|name| project.root.join(name)).find(|it| it.is_file())
        else {
            return Config {
                at: None,
                plugins: &[],
                modules: Value::Undefined,
                whole: Value::Undefined,
            };
        };
        let module = ev.module(&file.to_string_lossy());
        let at = module.source.start();
        let config = ev.export(module, "default").unwrap_or(Value::Undefined);
        let part = |name| match config {
            Value::Undefined => config,
            _ => ev.member(config, name, at),
        };
        Config {
            at: Some(at),
            plugins: ev.iterate(part("plugins")),
            modules: part("modules"),
            whole: config,
        }
    }

    /// The relations that callers under `/store` cannot ask for.
    pub fn restricted_fields(
        &self,
        ev: &Evaluator<'a>,
        installed: &Installed,
    ) -> Option<Value<'a>> {
        let path = ["projectConfig", "http", "restrictedFields", "store"];
        path.iter().try_fold(self.whole, |holder, key| ev.field(holder, key)).or_else(|| {
            let file = installed.folder(UTILS)?.join("dist/common/define-config.js");
            ev.export(ev.module(file.to_str()?), "DEFAULT_STORE_RESTRICTED_FIELDS")
        })
    }
}
