//! Top-level objects that earlier requests, other routes or jobs may have changed.

use std::cell::{OnceCell, RefCell};
use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::{Evaluator, Found, Site};
use crate::typescript::library::Space;
use crate::typescript::syntax::{Expr, MUTATORS};
use crate::typescript::value::*;

/// A change below a name. Parsing every file of a project to find these would take far longer.
static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
    let (name, mutators) = (r"([A-Za-z_$][\w$]*)", MUTATORS.join("|"));
    let step = r"(?:!?\.[\w$]+|\[[^\]\n]*\])";
    let assigned = format!(r"{step}+\s*(?:[-+*|&?]*=[^=>]|\+\+|--)|{step}*\.(?:{mutators})\(");
    Regex::new(
        &format!(r"(?-u){name}(?:{assigned})|(?:delete |\+\+|--|Object\.assign\(\s*){name}")
            .replace(r"[^\]\n]", r"[ -\\^-~]")
            .replace("[^=>]", r"[\s!-<?-~]"),
    )
    .expect("the pattern is valid")
});

#[derive(Default)]
pub struct SharedState<'a> {
    /// For each name that is changed somewhere, the files that do it.
    writers: OnceCell<FxHashMap<String, Vec<String>>>,
    /// What a request finds in a top-level value, by its binding's address.
    found: RefCell<FxHashMap<usize, Option<Value<'a>>>>,
    /// The objects that the current route has been seen to change, through a helper or an alias.
    changed: RefCell<Vec<&'a Slot<'a>>>,
}

impl<'a> Evaluator<'a> {
    /// Runs a route, and once more if it changes what its next request will find.
    pub fn with_settled_state<T>(&self, run: impl Fn() -> T) -> T {
        self.shared_state.changed.take();
        let first = run();
        let is_settled = self.shared_state.changed.borrow().is_empty();
        if is_settled { first } else { run() }
    }

    pub(in crate::typescript) fn note_change(&self, slot: &'a Slot<'a>) {
        let mut changed = self.shared_state.changed.borrow_mut();
        let is_state = slot.is_shared() && slot.task.makes_state.get() && self.context().is_some();
        if is_state && !changed.iter().any(|it| std::ptr::eq(*it, slot)) {
            changed.push(slot);
        }
    }

    /// At the start of a request.
    pub(super) fn unsettle_state(&self) {
        let changed = self.shared_state.changed.borrow().clone();
        for slot in changed {
            self.write(slot, self.force(self.widened_deeply(slot.get())));
        }
    }

    /// What a request may find in place of a top-level value's first content.
    pub(super) fn changed_elsewhere(&self, site: Site<'a>) -> Option<Value<'a>> {
        let (binding, module) = (site.binding(), site.module);
        let mut init = binding.init.as_ref()?;
        while let Expr::Cast((inner, _)) = init {
            init = inner;
        }
        let may_change = match init {
            Expr::Call(call) => matches!(call.callee, Expr::Name("Map" | "Set", _)),
            other => matches!(other, Expr::Object(_) | Expr::Array(_)),
        };
        if !may_change || binding.volatile || module.source.package.is_some() {
            return None;
        }
        if let Some(known) = self.shared_state.found.borrow().get(&address(binding)) {
            return *known;
        }
        let changed = self.shared(|| {
            module.body.exports.get(site.name())?;
            let files = self.writers().get(site.name())?;
            files.iter().find(|file| self.imports_site(file, site))?;
            Some(self.unsettled_site(site, self.found_value(Found::Site(site))))
        });
        *self.shared_state.found.borrow_mut().entry(address(binding)).or_insert(changed)
    }

    fn imports_site(&self, file: &str, site: Site<'a>) -> bool {
        let is_it =
            |found| matches!(found, Found::Site(it) if std::ptr::eq(it.binding(), site.binding()));
        self.sources
            .load(file)
            .body
            .as_ref()
            .is_ok_and(|body| body.imports.get(site.name()).is_some())
            && self.find_top_level(self.module(file), site.name(), Space::Value).is_some_and(is_it)
    }

    fn writers(&self) -> &FxHashMap<String, Vec<String>> {
        self.shared_state.writers.get_or_init(|| {
            let is_code = |path: &String| [".ts", ".js"].iter().any(|it| path.ends_with(it));
            let folder = WalkDir::new(format!("{}/src", self.working_folder)).into_iter();
            let entries = folder.filter_entry(|it| it.file_name() != "node_modules").flatten();
            let files =
                entries.filter_map(|it| it.path().to_str().map(String::from)).filter(is_code);
            let names = |file: String| {
                let text = std::fs::read_to_string(&file).unwrap_or_default();
                let names = CHANGE.captures_iter(&text).filter_map(|it| it.get(1).or(it.get(2)));
                names
                    .map(|it| it.as_str())
                    .unique()
                    .map(|it| (it.to_owned(), file.clone()))
                    .collect_vec()
            };
            let all: Vec<_> = files.collect_vec().into_par_iter().flat_map_iter(names).collect();
            all.into_iter().into_group_map().into_iter().collect()
        })
    }
}
