//! The two formats that a graph is kept in: a Markdown file for each concept, and thesaurus JSON.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::rewrite::position;
use crate::rewrite::rule::{Rule, Scope, Source};

/// The rules of one concept file. Its name is the first heading, else the file's stem; the stem is a term too.
pub fn from_markdown(path: &Path, text: &str) -> Vec<Rule> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut in_fence = false;
    let mut heading = None;
    let mut terms = Vec::new();
    for line in text.split(['\n', '\r']).map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            in_fence = !in_fence;
        } else if in_fence {
            continue;
        } else if let Some(list) = synonyms(line) {
            terms.extend(list.split(','));
        } else if line.starts_with('#') {
            heading = heading.or(line.trim_start_matches('#').strip_prefix([' ', '\t']).map(str::trim));
        }
    }
    if terms.is_empty() {
        return Vec::new();
    }
    let name = heading.filter(|heading| !heading.is_empty()).unwrap_or(&stem);
    terms.into_iter().chain([stem.as_ref()]).filter_map(|term| rule(term, name, None)).collect()
}

/// The rules of a thesaurus.
pub fn from_thesaurus(text: &str) -> serde_json::Result<Vec<Rule>> {
    #[derive(Deserialize)]
    struct Thesaurus {
        data: BTreeMap<String, Term>,
    }
    #[derive(Deserialize)]
    struct Term {
        nterm: String,
        display_value: Option<String>,
        url: Option<String>,
    }
    let terms = serde_json::from_str::<Thesaurus>(text)?.data.into_iter();
    Ok(terms.filter_map(|(from, to)| rule(&from, &to.display_value.unwrap_or(to.nterm), to.url)).collect())
}

/// The list in a `synonyms::` line, which outliners such as Logseq write as a bullet.
fn synonyms(line: &str) -> Option<&str> {
    let (key, list) = line.trim_start_matches(['-', '*', ' ']).split_once("::")?;
    key.trim_end().eq_ignore_ascii_case("synonyms").then_some(list)
}

/// Graphs are also search vocabularies, so a concept replaces a program only if it is named like one: `bun add` is,
/// and `Terraphim AI` is not.
fn rule(term: &str, name: &str, url: Option<String>) -> Option<Rule> {
    let is_command = position::is_plain(name) && !name.starts_with(|c: char| c.is_uppercase() || c == '-');
    Rule::new(term, name, if is_command { Scope::Both } else { Scope::Messages }, Source::Graph { url })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(rules: &[Rule]) -> Vec<(&str, &str, Scope)> {
        rules.iter().map(|rule| (rule.from.as_str(), rule.to.as_str(), rule.scope)).collect()
    }

    #[test]
    fn synonym_lines_add_up_wherever_they_are() {
        let text =
            "---\r\nsynonyms:: make  check,\r\n---\r\n```\r\n# not it\r\n```\r\n# just verify\r- Synonyms:: ci\r\n";
        let rules = from_markdown(Path::new("kg/just-verify.md"), text);
        let expected = ["make check", "ci", "just-verify"].map(|term| (term, "just verify", Scope::Both));
        assert_eq!(pairs(&rules), expected);
    }

    #[test]
    fn a_file_without_synonyms_adds_nothing() {
        assert_eq!(from_markdown(Path::new("notes.md"), "# Notes\ntrigger:: x\n"), []);
    }

    #[test]
    fn only_a_name_like_a_command_replaces_one() {
        for (name, scope) in [("bun add", Scope::Both), ("Terraphim AI", Scope::Messages), ("a; b", Scope::Messages)] {
            assert_eq!(from_markdown(Path::new("x.md"), &format!("# {name}\nsynonyms:: yy"))[0].scope, scope);
        }
    }

    #[test]
    fn a_thesaurus_prefers_the_display_value() {
        let text = r#"{"name":"t","data":{"gh":{"id":1,"nterm":"github","display_value":"GitHub","url":null},
            "npm":{"id":2,"nterm":"bun"}}}"#;
        let rules = from_thesaurus(text).unwrap();
        assert_eq!(pairs(&rules), [("gh", "GitHub", Scope::Messages), ("npm", "bun", Scope::Both)]);
    }
}
