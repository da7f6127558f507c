//! Reads the inside of a `/** … */` comment.

use crate::api::Schema;

#[derive(Debug, Default, PartialEq)]
pub struct JsDoc {
    /// What stands before the first tag, or after `@description`.
    pub text: Option<String>,
    pub summary: Option<String>,
    pub deprecated: bool,
    pub internal: bool,
}

impl JsDoc {
    pub fn parse(comment: &str) -> JsDoc {
        let mut doc = JsDoc::default();
        let (mut text, mut in_text) = (Vec::new(), true);
        for line in comment.lines() {
            let line = line.trim().trim_start_matches('*');
            let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
            let words = || line.split_whitespace();
            doc.deprecated |= words().any(|word| word == "@deprecated");
            doc.internal |= words().any(|word| word == "@internal");
            let Some(tagged) = line.trim_start().strip_prefix('@') else {
                let ends =
                    [" @deprecated", " @internal"].iter().filter_map(|tag| line.find(tag)).min();
                text.extend(in_text.then_some(&line[..ends.unwrap_or(line.len())]));
                continue;
            };
            let (tag, rest) = tagged.split_once(char::is_whitespace).unwrap_or((tagged, ""));
            in_text = tag == "description";
            match tag {
                "description" => text.push(rest.trim()),
                "summary" => doc.summary = Some(rest.trim().to_owned()).filter(|it| !it.is_empty()),
                _ => {}
            }
        }
        doc.text = Some(text.join("\n").trim().to_owned()).filter(|text| !text.is_empty());
        doc
    }
}

/// Gives a schema the words of a comment, in place of its own.
pub fn annotate(schema: &mut Schema, comment: Option<&str>) {
    if let Some(doc) = comment.map(JsDoc::parse) {
        schema.description = doc.text.or(schema.description.take());
        schema.deprecated |= doc.deprecated;
    }
}
