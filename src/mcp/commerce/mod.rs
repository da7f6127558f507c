//! The tools over a backend's document: find, describe, read and write.

mod browse;
mod call;
mod check;
mod definitions;
mod describe;
mod facts;
mod find;
mod reference;
mod section;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rmcp::model::Tool;

pub use reference::{DocumentSource, LiveReference};

use super::arguments::Arguments;
use super::fit::fit;
use super::store::Store;
use super::toolbox::{Reply, Toolbox};
use super::wording::Wording;
use crate::api::Method;

pub struct Commerce {
    reference: LiveReference,
    store: Option<Store>,
    /// The paths under which writes are allowed. Empty where none are.
    writable: Vec<String>,
    reply_bytes: usize,
    tools: Vec<Tool>,
}

impl Commerce {
    pub fn new(
        reference: LiveReference,
        store: Option<Store>,
        writable: Vec<String>,
        reply_bytes: usize,
    ) -> Commerce {
        let backend = reference.backend();
        let mut tools = definitions::reference_tools(backend);
        if store.is_some() {
            tools.extend(definitions::calling_tools(backend, &writable));
        }
        Commerce { reference, store, writable, reply_bytes, tools }
    }
}

impl Toolbox for Commerce {
    fn instructions(&self) -> String {
        let [opening, usage] = definitions::instructions(self.reference.backend());
        let areas = browse::own_areas(self.reference.current().document());
        [opening].into_iter().chain(areas.as_deref()).chain([usage]).join(" ")
    }

    fn tools(&self) -> &[Tool] {
        &self.tools
    }

    fn call(&self, name: &str, arguments: &Arguments) -> Result<Reply> {
        let reference = self.reference.current();
        let wording = Wording::of(self.reference.backend());
        match name {
            _ if name == wording.find_tool => {
                let wordings = match arguments.optional::<Vec<String>>("query") {
                    Ok(several) => several,
                    Err(_) => arguments.optional::<String>("query")?.map(|one| vec![one]),
                };
                // Some clients fill in every argument.
                match (wordings, arguments.optional::<String>("list")?.filter(|it| !it.is_empty()))
                {
                    (Some(wordings), None) => {
                        let reply = find::find(&reference, &wordings)?;
                        Ok(Reply::Data(fit(reply, self.reply_bytes, |_| {
                            "The best come first.".into()
                        })))
                    }
                    (wordings, Some(what)) if wordings.iter().flatten().all(String::is_empty) => {
                        browse::list(reference.document(), &what).map(Reply::Text)
                    }
                    _ => bail!("give either `query` or `list`"),
                }
            }
            _ if name == wording.describe_tool => {
                describe::describe(&reference, arguments).map(Reply::Text)
            }
            _ if name.starts_with("read_") => self.send(&reference, name, Method::Get, arguments),
            _ => match method(arguments)?.context("the argument `method` is missing")? {
                Method::Head | Method::Options => {
                    bail!("{name} takes POST, PUT, PATCH, DELETE, or a GET that changes data")
                }
                method => self.send(&reference, name, method, arguments),
            },
        }
    }
}

fn method(arguments: &Arguments) -> Result<Option<Method>> {
    let name = arguments.optional::<String>("method")?;
    name.map(|name| Method::parse(&name).with_context(|| format!("`{name}` is no HTTP method")))
        .transpose()
}
