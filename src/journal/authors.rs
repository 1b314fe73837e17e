//! Who made a change: one call, the person, or one of several calls that overlapped.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::entry::{Claim, RunKey};
use crate::paths;
use crate::sys::{Nanos, clock};

/// A call that has not ended after this long was declined or killed, unless it runs in the background.
const FOREGROUND_LIMIT: Duration = Duration::from_secs(60 * 60);
const BACKGROUND_LIMIT: Duration = clock::DAY;

/// Every look reads and writes these lists, so they are kept short. A call that is dropped claims nothing more.
const MAX_CALLS: usize = 64;
const MAX_UNCONFIRMED: usize = 256;

/// Names one call in the journal. People type it as ten hex digits, like a snapshot's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallId(u64);

/// The calls that may have made changes which have not been seen yet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    /// Oldest first.
    open: Vec<OpenCall>,
    /// Calls that have been given changes without having reported their end. The user may have declined them.
    unconfirmed: Vec<CallId>,
}

/// A call that is running, or that has ended since every file was last looked at.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub id: CallId,
    pub run: String,
    /// Stands for the session and subagent that made the call.
    pub agent: u64,
    pub started: Nanos,
    pub ended: Option<Nanos>,
    /// The paths that it is known to change.
    pub named: Vec<OsString>,
    /// Whether it can change nothing but those, as a file tool.
    pub changes_only_named: bool,
    /// Paths to which it brings the user's work from elsewhere, by a move or out of a stash.
    pub brings_in: Vec<OsString>,
    /// Paths that it moves elsewhere, so that their going is no loss.
    pub moves_away: Vec<OsString>,
    /// Every file was looked at as it began, so any change that is seen while it runs was made since.
    pub follows_a_walk: bool,
    pub is_background: bool,
    /// A look for another call has logged what may be a loss of this one's, which is to be told when it ends.
    pub has_untold_loss: bool,
}

/// Who made a change.
#[derive(Debug, Clone, PartialEq)]
pub enum Author<'c> {
    Person,
    Call(&'c OpenCall),
    /// It may have been any of these calls, or the person.
    Unsure(Vec<&'c OpenCall>),
}

impl CallId {
    pub fn from_hash(hash: u64) -> Self {
        Self(hash >> 24)
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:010x}", self.0)
    }
}

impl OpenCall {
    pub fn claim(&self) -> Claim {
        Claim { run: RunKey::of(&self.run), call: self.id }
    }

    /// Whether it is running, and is known to change `path` or a folder above it.
    pub fn names(&self, path: &Path) -> bool {
        let path = paths::tidy(path);
        self.ended.is_none() && self.named.iter().any(|named| paths::is_within(&path, named.as_ref()))
    }

    pub fn brings_in(&self, path: &Path) -> bool {
        self.brings_in.iter().any(|place| path.starts_with(place))
    }

    pub fn moves_away(&self, path: &Path) -> bool {
        self.moves_away.iter().any(|place| path.starts_with(place))
    }

    /// The order of events is trusted before a file's times, which may be coarse or come from another machine's clock.
    fn may_have_changed_at(&self, time: Nanos) -> bool {
        !self.changes_only_named
            && match self.ended {
                None => self.follows_a_walk || time >= self.started,
                Some(ended) => (self.started..=ended).contains(&time),
            }
    }
}

impl<'c> Author<'c> {
    /// The calls that made the change, or may have.
    pub fn calls(&self) -> &[&'c OpenCall] {
        match self {
            Self::Person => &[],
            Self::Call(call) => std::slice::from_ref(call),
            Self::Unsure(calls) => calls,
        }
    }

    /// The call that made the change, if that is certain.
    pub fn call(&self) -> Option<&'c OpenCall> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }
}

