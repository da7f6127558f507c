//! The kinds of change, and how grave each is. `docs/diff.md` has the same table.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// A caller that was refused may get in.
    Exposing,
    /// A caller that worked may fail.
    Breaking,
    /// A check may be gone. Only who knows its purpose can tell.
    Suspect,
    /// The new document knows less, so it cannot tell.
    LostCoverage,
    Safe,
}

macro_rules! kinds {
    ($($variant:ident = $name:literal is $severity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        pub enum Kind { $(#[serde(rename = $name)] $variant,)* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Kind::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Kind::$variant => Severity::$severity,)* }
            }
        }
    };
}

kinds! {
    RouteRemoved = "route-removed" is Breaking,
    RouteAdded = "route-added" is Safe,
    RouteDeprecated = "route-deprecated" is Safe,
    RouteFlagged = "route-flagged" is Breaking,
    RouteUnflagged = "route-unflagged" is Safe,
    RouteFails = "route-fails" is Breaking,
    RouteMended = "route-mended" is Safe,
    LoginTightened = "login-tightened" is Breaking,
    LoginLost = "login-lost" is Exposing,
    LoginUnproven = "login-unproven" is Exposing,
    LoginRelaxed = "login-relaxed" is Safe,
    RequestFieldRequired = "request-field-required" is Breaking,
    RequestFieldOptional = "request-field-optional" is Safe,
    RequestFieldRemoved = "request-field-removed" is Breaking,
    RequestFieldAdded = "request-field-added" is Safe,
    RequestNarrowed = "request-narrowed" is Breaking,
    RequestWidened = "request-widened" is Safe,
    RequestDefaultChanged = "request-default-changed" is Breaking,
    ResponseFieldRemoved = "response-field-removed" is Breaking,
    ResponseFieldAdded = "response-field-added" is Safe,
    ResponseFieldOptional = "response-field-optional" is Breaking,
    ResponseFieldRequired = "response-field-required" is Safe,
    ResponseWidened = "response-widened" is Breaking,
    ResponseNarrowed = "response-narrowed" is Safe,
    DefaultFieldRemoved = "default-field-removed" is Breaking,
    DefaultFieldAdded = "default-field-added" is Safe,
    SuccessRemoved = "success-removed" is Breaking,
    SuccessAdded = "success-added" is Safe,
    RefusalRemoved = "refusal-removed" is Suspect,
    ErrorRemoved = "error-removed" is Safe,
    ErrorAdded = "error-added" is Safe,
    NotCompared = "not-compared" is Breaking,
    BecameUnknown = "became-unknown" is LostCoverage,
    BecameKnown = "became-known" is Safe,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub severity: Severity,
    pub kind: Kind,
    /// Every operation that it touches, as `METHOD /path`. A change to a shared schema is one change.
    pub operations: Vec<Arc<str>>,
    /// The flag that the first of those is behind, or `true` where its name is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feature_flag: Option<Json>,
    /// Where it lies in the first of those, such as `response 200: cart.items[].title`. A shared
    /// change starts at its component: `response 200: StoreCartLineItem.title`.
    pub at: String,
    pub message: String,
    /// Where the source has it, if the source was read.
    #[serde(flatten)]
    pub place: Option<Line>,
    /// The lines of the repository's other code that it breaks, if that was read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<Line>,
    /// Operations with the way to its field in each, such as `cart.items[].title`.
    #[serde(skip)]
    pub fields: Vec<(Arc<str>, String)>,
    /// The component that it lies in.
    #[serde(skip)]
    pub component: Option<String>,
    /// How many of its operations are Medusa's own. They come last.
    #[serde(skip)]
    pub in_core: usize,
}

impl Change {
    pub(super) fn new(kind: Kind, operation: Arc<str>, at: String, message: String) -> Change {
        Change {
            severity: kind.severity(),
            kind,
            operations: vec![operation],
            feature_flag: None,
            at,
            message,
            place: None,
            callers: Vec::new(),
            fields: Vec::new(),
            component: None,
            in_core: 0,
        }
    }
}

/// A place in the project. A file that is gone has no line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl std::fmt::Display for Line {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}
