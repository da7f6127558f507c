//! The folders that Medusa loads, in its order: core, the plugins, then the project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::Medusa;
use super::config::Config;
use super::installed::{self, Installed, MEDUSA, SCOPE};
use crate::api::Origin;
use crate::diagnostic::{Code, Input, Lack};
use crate::http::Findings;
use crate::project::{self, Extent, Project};
use crate::typescript::{Evaluator, Loc, Presence, Value};

#[derive(Hash)]
pub struct Layer {
    pub origin: Origin,
    pub root: PathBuf,
    /// The folder that holds `api`, `modules` and `links`.
    pub code: PathBuf,
}

/// A plugin as the configuration names it.
struct Listed<'a> {
    specifier: &'a str,
    is_conditional: bool,
    is_default: bool,
}

const BUILT: &str = ".medusa/server/src";

pub struct Layers {
    pub found: Vec<Arc<Layer>>,
    /// The listed plugins among them, as the configuration names them.
    pub plugins: Vec<String>,
    /// The listed plugins that are not among them.
    pub lacks: Vec<Lack>,
}

pub fn of<'a>(
    ev: &Evaluator<'a>,
    medusa: &Medusa<'a>,
    config: &Config<'a>,
    findings: &Findings,
) -> Layers {
    let Medusa { project, installed, .. } = *medusa;
    let core = installed.folder(MEDUSA).map(|root| Layer {
        origin: Origin::Core,
        code: root.join("dist"),
        root,
    });
    let mut layers = Layers {
        found: core.into_iter().map(Arc::new).collect(),
        plugins: Vec::new(),
        lacks: Vec::new(),
    };
    let default =
        |name| Listed { specifier: ev.alloc_str(name), is_conditional: false, is_default: true };
    let mut plugins: Vec<_> = medusa.release.default_plugins().map(default).collect();
    if let Some(at) = config.at {
        add_configured(ev, &mut plugins, config, at, findings);
    }
    let listed = plugins
        .iter()
        .filter(|it| !it.is_default && !project.workspaces.contains_key(it.specifier));
    installed.packages.prefetch(&listed.map(|it| it.specifier.to_owned()).collect_vec());
    for plugin in plugins {
        let layer = plugin_layer(project, installed, &plugin);
        if let Some(at) = config.at.filter(|_| !plugin.is_default) {
            let name = shown(plugin.specifier);
            let cause = layer.as_ref().err().map(|it| format!("the plugin `{name}` is not {it}"));
            report(&plugin, cause.as_deref(), at, findings);
            match cause {
                Some(cause) => layers.lacks.push(Lack { input: Input::Plugin(name.into()), cause }),
                None => layers.plugins.push(name.into()),
            }
        }
        layers.found.extend(layer.ok().filter(|layer| layer.root != project.root).map(Arc::new));
    }
    let root = project.root.clone();
    layers.found.push(Arc::new(Layer { origin: Origin::Custom, code: root.join("src"), root }));
    layers
}

fn add_configured<'a>(
    ev: &Evaluator<'a>,
    plugins: &mut Vec<Listed<'a>>,
    config: &Config<'a>,
    at: Loc<'a>,
    findings: &Findings,
) {
    for item in config.plugins {
        let cases = ev.cases(item.value);
        let name_of = |case: Value<'a>| ev.field(case, "resolve").unwrap_or(case);
        let is_conditional = item.presence != Presence::One
            || !cases.iter().map(|case| ev.text(name_of(*case))).all_equal();
        for case in cases.into_iter().filter(|case| ev.truth(*case) != Some(false)) {
            let named = name_of(case);
            let Some(specifier) = ev.text(named) else {
                findings.unknown(Code::ConditionalPlugin, "a plugin's name", ev.force(named), at);
                continue;
            };
            let disabled = ev.field(case, "options").and_then(|it| ev.field(it, "disabled"));
            match plugins.iter().position(|known| known.specifier == specifier) {
                Some(index)
                    if plugins[index].is_default
                        && disabled.is_some_and(|it| it.is(Value::Bool(true))) =>
                {
                    plugins.remove(index);
                }
                Some(index) => plugins[index].is_conditional &= is_conditional,
                None => plugins.push(Listed { specifier, is_conditional, is_default: false }),
            }
        }
    }
}

/// The error says what the plugin is not.
fn plugin_layer(
    project: &Project,
    installed: &Installed,
    plugin: &Listed,
) -> Result<Layer, String> {
    let specifier = plugin.specifier;
    let root = match project.workspaces.get(specifier) {
        Some(workspace) => Some(workspace.clone()),
        None if specifier.starts_with('.') || Path::new(specifier).is_absolute() => {
            dunce::canonicalize(project.root.join(specifier)).ok()
        }
        None if plugin.is_default => installed.folder(specifier),
        None if let Some(copy) = project::installed(&project.root, specifier).next() => Some(copy),
        None => {
            let fetched = installed.packages.fetch(&project.root, specifier, Extent::Whole);
            let fetched = fetched.map_err(|cause| format!("to be had ({cause})"))?;
            fetched.or_else(|| specifier.starts_with(SCOPE).then(|| installed.folder(specifier))?)
        }
    };
    let root = root.ok_or("installed")?;
    // A plugin in the repository is read from its source, so a stale build cannot mislead.
    let is_installed = root.components().any(|part| part.as_os_str() == "node_modules");
    let folders = if is_installed { [BUILT, "src"] } else { ["src", BUILT] };
    let code = folders.iter().map(|it| root.join(it)).find(|it| it.is_dir()).ok_or("built")?;
    let name = installed::manifest(&root).name;
    let origin = match plugin.is_default {
        true => Origin::Core,
        false => Origin::Plugin(name.unwrap_or_else(|| shown(specifier).to_owned())),
    };
    Ok(Layer { origin, root, code })
}

/// A path is shown by its last folder, as the rest is particular to one machine.
fn shown(specifier: &str) -> &str {
    let path = Path::new(specifier);
    path.file_name()
        .and_then(|name| name.to_str())
        .filter(|_| path.is_absolute())
        .unwrap_or(specifier)
}

fn report(plugin: &Listed, absence: Option<&str>, config: Loc, findings: &Findings) {
    let name = shown(plugin.specifier);
    let at = config.source.find(name).unwrap_or(config);
    if let Some(absence) = absence {
        let message = format!("{absence}, so its routes are missing");
        findings.warn(Code::MissingPlugin, at, message, "Install or build it, and run again.");
    } else if plugin.is_conditional {
        let message =
            format!("the plugin `{name}` is loaded only on a condition; its routes are included");
        findings.warn(
            Code::ConditionalPlugin,
            at,
            message,
            "Leave its routes out with `exclude` if your store does not load it.",
        );
    }
}
