//! Turns descriptions into HTML. It is the only markup that the page takes from a document.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::{Value as Json, json};

use crate::document::tree;

/// Pairs of Markdown and HTML, for the descriptions that are more than a plain paragraph.
pub fn rendered(document: &Json) -> Json {
    let mut descriptions = BTreeSet::new();
    collect(document, &mut descriptions);
    let pairs = descriptions.into_iter().map(|markdown| (markdown, html(markdown)));
    pairs
        .filter(|(markdown, html)| *html != format!("<p>{markdown}</p>\n"))
        .map(|it| json!(it))
        .collect()
}

fn collect<'a>(node: &'a Json, descriptions: &mut BTreeSet<&'a str>) {
    descriptions.extend(node["description"].as_str());
    let children = tree::entries(node).map(|(_, child)| child).chain(tree::items(node));
    children.for_each(|child| collect(child, descriptions));
}

/// HTML stays text, so that `Array<Brand>` is shown. An image becomes a link, as the page loads nothing.
fn html(markdown: &str) -> String {
    let mut links_kept = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(markdown, options).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // Aligned columns would need inline styles, which the page's policy refuses.
        Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
        Event::Start(
            Tag::Link { link_type, dest_url, title, id }
            | Tag::Image { link_type, dest_url, title, id },
        ) => {
            let is_kept = link_type == LinkType::Email || is_safe(&dest_url);
            links_kept.push(is_kept);
            is_kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            links_kept.pop()?.then_some(Event::End(TagEnd::Link))
        }
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn is_safe(link: &str) -> bool {
    link.starts_with('#')
        || url::Url::parse(link).is_ok_and(|it| matches!(it.scheme(), "http" | "https" | "mailto"))
}
