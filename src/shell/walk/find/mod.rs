//! `find`: which files it would print, delete or run a command on.
//!
//! A test that needs more than a name and a type is taken to go either way. Where the search
//! cannot be finished, one partly unknown path stands for the files that were not seen.

mod expression;
pub(super) mod fd;

use std::collections::VecDeque;
use std::path::PathBuf;

use super::Walker;
use super::budget::WORD;
use super::children::Child;
use super::files::Place;
use super::pattern::Pattern;
use super::wrappers::each::{abridged, replaced};
use crate::programs::word::UNKNOWN;
use crate::programs::{Word, is_in};
use crate::shell::paths::child;
use crate::shell::{FileKind, Invocation};
use expression::{Action, Candidate, Search};

/// How many names one search may look at.
const MAX_ENTRIES: usize = 6000;
/// How many names it counts as to open a folder, and to ask for a size.
const FOLDER_COST: usize = 10;
const SIZE_COST: usize = 4;
/// How many each name counts as in a search of the system, where judging more of them seldom changes the verdict.
const SYSTEM_COST: usize = 4;
/// How many names, and how many roots, are reported for a search that finds nothing.
const MAX_UNMATCHED: usize = 8;

/// Whether this is a `find` that prints names beside whatever it runs.
pub(super) fn also_prints(call: &Invocation) -> bool {
    call.name() == "find" && has_any(call, "-print -print0 -printf -ls")
}

fn has_any(call: &Invocation, words: &str) -> bool {
    call.args().iter().any(|arg| is_in(arg.as_str(), words))
}

