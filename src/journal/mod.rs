//! The journal: save first, then see what changed.
//!
//! Before a call that may write, all that git could not restore is put in the [store]. After it, whatever has changed
//! is written to the run's [log] as that call's. What changes between calls is the person's. The [tree] holds the last
//! known state of each path, so that a [look] reads only the files whose stamps differ.
//!
//! ```text
//! calls, turns -> look: survey (scan, coverage) -> authors -> update (saver, repo) -> log and tree
//! ```
//!
//! Nothing is written in the repository. What cannot be saved is recorded as a [`Gap`], and the user is told.

mod authors;
pub mod budget;
mod calls;
mod coverage;
pub mod diff;
mod entry;
mod fingerprint;
pub mod git;
pub mod history;
mod ledger_v1;
pub mod log;
mod look;
mod mentions;
pub mod net;
mod notices;
mod own;
mod present;
mod repo;
pub mod results;
pub mod rewinds;
mod saver;
mod scan;
pub mod store;
mod survey;
mod timeline;
pub mod tree;
mod turns;
mod update;
pub mod versions;
mod work;
mod worktree;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

pub use authors::CallId;
pub use calls::{ONE_WALK_UP_TO, after_call, as_call, before_call};
pub use coverage::Coverage;
pub use entry::{Claim, Content, Entry, Exemption, Gap, RunKey};
pub use fingerprint::{COVERAGE_REPORTS, Fingerprint};
pub use look::{Depth, Request};
pub use notices::{WALKED_ONCE_A_TURN, describe_gaps, describe_passed_over, holds_all_in};
pub use own::OwnWork;
pub use present::{generation, is_still_at, walked_since};
pub use timeline::Timeline;
pub use turns::between_calls;
pub use work::{Changed, TextChange, Work};
pub use worktree::{Journal, Place, last_seen, packed_history, tree_in, uncovered};

use crate::check::Context;
use crate::workspace::Workspace;
use crate::{secrets, text};

/// The trace's name for the journal.
pub const CHECK: &str = "journal";

/// How long one look may hold up the agent. What it has not saved by then is a gap, and the next look goes on.
const TIME_LIMIT: Duration = Duration::from_secs(8);

/// How much of a prompt, a message or a command a log keeps.
const EXCERPT_LINES: usize = 5;
const EXCERPT_BYTES: usize = 500;

/// What the journal saw of one event.
#[derive(Debug, Default)]
pub struct Seen {
    /// The call that has just ended.
    pub call: Option<CallId>,
    /// The snapshot that was made before it, of the losses that the guard foresaw.
    pub foreseen: Option<String>,
    /// What it changed, or may have.
    pub changes: Vec<log::Changes>,
    /// What the run's other calls changed, and no look had found yet.
    pub others: Vec<log::Changes>,
    /// How many bytes were put in the store.
    pub added: u64,
    /// For the user: what is not covered.
    pub notices: Vec<String>,
}

impl Seen {
    pub fn all_changes(&self) -> impl Iterator<Item = &log::Changes> {
        self.others.iter().chain(&self.changes)
    }

    /// This, with what an `earlier` look saw.
    fn after(mut self, earlier: Self) -> Self {
        self.notices.extend(earlier.notices);
        self.others.extend(earlier.others);
        self.added += earlier.added;
        self
    }
}

/// Opens the journal of the worktree at `root`, has `work` use it, and stores the result.
fn with_journal(
    cx: &Context<'_>,
    root: &Path,
    seen: &mut Seen,
    work: impl FnOnce(&mut Journal<'_>) -> Result<()>,
) -> Result<()> {
    let other = (root != cx.workspace.root).then(|| Workspace::discover(root, None, cx.dirs));
    let (store, workspace) = (store::Store::new(cx.dirs), other.as_ref().unwrap_or(cx.workspace));
    let place = Place { store: &store, dirs: cx.dirs, workspace, settings: cx.settings };
    let mut journal = Journal::open(place, TIME_LIMIT.min(cx.time_left()))?;
    let gaps_before = journal.tree.summary.totals.gaps;
    ledger_v1::import(cx, &mut journal)?;
    work(&mut journal)?;
    let (this_call, calls) = (seen.call.map(|call| call.to_string()), &mut journal.tree.summary.calls);
    for (run, changes) in journal.batch.changes_by_run().filter(|(_, it)| Some(&it.call) != this_call.as_ref()) {
        if let Some(call) = calls.awaited(&changes.call) {
            call.has_untold_loss |= changes.files.iter().any(log::FileChange::may_be_loss);
        } else if run == cx.run_id {
            let unsure = changes.unsure || calls.is_unconfirmed(&changes.call);
            seen.others.push(log::Changes { unsure, ..changes.clone() });
        }
    }
    seen.added += journal.store.added();
    seen.notices.extend(notices::news(cx, workspace, &journal.tree, gaps_before)?);
    journal.close()
}

/// The first lines of `text`, redacted.
pub fn excerpt(text: &str) -> String {
    // A secret that lies across the cut is only recognised whole.
    let redacted = secrets::redact(text::head(text.trim(), 16 * EXCERPT_BYTES));
    let lines: Vec<&str> = redacted.lines().take(EXCERPT_LINES).collect();
    text::clip(&lines.join("\n"), EXCERPT_BYTES).into_owned()
}
