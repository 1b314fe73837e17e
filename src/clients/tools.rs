//! The tools that every client has. Their inputs differ only in the names of their fields.

use std::path::{Path, PathBuf};

use super::fields::Fields;
use super::patch;
use crate::model::{Action, Call, Change, FileEdit};

/// One client's tools: what the tool of this name does with an input. `None` is a tool or an input that is not known.
pub type ToolReader = fn(&str, &mut ToolInput<'_>) -> Option<Action>;

/// The input of one tool call. Each method takes the names of the fields to read.
pub struct ToolInput<'a> {
    pub fields: Fields,
    /// Where relative paths start.
    pub cwd: &'a Path,
}

/// The call of `tool` with the input `fields`.
pub fn call(id: Option<String>, tool: Option<String>, fields: Fields, cwd: &Path, reader: ToolReader) -> Call {
    let (tool, mut input) = (tool.unwrap_or_default(), ToolInput { fields, cwd });
    let action = reader(&tool, &mut input).unwrap_or(Action::Other);
    Call { id, tool, action, other_input: input.fields.0 }
}

impl ToolInput<'_> {
    /// An absolute path.
    pub fn path(&mut self, key: &str) -> Option<PathBuf> {
        self.fields.path(key, self.cwd)
    }

    /// Runs `command`, in `dir` if that is not the agent's folder.
    pub fn shell(&mut self, dir: Option<PathBuf>, background: bool) -> Option<Action> {
        Some(Action::Shell { command: self.fields.text("command")?, dir, background })
    }

    /// Reads a file.
    pub fn read(&mut self, path: &str) -> Option<Action> {
        Some(Action::Read { path: self.path(path)? })
    }

    /// Searches for `pattern` under `paths`, by default the agent's folder.
    pub fn search(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        glob: &str,
        shows_content: bool,
    ) -> Option<Action> {
        let (pattern, glob) = (self.fields.text("pattern").unwrap_or_default(), self.fields.word(glob));
        let mut paths = paths.into_iter();
        let path = paths.next().unwrap_or_else(|| self.cwd.to_owned());
        Some(Action::Search { pattern, path, more_paths: paths.collect(), glob, shows_content })
    }

    /// Writes a whole file.
    pub fn write(&mut self, path: &str, content: &str) -> Option<Action> {
        let change = Change::Write { content: self.fields.text(content).unwrap_or_default().into() };
        Some(Action::Edit(vec![FileEdit { path: self.path(path)?, change }]))
    }

    /// Replaces text in a file. See [`replacement`] for `keys`.
    pub fn replace(&mut self, path: &str, keys: [&str; 3]) -> Option<Action> {
        Some(Action::Edit(vec![FileEdit { path: self.path(path)?, change: replacement(&mut self.fields, keys) }]))
    }

    /// Applies a patch in the `apply_patch` format.
    pub fn patch(&mut self, text: &str) -> Option<Action> {
        Some(Action::Edit(patch::edits(&self.fields.text(text)?, self.cwd)))
    }
}

/// One replacement, from the fields that hold the old text, the new text, and whether to replace every occurrence.
pub fn replacement(fields: &mut Fields, [old, new, all]: [&str; 3]) -> Change {
    let [old, new] = [old, new].map(|key| fields.text(key).unwrap_or_default());
    Change::Replace { old, new, all: fields.flag(all) }
}
