//! Which lines of a file the agent has written, and so which findings are its own.

use std::ops::RangeInclusive;
use std::path::Path;

use similar::DiffTag;

use crate::diagnose::Problem;
use crate::gates::observed::mentions;
use crate::journal::{TextChange, diff};
use crate::model::{Change, FileEdit};
use crate::text;

/// What the agent has done to one file.
#[derive(Default)]
pub struct Written {
    /// Its lines in the file as it is now.
    lines: Vec<RangeInclusive<u32>>,
    /// The text that it took out, and the text that it put in.
    removed: String,
    added: String,
}

impl Written {
    /// By the `edits` of a file tool to the file at `path`.
    pub fn by_edits<'a>(path: &Path, edits: impl Iterator<Item = &'a FileEdit>) -> Self {
        Self { lines: changed_lines(path, edits), ..Self::default() }
    }

    /// By the journal's account of the file at `path`. Someone else may have written in it too.
    pub fn by_journal(path: &Path, change: &TextChange) -> Self {
        let now = text::read_file(path).ok().flatten().unwrap_or_default();
        let (old, (removed, added)) = (change.old.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"), change.lines());
        let now = now.replace("\r\n", "\n");
        let own: std::collections::HashSet<&str> = added.iter().map(|line| line.trim()).collect();
        let (compared, lines) = (diff::compare(&old, &now), diff::lines(&now));
        let changed = compared.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
        let changed = changed.filter(|op| lines[op.new_range()].iter().any(|line| own.contains(line.trim())));
        let lines = changed.map(|op| op.new_range().start as u32 + 1..=op.new_range().end as u32).collect();
        Self { lines, removed: removed.concat(), added: added.concat() }
    }

    pub fn has_line_of(&self, problem: &Problem) -> bool {
        self.lines.iter().any(|lines| lines.contains(&problem.location.line))
    }

    /// Whether a finding is about a name that the agent took out, as one about an import that is now unused is.
    pub fn removed_subject_of(&self, problem: &Problem) -> bool {
        let mut quoted = problem.message.split(['`', '\'', '"', '‘', '’']).skip(1).step_by(2);
        let name = quoted.next().and_then(|name| name.rsplit(['.', ':', '/']).next());
        name.is_some_and(|name| mentions(&self.removed, name) && !mentions(&self.added, name))
    }
}

/// The lines of the file at `path` that `edits` wrote. Text that occurs several times counts in each place.
fn changed_lines<'a>(path: &Path, edits: impl Iterator<Item = &'a FileEdit>) -> Vec<RangeInclusive<u32>> {
    let content = text::read_file(path).ok().flatten().unwrap_or_default().replace("\r\n", "\n");
    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', content.as_bytes()).collect();
    let line_at = |offset: usize| newlines.partition_point(|&newline| newline < offset) as u32 + 1;
    let mut changed = Vec::new();
    for edit in edits {
        match &edit.change {
            Change::Replace { new, .. } if !new.trim().is_empty() => {
                let new = new.replace("\r\n", "\n");
                let found = content.match_indices(new.trim_matches('\n'));
                changed.extend(found.map(|(start, text)| line_at(start)..=line_at(start + text.len())));
            }
            Change::Write { .. } => changed.push(0..=u32::MAX),
            _ => {}
        }
    }
    changed
}
