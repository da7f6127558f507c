//! Finds a name behind `export *`, reading as few files as it can.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use heck::ToKebabCase;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::modules::Found;
use super::{Evaluator, Module};
use crate::typescript::files::{Loc, is_relative};
use crate::typescript::library::Space;
use crate::typescript::value::{Value, address};

/// A search through one module's stars. Each name resumes it where the last one stopped.
pub type Barrel<'a> = RefCell<Search<'a>>;

#[derive(Default)]
pub struct Search<'a> {
    /// Those not yet followed.
    frontier: VecDeque<Star<'a>>,
    visited: FxHashSet<&'a str>,
    files_by_name: FxHashMap<&'a str, Vec<&'a str>>,
    /// Files whose names show only when they are evaluated.
    computed: Vec<&'a str>,
    packages: Vec<&'a str>,
    /// Why a star could not be followed.
    failure: Option<Value<'a>>,
}

struct Star<'a> {
    file: &'a str,
    specifier: &'a str,
    own_words: Words,
    folder_words: Words,
}

/// A set of words, each as one bit for its first letters. It only orders the search, so a clash
/// costs nothing but time.
#[derive(Clone, Copy, Default, PartialEq)]
struct Words(u128);

impl Words {
    fn of(text: &str) -> Words {
        let words = text.split(|c: char| !c.is_ascii_lowercase()).filter(|word| word.len() > 2);
        Words(words.fold(0, |bits, word| {
            bits | 1 << (FxBuildHasher.hash_one(&word[..word.len().min(5)]) % 128)
        }))
    }

    fn shared(self, other: Words) -> u32 {
        // Most have none in common, and not every processor counts bits quickly.
        if self.0 & other.0 == 0 { 0 } else { (self.0 & other.0).count_ones() }
    }
}

impl<'a> Search<'a> {
    fn add_stars(&mut self, file: &'a str, stars: &[&'a str]) {
        let inside = || file.rsplit_once("dist").map_or("", |(_, inside)| inside);
        let folder_words = if stars.is_empty() { Words::default() } else { Words::of(inside()) };
        let star =
            |&specifier| Star { file, specifier, own_words: Words::of(specifier), folder_words };
        self.frontier.extend(stars.iter().map(star));
        self.packages.extend(stars.iter().filter(|specifier| !is_relative(specifier)));
    }

    /// The star whose path has most of these words. With none, the oldest.
    fn next_star(&mut self, words: Words) -> Option<Star<'a>> {
        let likeness =
            |star: &Star| 2 * star.own_words.shared(words) + star.folder_words.shared(words);
        let stars = self.frontier.iter().enumerate().take(if words == Words::default() {
            1
        } else {
            usize::MAX
        });
        let (best, _) = stars.rev().max_by_key(|(_, star)| likeness(star))?;
        self.frontier.remove(best)
    }
}

impl<'a> Evaluator<'a> {
    fn barrel(&self, module: &'a Module<'a>, space: Space) -> Rc<Barrel<'a>> {
        let space = if space == Space::Value { space } else { Space::Type };
        let mut barrels = self.barrels.borrow_mut();
        Rc::clone(barrels.entry((address(module), space)).or_insert_with(|| {
            let mut search = Search::default();
            search.visited.insert(module.source.path);
            search.add_stars(module.source.path, module.body.stars);
            Rc::new(RefCell::new(search))
        }))
    }

    /// Follows one more star. False where none is left.
    fn advance(&self, barrel: &Barrel<'a>, words: Words, space: Space, at: Loc<'a>) -> bool {
        let mut search = barrel.borrow_mut();
        let Some(Star { file: from, specifier, .. }) = search.next_star(words) else {
            return false;
        };
        if let Some(package) = self.generated(from, specifier) {
            search.packages.push(package);
            return true;
        }
        match self.locate(from, specifier, space, at) {
            Err(unknown) => search.failure = search.failure.or(Some(unknown)),
            Ok(file) if search.visited.insert(file) => {
                let surface = self.surface(file);
                surface
                    .names
                    .iter()
                    .for_each(|name| search.files_by_name.entry(name).or_default().push(file));
                search.add_stars(file, &surface.stars);
                search.computed.extend((surface.is_computed || surface.is_broken).then_some(file));
            }
            Ok(_) => {}
        }
        true
    }

    pub(super) fn find_through_stars(
        &self,
        module: &'a Module<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        if module.body.stars.is_empty() {
            return None;
        }
        let (barrel, at) = (self.barrel(module, space), module.source.start());
        // A package's files are named after what they hold, and it has hundreds.
        let words =
            module.source.package.map_or(Words::default(), |_| Words::of(&name.to_kebab_case()));
        let find_in = |file: &str| self.find_export(self.module(file), name, space);
        let (mut packages_asked, mut files_asked) = (0, 0);
        loop {
            let package = barrel.borrow().packages.get(packages_asked).copied();
            let file = barrel
                .borrow()
                .files_by_name
                .get(name)
                .and_then(|files| files.get(files_asked).copied());
            let found = if let Some(package) = package {
                packages_asked += 1;
                self.provided(package, name, space, at).map(Found::Value)
            } else if let Some(file) = file {
                files_asked += 1;
                find_in(file)
            } else if self.advance(&barrel, words, space, at) {
                None
            } else {
                let (computed, failure) =
                    (barrel.borrow().computed.clone(), barrel.borrow().failure);
                return computed.into_iter().find_map(find_in).or(failure.map(Found::Value));
            };
            if found.is_some() {
                return found;
            }
        }
    }

    /// Why one of a module's `export *` could not be followed.
    pub fn lost_star(&self, module: &'a Module<'a>) -> Option<Value<'a>> {
        self.barrels.borrow().get(&(address(module), Space::Value))?.borrow().failure
    }

    pub(super) fn starred_names(&self, module: &'a Module<'a>) -> Vec<&'a str> {
        if module.body.stars.is_empty() {
            return Vec::new();
        }
        let barrel = self.barrel(module, Space::Value);
        while self.advance(&barrel, Words::default(), Space::Value, module.source.start()) {}
        barrel.borrow().files_by_name.keys().copied().filter(|name| *name != "default").collect()
    }
}
