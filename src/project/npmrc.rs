//! The user's npm settings: those of the environment, the user's `.npmrc` and the global one.
//!
//! No address of the project's own settings is ever used, since a pull request could name any host.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use npmrc_config_rs::registry::{
    DEFAULT_REGISTRY, extract_scope, parse_registry_url, scope_registry_key,
};
use npmrc_config_rs::{
    ConfigData, expand_tilde, find_global_prefix, global_config_path, nerf_dart, user_config_path,
};
use ureq::Proxy;
use url::Url;

use super::scopes;

pub struct Settings {
    /// `npm_config_https_proxy` of the environment is `https-proxy` here.
    values: HashMap<String, String>,
    /// Where the project gets each scope that it names a registry for.
    projects_scopes: HashMap<String, String>,
}

/// The settings in a file; none where it is not there.
pub fn read(file: &Path) -> Result<HashMap<String, String>> {
    let settings = ConfigData::load(file)?.into_iter().flat_map(|it| it.data);
    Ok(settings.map(|(key, value)| (key.trim_start_matches('\u{feff}').into(), value)).collect())
}

impl Settings {
    pub fn load(project: &Path) -> Result<Settings> {
        let setting = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            let (prefix, key) = name.to_str()?.split_at_checked("npm_config_".len())?;
            let key = if key.starts_with("//") {
                key.into()
            } else {
                key.to_lowercase().replace('_', "-")
            };
            let value = value.into_string().ok().filter(|it| !it.is_empty())?;
            prefix.eq_ignore_ascii_case("npm_config_").then_some((key, value))
        };
        let environment: HashMap<_, _> = std::env::vars_os().filter_map(setting).collect();
        let path = |key| environment.get(key).map(|it: &String| expand_tilde(it));
        let global = path("prefix").or_else(find_global_prefix).map(|it| global_config_path(&it));
        let mut values = HashMap::new();
        for file in global.into_iter().chain(path("userconfig").or_else(user_config_path)) {
            values.extend(read(&file).context("cannot read your npm settings")?);
        }
        values.extend(environment);
        Ok(Settings { values, projects_scopes: scopes::of(project)? })
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str).filter(|it| !matches!(*it, "" | "null" | "false"))
    }

    /// The address of the registry that the package's scope has to itself, by anyone's settings.
    pub fn home_of_scope(&self, package: &str) -> Option<&str> {
        let scope = extract_scope(package)?;
        let home = self
            .get(&scope_registry_key(scope))
            .or(self.projects_scopes.get(scope).map(String::as_str));
        home.map(|it| it.trim_end_matches('/'))
    }

    /// Fails for a private name, which another registry must neither learn nor answer with a namesake.
    pub fn registry(&self, package: &str) -> Result<Url> {
        let scope = extract_scope(package).unwrap_or_default();
        let address = self
            .get(&scope_registry_key(scope))
            .or(self.get("registry"))
            .unwrap_or(DEFAULT_REGISTRY);
        ensure!(
            self.home_of_scope(package).is_none_or(|home| home == address.trim_end_matches('/')),
            "only the project's settings name the registry of {scope}, and their addresses are not used; \
             set `{scope}:registry` in your own .npmrc"
        );
        parse_registry_url(address).context("npm's `registry` is no URL")
    }

    /// The login that the settings give for this address, or for a folder above it.
    pub fn authorization(&self, url: &Url) -> Option<String> {
        let parent = |it: &Url| it.join("..").ok().filter(|parent| parent != it);
        std::iter::successors(url.join(".").ok(), parent).find_map(|folder| {
            let place = nerf_dart(&folder);
            let get = |key: &str| {
                [&place, place.trim_end_matches('/')]
                    .iter()
                    .find_map(|it| self.get(&format!("{it}:{key}")))
            };
            let login = || {
                let password = BASE64_STANDARD.decode(get("_password")?).ok()?;
                Some(
                    BASE64_STANDARD.encode([get("username")?.as_bytes(), b":", &password].concat()),
                )
            };
            let basic = || Some(format!("Basic {}", login().or(get("_auth").map(String::from))?));
            get("_authToken").map(|token| format!("Bearer {token}")).or_else(basic)
        })
    }

    /// npm's own setting, else the usual variables of the environment.
    pub fn proxy(&self) -> Result<Option<Proxy>> {
        let proxy = match self.get("https-proxy").or_else(|| self.get("proxy")) {
            Some(address) => Proxy::new(address).ok().context("npm's `proxy` is no URL")?,
            None if let Some(usual) = Proxy::try_from_env() => usual,
            None => return Ok(None),
        };
        let mut builder = Proxy::builder(proxy.protocol()).host(proxy.host()).port(proxy.port());
        if let Some(name) = proxy.username() {
            builder = builder.username(name).password(proxy.password().unwrap_or_default());
        }
        let usual = ["NO_PROXY", "no_proxy"].iter().find_map(|name| std::env::var(name).ok());
        let spared = self.get("noproxy").or(usual.as_deref()).unwrap_or_default().split(',');
        Ok(Some(
            spared
                .filter(|it| !it.is_empty())
                .fold(builder, |it, host| it.no_proxy(host.trim()))
                .build()?,
        ))
    }

    pub fn certificates(&self) -> Option<PathBuf> {
        self.get("cafile").map(expand_tilde)
    }
}
