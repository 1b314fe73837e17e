//! The net effect of a run's changes on each file, with what anyone else did to it in between taken out.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use similar::{DiffOp, DiffTag};

use crate::journal::Content;
use crate::journal::budget::Budget;
use crate::journal::diff;
use crate::journal::history::Call;
use crate::journal::log::{FileChange, Version};
use crate::journal::rewinds::{Fate, Part};
use crate::journal::store::{LockedStore, Store};
use crate::journal::versions::Versions;
use crate::sys::FileKind;

/// What some calls did to one file or link, all told.
pub struct NetChange<'h> {
    pub path: &'h Path,
    pub standing: Standing,
    /// Its mode before and after, if it was there.
    pub modes: [Option<u32>; 2],
    /// Whether it has gone to another path.
    pub is_moved: bool,
    pub texts: Result<Texts, NoText>,
}

/// How far some changes count as the run's work. A file has a net change for each standing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    /// Someone else may have made them.
    pub is_unsure: bool,
    /// `hookwright undo` has taken them back.
    pub is_reverted: bool,
}

/// A file's text before the first change, and what the run's changes alone make of that.
#[derive(Default)]
pub struct Texts {
    pub old: String,
    pub new: String,
    /// Whether the run changed lines that someone else had written meanwhile, so that `new` never existed as it is.
    pub is_entangled: bool,
}

/// Why a file cannot be compared line by line.
#[derive(Debug, Clone)]
pub enum NoText {
    Binary,
    TooLarge,
    /// With the reason.
    Unavailable(String),
}

impl fmt::Display for NoText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary => formatter.write_str("it is not text"),
            Self::TooLarge => write!(formatter, "it is over {} MB", diff::MAX_BYTES >> 20),
            Self::Unavailable(reason) => formatter.write_str(reason),
        }
    }
}

/// Visits the net change that `calls` made to each file, in order of path. `root` is a worktree of their project.
pub fn each<'h>(
    store: &Store,
    root: &Path,
    calls: impl Iterator<Item = &'h Call>,
    visit: impl FnMut(NetChange<'h>),
) -> Result<()> {
    each_among(store, root, calls, |_| true, visit)
}

/// The same, for only the files that are `wanted`. No other is read.
pub fn each_among<'h>(
    store: &Store,
    root: &Path,
    calls: impl Iterator<Item = &'h Call>,
    wanted: impl Fn(&Path) -> bool,
    mut visit: impl FnMut(NetChange<'h>),
) -> Result<()> {
    let mut in_order: Vec<_> = calls.flat_map(|call| call.changes.iter().map(move |it| (call, it))).collect();
    in_order.sort_by_key(|(_, (position, _))| *position);
    let mut by_file = BTreeMap::<(&Path, Standing), Vec<&FileChange>>::new();
    for (call, (position, changes)) in in_order {
        for change in changes.files.iter().filter(|change| wanted(&change.path)) {
            let fate = call.fate(*position, &Part { path: Some(change.path.clone()), unsure: changes.unsure });
            let standing = Standing { is_unsure: !call.is_sure_of(changes), is_reverted: fate == Fate::TakenBack };
            by_file.entry((&change.path, standing)).or_default().push(change);
        }
    }
    if by_file.is_empty() {
        return Ok(());
    }
    let budget = Budget::ample();
    let mut reader = Reader { store: store.lock(&budget)?, versions: Versions::new(root, &budget) };
    let is_small =
        |change: &&FileChange| change.before.iter().chain(&change.after).all(|it| it.size <= diff::MAX_BYTES);
    reader.versions.read_ahead(by_file.values().flatten().copied().filter(is_small));
    by_file.into_iter().filter_map(|((_, standing), changes)| reader.net(&changes, standing)).for_each(&mut visit);
    Ok(())
}

impl Texts {
    /// How many lines were added, and how many removed.
    pub fn counts(&self) -> (usize, usize) {
        let compared = diff::compare(&self.old, &self.new);
        let changed = compared.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
        changed.fold((0, 0), |(added, removed), op| (added + op.new_range().len(), removed + op.old_range().len()))
    }

