//! What people say for what the API calls otherwise. The entries are in `thesaurus.txt`.

use std::sync::LazyLock;

use super::shape::Intent;
use super::words;

/// How many words may stand in the gap of a phrase such as "send … back".
const MAX_GAP: usize = 4;

pub static THESAURUS: LazyLock<Vec<Entry>> = LazyLock::new(|| parse(include_str!("thesaurus.txt")));

#[derive(Clone, Debug, Default)]
pub struct Meaning {
    /// Alternative names in the API, as stems. The first is the likeliest.
    pub names: Vec<Vec<String>>,
    pub intent: Option<Intent>,
    /// The intent holds only where the phrase opens the query, as elsewhere it is a noun or an adjective.
    pub only_leading: bool,
    pub audience: Option<&'static str>,
    /// The phrase only has to do with the names, and is no other word for them.
    pub is_loose: bool,
}

#[derive(Debug)]
pub struct Entry {
    pub words: Vec<String>,
    pub stems: Vec<String>,
    /// Other words may stand before the last one.
    pub has_gap: bool,
    pub meaning: Meaning,
}

impl Entry {
    /// The places of the phrase's words, where it starts at `start`.
    pub fn find(&self, stems: &[String], start: usize) -> Option<Vec<usize>> {
        let fixed = self.stems.len() - usize::from(self.has_gap);
        if !stems[start..].starts_with(&self.stems[..fixed]) {
            return None;
        }
        let mut places: Vec<usize> = (start..start + fixed).collect();
        if self.has_gap {
            let mut rest = stems.iter().enumerate().skip(start + fixed).take(MAX_GAP + 1);
            places.push(rest.find(|(_, stem)| **stem == self.stems[fixed])?.0);
        }
        Some(places)
    }
}

fn parse(text: &'static str) -> Vec<Entry> {
    let lines =
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    lines
        .flat_map(|(meaning, phrases)| {
            let meaning = parse_meaning(meaning);
            phrases.split(',').map(move |phrase| Entry {
                words: words::split(phrase),
                stems: words::stems(phrase),
                has_gap: phrase.contains('…'),
                meaning: meaning.clone(),
            })
        })
        .collect()
}

fn parse_meaning(text: &'static str) -> Meaning {
    let mut parts = text.split('@').map(str::trim);
    let names = parts
        .next()
        .unwrap_or_default()
        .split('|')
        .map(words::stems)
        .filter(|name| !name.is_empty());
    let mut meaning = Meaning { names: names.collect(), ..Meaning::default() };
    for mark in parts {
        match mark {
            "list" => meaning.intent = Some(Intent::List),
            "get" => meaning.intent = Some(Intent::Get),
            "read" => meaning.intent = Some(Intent::Read),
            "create" => meaning.intent = Some(Intent::Create),
            "add" => meaning.intent = Some(Intent::Add),
            "update" => meaning.intent = Some(Intent::Update),
            "remove" => meaning.intent = Some(Intent::Remove),
            "act" => meaning.intent = Some(Intent::Act),
            "loose" => meaning.is_loose = true,
            "leading" => meaning.only_leading = true,
            audience => meaning.audience = Some(audience),
        }
    }
    meaning
}

#[cfg(test)]
mod tests {
    use super::THESAURUS;

    #[test]
    fn every_entry_has_words_and_known_marks() {
        for entry in THESAURUS.iter() {
            assert!(entry.stems.len() > usize::from(entry.has_gap), "{entry:?}");
            assert!(matches!(entry.meaning.audience, None | Some("admin" | "store")), "{entry:?}");
        }
    }
}
