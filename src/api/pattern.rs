//! Rewrites a JavaScript regular expression as a JSON Schema `pattern`.

/// The same pattern, spelled so that it is also valid with the flag `u`, which validators of JSON
/// Schema set. That allows no needless escape, and no bare `-` beside a class such as `\w`.
pub fn portable_pattern(source: &str) -> String {
    let is_class = |text: &str| [r"\w", r"\W", r"\d", r"\D", r"\s", r"\S"].contains(&text);
    let (mut out, mut in_set, mut rest) = (String::new(), false, source.char_indices());
    while let Some((at, c)) = rest.next() {
        let is_beside_class = || {
            let (before, after) =
                (source.get(at.saturating_sub(2)..at), source.get(at + 1..at + 3));
            before.into_iter().chain(after).any(is_class)
        };
        match c {
            '\\' => {
                let Some((_, next)) = rest.next() else { break };
                let is_needed = next.is_ascii_alphanumeric()
                    || r"^$\.*+?()[]{}|/".contains(next)
                    || (in_set && next == '-');
                out.extend(is_needed.then_some(c).into_iter().chain([next]));
            }
            '-' if in_set && is_beside_class() => out.push_str(r"\-"),
            _ => {
                in_set = (in_set || c == '[') && c != ']';
                out.push(c);
            }
        }
    }
    out
}
