//! One `hookwright undo`: choosing what to take back, working out the state that results, and recording it.
//!
//! A snapshot says outright what is to be at each path. A turn, a session or a call is a list of changes, which are
//! taken back one by one so that other people's work stays. Either way the result is a [`Manifest`] to be restored.
//!
//! ```text
//! choose (runs, declined) -> steps -> merge (state) -> files -> manifest -> preview or restore -> record
//! ```

mod choose;
mod declined;
mod files;
mod git;
mod merge;
mod newer;
pub mod record;
mod runs;
mod saved;
mod state;
mod steps;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

pub use runs::Site;
use runs::look;
pub use saved::{SavedVersion, saved_versions};

use super::manifest::Manifest;
use super::restore::{self, Restored};
use super::summary::Summary;
use crate::journal::budget::Budget;
use crate::journal::store::LockedStore;
use crate::records::faults;

/// What the user asked for.
#[derive(Debug)]
pub struct Request {
    pub target: Target,
    /// Absolute and resolved. If there are any, nothing else is touched.
    pub paths: Vec<PathBuf>,
    /// Whether conflicts and unsure changes are taken back too, and a loss is restored again over newer work.
    pub force: bool,
}

/// What to take back. Ids may be cut short, and a run that is not named is the worktree's latest.
#[derive(Debug)]
pub enum Target {
    Latest,
    /// A snapshot or a call.
    Id(String),
    Turn {
        run: Option<String>,
    },
    Session {
        run: Option<String>,
    },
}

/// An undo that has been worked out, and has changed nothing yet.
pub struct Undo {
    pub subject: Subject,
    pub manifest: Manifest,
    pub left: Vec<Left>,
    /// What was done that no undo takes back.
    pub irreversible: Vec<String>,
    /// The worktrees that it concerns.
    roots: BTreeSet<PathBuf>,
    entries: Vec<record::Entry>,
}

/// What an undo takes back.
pub enum Subject {
    Snapshot(Summary),
    Rewind(Rewind),
}

/// Some of a run's calls.
#[derive(Debug, Serialize)]
pub struct Rewind {
    pub run: String,
    #[serde(flatten)]
    pub span: Span,
    /// When the first of them began, as `YYYY-MM-DDTHH:MM:SSZ`.
    pub time: String,
    /// The turn's prompt, the session's first prompt, or the call's command.
    pub title: String,
}

#[derive(Debug, Serialize)]
#[serde(tag = "scope", rename_all = "kebab-case")]
pub enum Span {
    Session,
    /// Counted from 1.
    Turn {
        turn: usize,
    },
    Call {
        call: String,
    },
}

/// A change that is shown and left alone.
#[derive(Debug, Serialize)]
pub struct Left {
    pub name: String,
    pub reason: Reason,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// Someone else has changed the same thing since.
    Conflict,
    /// It may not be the run's doing.
    Unsure,
    NoCopy,
}

impl Reason {
    /// The word for it in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Conflict => "conflict",
            Self::Unsure => "unsure",
            Self::NoCopy => "no copy",
        }
    }
}

impl Undo {
    /// Merged files are put in `store`, so it must stay locked until they are restored.
    pub fn prepare(site: &Site<'_>, store: &mut LockedStore<'_>, request: &Request) -> Result<Self> {
        faults::noted("undo", super::clear_remains(site.store));
        // Changes that no hook has seen yet get their authors first. A full disk must not stand in the way of an undo.
        let catch_up = |root: &Path| faults::noted("journal", look(site, root, false));
        let here = site.project.as_ref().map(|project| project.root.as_path());
        here.and_then(catch_up);
        let budget = Budget::ample();
        let undo = choose::undo(site, store, &budget, request)?;
        let others = undo.roots.iter().filter(|root| Some(root.as_path()) != here);
        let has_news = others.filter(|root| catch_up(root) == Some(true)).count() > 0;
        if has_news { choose::undo(site, store, &budget, request) } else { Ok(undo) }
    }

    pub fn carry_out(&self, site: &Site<'_>) -> Result<Restored> {
        let mut restored = restore::restore(site.store, &self.manifest)?;
        // What has come back is the user's, even if it was an agent that ran this command.
        for root in self.roots.iter().filter(|_| restored.backup.is_some()) {
            faults::noted("journal", look(site, root, true));
        }
        let recorded = record::write(site, self, &restored);
        restored.failures.extend(recorded.err().map(|error| error.context("cannot record this undo")));
        Ok(restored)
    }
}

/// Whether `path` is among `paths` or inside one of them. An empty list selects everything.
fn selects(paths: &[PathBuf], path: &Path) -> bool {
    paths.is_empty() || paths.iter().any(|chosen| path.starts_with(chosen))
}