impl Walker<'_> {
    pub(super) fn find_output(&mut self, call: &Invocation) -> Option<Word> {
        let search = Search::parse(call.args(), &self.budget);
        let mut text = String::new();
        for (action, paths) in search.actions.iter().zip(self.search(&search, call)) {
            if let Action::Print(end) = action {
                for path in paths {
                    text.push_str(&path.text);
                    text.push((*end)?);
                }
            }
        }
        Some(text.into())
    }

    pub(super) fn find_children(&mut self, call: &Invocation) -> Vec<Child> {
        if !has_any(call, "-delete -exec -execdir -ok -okdir") {
            return Vec::new();
        }
        let search = Search::parse(call.args(), &self.budget);
        let mut children = Vec::new();
        for (index, mut paths) in self.search(&search, call).into_iter().enumerate() {
            if paths.is_empty() {
                paths = self.unmatched(&search, index, call);
            }
            match &search.actions[index] {
                _ if paths.is_empty() => {}
                Action::Print(_) => {}
                Action::Delete => {
                    paths.retain(|path| path != ".");
                    let words = [&["rm", "-d", "--"].map(Word::from)[..], &paths].concat();
                    children.extend((!paths.is_empty()).then(|| Child::words(&words)));
                }
                Action::Run { words, batched } => {
                    if *batched {
                        children.push(Child::words(&[&words[..words.len() - 1], &paths].concat()));
                    } else {
                        let commands =
                            abridged(paths).into_iter().map(|path| replaced(words, "{}", &path, &self.budget));
                        children.extend(commands.map(|words| Child::words(&words)));
                    }
                }
            }
        }
        children
    }

    /// The names that `action` waits for, as globs that match nothing. As with any such glob, the
    /// files may be there by the time the command runs.
    fn unmatched(&mut self, search: &Search, action: usize, call: &Invocation) -> Vec<Word> {
        let reached = search.visit(&Candidate { path: "", kind: None, size: None }).actions;
        let names = reached.into_iter().filter_map(|(index, name)| name.filter(|_| index == action));
        let mut globs = Vec::new();
        for name in names.take(MAX_UNMATCHED) {
            let pattern = Pattern::from_text(&name, &self.budget);
            for root in search.roots.iter().take(MAX_UNMATCHED) {
                let entries = Place::of(call).locate(root).and_then(|dir| self.entries(&dir));
                if entries.is_some_and(|entries| !entries.iter().any(|(entry, _)| pattern.matches(entry))) {
                    let text = child(root.as_str(), &name);
                    globs.push(Word { pattern: (!pattern.is_literal()).then(|| text.clone()), ..root.with_text(text) });
                }
            }
        }
        globs
    }

    /// For each of the search's actions, the paths that may reach it.
    fn search(&mut self, search: &Search, call: &Invocation) -> Vec<Vec<Word>> {
        let mut found = vec![Vec::new(); search.actions.len()];
        let mut entries_left = MAX_ENTRIES;
        for root in &search.roots {
            let start = Place::of(call).locate(root).and_then(|path| Some((self.kind(&path)?, path)));
            let complete = start.is_some_and(|(kind, path)| {
                self.search_from((root.text.clone(), path, kind, 0), search, call, &mut entries_left, &mut found)
            });
            if !complete && self.budget.spend(WORD * call.words.len()) {
                for (action, name) in search.visit(&Candidate { path: "", kind: None, size: None }).actions {
                    found[action].push(unseen(root, name.as_deref(), search.max_depth));
                }
            }
        }
        found
    }

    /// Searches breadth first, so that what is left unseen is deep. Returns whether it saw it all.
    fn search_from(
        &mut self,
        root: (String, PathBuf, FileKind, usize),
        search: &Search,
        call: &Invocation,
        entries_left: &mut usize,
        found: &mut [Vec<Word>],
    ) -> bool {
        let tests_size = has_any(call, "-empty -size");
        let weight = if self.host.is_system(&root.1) { SYSTEM_COST } else { 1 };
        let (cost, mut complete) = (weight * if tests_size { SIZE_COST } else { 1 }, true);
        let mut pending = VecDeque::from([root]);
        while let Some((name, path, kind, depth)) =
            pending.pop_front().filter(|_| self.budget.spend(8 * call.words.len()))
        {
            let mut entries =
                (tests_size && kind == FileKind::Dir && *entries_left > 0).then(|| self.entries(&path)).flatten();
            let size = match kind {
                FileKind::File if tests_size => self.host.size(&path),
                _ => entries.as_ref().map(|entries| entries.len() as u64),
            };
            let mut pruned = false;
            if depth >= search.min_depth {
                let visit = search.visit(&Candidate { path: &name, kind: Some(kind), size });
                visit.actions.iter().for_each(|&(action, _)| found[action].push(name.as_str().into()));
                pruned = visit.pruned;
            }
            if kind != FileKind::Dir || pruned || depth >= search.max_depth {
                continue;
            }
            if *entries_left == 0 {
                complete = false;
                continue;
            }
            let entries = entries.take().or_else(|| self.entries(&path)).unwrap_or_default();
            let affordable = *entries_left / cost;
            complete &= entries.len() <= affordable;
            *entries_left = entries_left.saturating_sub(cost * entries.len() + FOLDER_COST);
            let inside = entries.into_iter().take(affordable);
            pending.extend(inside.map(|(entry, kind)| (child(&name, &entry), path.join(&entry), kind, depth + 1)));
        }
        complete
    }
}

/// A path that stands for any file under `root` whose name matches `pattern`.
fn unseen(root: &Word, pattern: Option<&str>, max_depth: usize) -> Word {
    if max_depth == 0 {
        return root.clone();
    }
    let name = match pattern.filter(|pattern| !pattern.contains(['[', '\\'])) {
        Some(pattern) if max_depth == 1 || pattern.starts_with('*') => {
            pattern.replace(['*', '?'], &UNKNOWN.to_string())
        }
        Some(pattern) => format!("{UNKNOWN}/{}", pattern.replace(['*', '?'], &UNKNOWN.to_string())),
        None => UNKNOWN.to_string(),
    };
    root.with_text(child(root.as_str(), &name))
}
