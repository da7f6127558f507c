//! The document that is being served, kept up to date with its source.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use parking_lot::Mutex;
use serde_json::Value;

use crate::api::Method;
use crate::document::{Backend, Document, Operation, paths};
use crate::mcp::wording::Wording;
use crate::openapi::hidden;
use crate::pool::on_pool;
use crate::search::{self, Index};

const MAX_COMPARED_BYTES: usize = 300;

/// Where the document comes from.
pub trait DocumentSource: Send {
    /// A number that changes when the document may have. It is asked before every call.
    fn revision(&mut self) -> u64;
    /// The document, as OpenAPI 3.1.
    fn load(&mut self) -> Result<Value>;
    /// The document is ready to be served, so the cores are free for tidying up.
    fn tidy(&mut self) {}
    /// A new revision could not be loaded, and the earlier one stays in use.
    fn report(&self, error: &anyhow::Error);
}

pub struct Reference {
    document: Value,
    pub index: Index,
}

pub struct LiveReference {
    /// That of the first document. The tools and the credentials were chosen for it.
    backend: Backend,
    state: Mutex<State>,
}

struct State {
    source: Box<dyn DocumentSource>,
    revision: u64,
    reference: Arc<Reference>,
}

impl LiveReference {
    pub fn open(mut source: Box<dyn DocumentSource>) -> Result<LiveReference> {
        let revision = source.revision();
        let reference = Reference::load(&mut *source)?;
        let backend = reference.document().backend();
        Ok(LiveReference { backend, state: Mutex::new(State { source, revision, reference }) })
    }

    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub(super) fn current(&self) -> Arc<Reference> {
        let mut state = self.state.lock();
        let revision = state.source.revision();
        if std::mem::replace(&mut state.revision, revision) != revision {
            let loaded = Reference::load(&mut *state.source).and_then(|it| {
                ensure!(
                    it.document().backend() == self.backend,
                    "it is of another backend now, which needs a restart"
                );
                Ok(it)
            });
            match loaded {
                Ok(reference) => state.reference = reference,
                Err(error) => state.source.report(&error),
            }
        }
        state.reference.clone()
    }
}

impl Reference {
    fn load(source: &mut dyn DocumentSource) -> Result<Arc<Reference>> {
        let document = source.load()?;
        let index = on_pool(|| Index::new(search::records(&document)));
        source.tidy();
        Ok(Arc::new(Reference { index, document }))
    }

    pub fn document(&self) -> Document<'_> {
        Document(&self.document)
    }

    /// The operation that answers a path, or an error with the nearest ones.
    pub fn operation(&self, method: Method, path: &str) -> Result<Operation<'_>> {
        let backend = self.document().backend();
        let fitting = self.document().operations().filter(|operation| {
            paths::fits(operation.path, path)
                && (backend.is_on_express() || paths::has_case_of(operation.path, path))
                && !hidden::is_reserved(operation.node, operation.path, path)
        });
        let (right, other): (Vec<_>, Vec<_>) =
            fitting.partition(|operation| operation.method == method);
        if let Some(operation) =
            right.into_iter().min_by_key(|operation| paths::precedence(operation.path))
        {
            return Ok(operation);
        }
        if !other.is_empty() {
            bail!("{path} takes no {}; it has: {}", method.name(), list(other));
        }
        let compared = &path[..path.floor_char_boundary(MAX_COMPARED_BYTES)];
        let Wording { server, find_tool, .. } = Wording::of(backend);
        bail!(
            "the {server} has no operation {} {compared}; the nearest are: {}. Or search with {find_tool}",
            method.name(),
            list(self.document().nearest(Some(method), compared))
        )
    }
}

fn list<'a>(operations: impl IntoIterator<Item = Operation<'a>>) -> String {
    operations.into_iter().map(Operation::name).join(", ")
}
