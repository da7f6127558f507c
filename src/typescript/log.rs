//! An append-only list for native values, which live in the arena and so are never dropped.

use std::cell::RefCell;

use bumpalo::collections::Vec as ArenaVec;

use super::eval::Evaluator;

pub struct Log<'a, T>(RefCell<ArenaVec<'a, T>>);

impl<'a, T: Copy> Log<'a, T> {
    pub fn new(ev: &Evaluator<'a>) -> Self {
        Log(RefCell::new(ArenaVec::new_in(ev.arena)))
    }

    pub fn push(&self, entry: T) {
        self.0.borrow_mut().push(entry);
    }

    pub fn extend(&self, entries: impl IntoIterator<Item = T>) {
        entries.into_iter().for_each(|it| self.push(it));
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, position: usize) -> Option<T> {
        self.0.borrow().get(position).copied()
    }

    /// The log may grow meanwhile.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> + Clone {
        self.since(0)
    }

    /// The entries from this position on.
    pub fn since(&self, start: usize) -> impl DoubleEndedIterator<Item = T> + Clone {
        (start..self.len()).filter_map(|at| self.get(at))
    }

    pub fn retain(&self, keep: impl Fn(&T) -> bool) {
        self.0.borrow_mut().retain(keep);
    }

    pub fn take(&self) -> Vec<T> {
        self.0.borrow_mut().drain(..).collect()
    }
}