    /// Makes in `new` the change that turned `before` into `after`. `before` is `new` with someone else's edits.
    ///
    /// A three-way merge would call it a conflict when both add to the end of a file. Here each line is followed by
    /// itself, so there is always an answer.
    fn replay(&mut self, before: &str, after: String) {
        if self.new == before {
            self.new = after;
            return;
        }
        let (ours, added) = (diff::lines(&self.new), diff::lines(&after));
        // For each line of `before`: the line of ours that it is, or else the one that it comes in front of.
        let mut places: Vec<Result<usize, usize>> = Vec::new();
        for op in diff::compare(&self.new, before).ops() {
            match op.tag() {
                DiffTag::Equal => places.extend(op.old_range().map(Ok)),
                _ => places.extend(op.new_range().map(|_| Err(op.old_range().start))),
            }
        }
        let (mut result, mut next) = (Vec::new(), 0);
        let edits: Vec<DiffOp> = diff::compare(before, &after).ops().to_vec();
        for op in edits.iter().filter(|op| op.tag() != DiffTag::Equal) {
            let removed = &places[op.old_range()];
            self.is_entangled |= removed.iter().any(Result::is_err);
            let (Ok(start) | Err(start)) = places.get(op.old_range().start).copied().unwrap_or(Err(ours.len()));
            result.extend(&ours[next..start.max(next)]);
            result.extend(&added[op.new_range()]);
            next = next.max(start);
            for &line in removed.iter().flatten() {
                result.extend(&ours[next..line]);
                next = line + 1;
            }
        }
        result.extend(&ours[next..]);
        self.new = result.into_iter().fold(String::new(), |text, line: &str| {
            let lacks_end = !text.is_empty() && !text.ends_with('\n');
            text + if lacks_end { "\n" } else { "" } + line
        });
    }
}

struct Reader<'a> {
    store: LockedStore<'a>,
    versions: Versions<'a>,
}

impl Reader<'_> {
    /// `None` if the changes, which are to one path, cancel out.
    fn net<'h>(&self, changes: &[&'h FileChange], standing: Standing) -> Option<NetChange<'h>> {
        let (first, last) = (*changes.first()?, *changes.last()?);
        let (before, after) = (file(first.before.as_ref()), file(last.after.as_ref()));
        let mode = |version: &Option<Version>| file(version.as_ref()).map(|it| it.mode);
        let last_set = changes.iter().rfind(|change| mode(&change.before) != mode(&change.after));
        let new_mode = last_set.and_then(|change| mode(&change.after)).or(mode(&first.before));
        let modes = [mode(&first.before), after.map(|after| new_mode.unwrap_or(after.mode))];
        if modes == [None, None] {
            return None;
        }
        let texts = self.texts(changes);
        let is_same = match &texts {
            Ok(texts) => texts.old == texts.new,
            Err(_) => before.zip(after).is_some_and(|(before, after)| has_same_content(before, after)),
        };
        let change = NetChange { path: &first.path, standing, modes, is_moved: last.is_moved, texts };
        (!is_same || modes[0] != modes[1]).then_some(change)
    }

    fn texts(&self, changes: &[&FileChange]) -> Result<Texts, NoText> {
        let mut texts: Option<Texts> = None;
        // Where each change begins with what the last one left, the versions in between need not be read.
        for stretch in changes.chunk_by(|one, next| one.after == next.before) {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            let (old, new) = (self.text(first, first.before.as_ref())?, self.text(last, last.after.as_ref())?);
            match &mut texts {
                None => texts = Some(Texts { old, new, is_entangled: false }),
                Some(texts) if file(last.after.as_ref()).is_none() => (texts.new, texts.is_entangled) = (new, false),
                Some(texts) => texts.replay(&old, new),
            }
        }
        Ok(texts.unwrap_or_default())
    }

    fn text(&self, change: &FileChange, version: Option<&Version>) -> Result<String, NoText> {
        let Some(version) = file(version) else { return Ok(String::new()) };
        if version.size > diff::MAX_BYTES {
            return Err(NoText::TooLarge);
        }
        let bytes = self.versions.bytes(&self.store, change, version);
        diff::text(bytes.map_err(|error| NoText::Unavailable(error.to_string()))?).ok_or(NoText::Binary)
    }
}

/// As in git, a folder counts only through what is in it.
pub(super) fn file(version: Option<&Version>) -> Option<&Version> {
    version.filter(|version| matches!(FileKind::of(version.mode), FileKind::File | FileKind::Link))
}

pub(super) fn has_same_content(one: &Version, other: &Version) -> bool {
    matches!(one.content, Content::Committed(_) | Content::Saved(_)) && one.content == other.content
}

#[cfg(test)]
mod tests {
    use super::Texts;

    #[test]
    fn a_change_is_replayed_without_the_lines_of_others() {
        // Each letter is a line: the run's so far, with the person's edits, with the run's next change, and the result.
        let cases = [
            ("ab", "abP", "abPc", "abc", false),
            ("ab", "Pab", "PaB", "aB", false),
            ("abc", "aPc", "aPC", "abC", false),
            ("abc", "ac", "", "b", false),
            ("abc", "aPbc", "XaPc", "Xac", false),
            ("ab", "aPb", "aQb", "aQb", true),
        ];
        let text = |letters: &str| letters.chars().flat_map(|letter| [letter, '\n']).collect::<String>();
        for (ours, before, after, expected, is_entangled) in cases {
            let mut texts = Texts { new: text(ours), ..Texts::default() };
            texts.replay(&text(before), text(after));
            assert_eq!((texts.new, texts.is_entangled), (text(expected), is_entangled), "{ours} {before} {after}");
        }
    }
}
