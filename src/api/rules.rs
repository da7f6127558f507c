//! The limits of a string or a number, which most have none of.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

/// Takes memory only once a rule is set. A document has some 100,000 plain strings and numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules<T>(Option<Box<T>>);

pub trait RuleSet: Default + 'static {
    const NONE: &'static Self;
}

impl<T> From<T> for Rules<T> {
    fn from(rules: T) -> Self {
        Rules(Some(Box::new(rules)))
    }
}

impl<T: RuleSet> Deref for Rules<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or(T::NONE)
    }
}

impl<T: RuleSet> DerefMut for Rules<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.get_or_insert_default()
    }
}

impl<T: RuleSet + PartialEq> PartialEq for Rules<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.0.is_none() && other.0.is_none()) || **self == **other
    }
}

impl<T: RuleSet + Hash> Hash for Rules<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}