impl Calls {
    /// The author of a change to `path` that was made at about `time`.
    pub fn author(&self, path: &Path, time: Nanos) -> Author<'_> {
        let naming: Vec<_> = self.open.iter().filter(|call| call.names(path)).collect();
        let is_named = !naming.is_empty();
        let calls =
            if is_named { naming } else { self.open.iter().filter(|it| it.may_have_changed_at(time)).collect() };
        // Calls of one run are taken back together, so it matters little which of them gets the change. A command in
        // the background may go on for hours, though, and the person works meanwhile.
        match calls.iter().rfind(|call| !call.is_background) {
            Some(latest) if calls.iter().all(|call| call.run == latest.run) => Author::Call(latest),
            _ if calls.is_empty() => Author::Person,
            _ => Author::Unsure(calls),
        }
    }

    /// The call that has ended and was running at `time`, unless another run's may have been too.
    pub fn ended_author(&self, time: Nanos) -> Option<&OpenCall> {
        let running = || self.open.iter().filter(|call| call.may_have_changed_at(time) && call.started <= time);
        running().rfind(|call| call.ended.is_some()).filter(|ended| running().all(|call| call.run == ended.run))
    }

    /// Whether `claim` is `run`'s, by a call that is known to have run.
    pub fn holds(&self, claim: Option<Claim>, run: RunKey) -> bool {
        claim.is_some_and(|claim| claim.run == run && !self.unconfirmed.contains(&claim.call))
    }

    /// The call with this id in a log, if it is running and the client is still to report its end.
    pub fn awaited(&mut self, call: &str) -> Option<&mut OpenCall> {
        self.open.iter_mut().find(|open| open.ended.is_none() && !open.is_background && open.id.to_string() == call)
    }

    /// Whether the call with this id in a log has been given changes without having reported its end.
    pub fn is_unconfirmed(&self, call: &str) -> bool {
        self.unconfirmed.iter().any(|id| id.to_string() == call)
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &OpenCall> {
        self.open.iter()
    }

    pub fn running(&mut self, id: CallId) -> Option<&mut OpenCall> {
        self.open.iter_mut().find(|call| call.id == id && call.ended.is_none())
    }

    pub fn begin(&mut self, call: OpenCall) {
        self.open.retain(|other| other.id != call.id);
        if self.open.len() == MAX_CALLS {
            self.open.remove(self.open.iter().position(|other| other.ended.is_some()).unwrap_or(0));
        }
        self.open.push(call);
    }

    /// Notes that a call has been given a change.
    pub fn credit(&mut self, id: CallId) {
        if self.running(id).is_some() && !self.unconfirmed.contains(&id) {
            self.unconfirmed.drain(..(self.unconfirmed.len() + 1).saturating_sub(MAX_UNCONFIRMED));
            self.unconfirmed.push(id);
        }
    }

    /// Notes that a call did run, and puts it last, where it gets the changes that it shares with others of its run.
    pub fn confirm(&mut self, id: CallId) {
        self.unconfirmed.retain(|other| *other != id);
        self.open.sort_by_key(|call| call.id == id);
    }

    /// Notes a call's end. It stays, to be given the changes that the next walk finds.
    pub fn end(&mut self, id: CallId, now: Nanos) {
        self.confirm(id);
        if let Some(call) = self.running(id) {
            (call.ended, call.named) = (Some(now), Vec::new());
        }
        self.open.retain(|call| call.ended.is_none() || !call.changes_only_named);
    }

    /// Forgets the calls that have ended, once a walk has found all that they changed.
    pub fn forget_ended(&mut self) {
        self.open.retain(|call| call.ended.is_none());
    }

    /// Forgets the running calls that `is_over` picks, and those that have run for too long.
    pub fn abandon(&mut self, now: Nanos, is_over: impl Fn(&OpenCall) -> bool) {
        self.open.retain(|call| {
            let limit = if call.is_background { BACKGROUND_LIMIT } else { FOREGROUND_LIMIT };
            call.ended.is_some() || !is_over(call) && now - call.started < limit.as_nanos() as Nanos
        });
    }
}
