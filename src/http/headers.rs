//! The headers that are no parameters, and those that are no credentials.

/// What browsers and proxies set, or the security schemes state.
const IMPLICIT: &[&str] = &[
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "fastly-client-ip",
    "fly-client-ip",
    "forwarded",
    "host",
    "origin",
    "referer",
    "referrer",
    "transfer-encoding",
    "true-client-ip",
    "user-agent",
    "via",
    "x-client-ip",
    "x-cluster-client-ip",
    "x-real-ip",
];
const IMPLICIT_PREFIXES: &[&str] = &[
    "access-control-request-",
    "cf-connecting-",
    "cf-ip",
    "cf-ray",
    "cloudfront-",
    "sec-",
    "x-forwarded-",
    "x-vercel-ip-",
    "x-vercel-forwarded-",
];

/// Those whose standard or common meaning is about the content, or for tracing.
const ABOUT_CONTENT: &[&str] = &[
    "accept-language",
    "baggage",
    "cache-control",
    "content-encoding",
    "idempotency-key",
    "last-event-id",
    "range",
    "sentry-trace",
    "traceparent",
    "tracestate",
    "x-amzn-trace-id",
    "x-correlation-id",
    "x-request-id",
    "x-requested-with",
    "x-trace-id",
];

pub fn is_implicit(name: &str) -> bool {
    IMPLICIT.contains(&name) || IMPLICIT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a caller could prove itself with it, though it is no standard credential. Logs read the others.
pub fn may_prove(name: &str) -> bool {
    !(is_implicit(name) || ABOUT_CONTENT.contains(&name) || name.starts_with("if-"))
}
