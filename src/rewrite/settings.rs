//! The `[rewrite]` section of the settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rule::{Rule, Scope, Source};

/// Words to replace in commands and commit messages.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RewriteSettings {
    /// Words at the start of a command, and what to run instead: `"npm install" = "bun add"`.
    pub commands: BTreeMap<String, String>,
    /// Words in a commit message, and what to write instead.
    pub messages: BTreeMap<String, String>,
    /// Knowledge graphs to apply: folders of Markdown concepts, or thesaurus JSON files. A relative path starts at
    /// the project's root.
    pub graphs: Vec<PathBuf>,
    /// The terraphim role whose knowledge graph to apply.
    pub role: Option<String>,
    /// A terraphim configuration file to read roles from, in place of the one that terraphim's settings name.
    pub roles_file: Option<PathBuf>,
}

impl RewriteSettings {
    pub(super) fn rules(&self) -> impl Iterator<Item = Rule> {
        let tables = [(&self.commands, Scope::Commands), (&self.messages, Scope::Messages)].into_iter();
        tables.flat_map(|(table, scope)| {
            table.iter().filter_map(move |(from, to)| Rule::new(from, to, scope, Source::Settings))
        })
    }

    pub(super) fn names_a_graph(&self) -> bool {
        self.role.is_some() || !self.graphs.is_empty()
    }
}
