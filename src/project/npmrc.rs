//! The user's npm settings: those of the environment, the user's `.npmrc` and the global one.
//!
//! The project's own `.npmrc` is never read, since a pull request could name any host in it.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use npmrc_config_rs::registry::{extract_scope, parse_registry_url, scope_registry_key};
use npmrc_config_rs::{LoadOptions, NpmrcConfig, expand_tilde, nerf_dart};
use ureq::Proxy;
use url::Url;

pub struct Settings {
    /// `npm_config_https_proxy` as `https-proxy`.
    environment: HashMap<String, String>,
    files: NpmrcConfig,
}

impl Settings {
    pub fn load() -> Result<Settings> {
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
        let options = LoadOptions {
            user_config: path("userconfig"),
            global_prefix: path("prefix"),
            skip_project: true,
            ..LoadOptions::default()
        };
        let files =
            NpmrcConfig::load_with_options(options).context("cannot read your npm settings")?;
        Ok(Settings { environment, files })
    }

    fn get(&self, key: &str) -> Option<&str> {
        let value = self.environment.get(key).map(String::as_str).or_else(|| self.files.get(key));
        value.filter(|it| !matches!(*it, "" | "null" | "false"))
    }

    pub fn registry(&self, package: &str) -> Result<Url> {
        let scoped = extract_scope(package).and_then(|scope| self.get(&scope_registry_key(scope)));
        match scoped.or_else(|| self.get("registry")) {
            Some(address) => parse_registry_url(address).context("npm's `registry` is no URL"),
            None => Ok(self.files.default_registry()),
        }
    }

    /// The login that the settings give for this address, or for a folder above it.
    pub fn authorization(&self, url: &Url) -> Option<String> {
        let parent = |it: &Url| it.join("..").ok().filter(|parent| parent != it);
        std::iter::successors(url.join(".").ok(), parent).find_map(|folder| {
            let place = nerf_dart(&folder);
            let mut places = [&place, place.trim_end_matches('/')].into_iter();
            match places.find_map(|it| self.get(&format!("{it}:_authToken"))) {
                Some(token) => Some(format!("Bearer {token}")),
                None => Some(format!(
                    "Basic {}",
                    self.files.credentials_for(&folder)?.basic_auth_header()?
                )),
            }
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
