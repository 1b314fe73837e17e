//! A call that was stopped, and a person's grant to let it through once.
//!
//! The ID is a hash of the call and its directory, so the same call has the same ID in every session and client.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Asker;
use crate::check::Context;
use crate::model::{Action, Call, Change, Verdict};
use crate::records::{self, Record};
use crate::sys::dirs::Dirs;
use crate::sys::{clock, files};
use crate::{paths, secrets, text};

const ID_DIGITS: usize = 8;
const MAX_SUBJECT: usize = 400;
const KEPT_FOR: Duration = clock::DAY.saturating_mul(7);
const MAX_BYTES: u64 = 256 << 10;
/// An unused grant lapses, so that it cannot let a call through long after its reason has gone.
const GRANT_MS: u64 = clock::DAY.as_millis() as u64;
/// How far apart two deliveries of one call can be: a client's timeout for a hook.
const SAME_CALL_MS: u64 = 30_000;

/// A call that was refused or asked about.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    pub id: String,
    pub timestamp: String,
    /// As the client got it.
    pub verdict: Verdict,
    /// The rules that stopped it.
    pub rules: Vec<String>,
    /// The command, or the tool and its file or arguments. Redacted, and cut if long.
    pub subject: String,
    pub project: String,
    pub project_key: String,
    pub run_id: String,
    /// The whole hash, of which `id` is the start.
    hash: String,
}

impl Record for Refusal {}

impl Refusal {
    /// The refusal of this event's call, with no rules yet.
    pub(super) fn of(cx: &Context<'_>) -> Option<Self> {
        let call = cx.event.call()?;
        let mut hasher = blake3::Hasher::new();
        let mut add = |part: &[u8]| {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        };
        add(paths::resolve(cx.event.command_dir()).as_os_str().as_encoded_bytes());
        identify(call, &mut add);
        let hash = hasher.finalize().to_hex().to_string();
        let subject = match (cx.event.command_text(), cx.event.path()) {
            (None, Some(path)) => format!("{} {}", call.tool, cx.workspace.display(path)),
            (None, None) => format!("{} {}", call.tool, call.redacted_arguments(MAX_SUBJECT)),
            (Some(command), _) => text::head(command.trim(), 16 * MAX_SUBJECT).to_owned(),
        };
        Some(Self {
            id: hash[..ID_DIGITS].to_owned(),
            timestamp: clock::stamp(clock::now_ms()),
            verdict: Verdict::Deny,
            rules: Vec::new(),
            subject: text::clip(&secrets::redact(&subject), MAX_SUBJECT).into_owned(),
            project: cx.workspace.main_root().to_string_lossy().into_owned(),
            project_key: cx.workspace.key(),
            run_id: cx.run_id.to_owned(),
            hash,
        })
    }

    fn file(dirs: &Dirs, id: &str) -> PathBuf {
        records::file(&dirs.allowances().join("refused"), id)
    }

    /// The refusal with this ID.
    pub fn find(dirs: &Dirs, id: &str) -> Option<Self> {
        records::find(&Self::file(dirs, id))
    }

    pub(super) fn record(&self, dirs: &Dirs) -> Result<()> {
        let file = Self::file(dirs, &self.id);
        // Renaming over a file makes ext4 start writing to the disk, which costs a third of a whole call.
        records::remove::<Self>(&file)?;
        records::write(&file, self)?;
        // Pruning only when the ID starts with 0, which is one time in sixteen, keeps the folders small at little cost.
        if self.id.starts_with('0') {
            for kind in ["refused", "once"] {
                files::prune(files::entries(&dirs.allowances().join(kind)), KEPT_FOR, MAX_BYTES);
            }
        }
        Ok(())
    }
}

/// Feeds `add` all that makes one call differ from another.
fn identify(call: &Call, add: &mut impl FnMut(&[u8])) {
    match &call.action {
        Action::Shell { command, .. } | Action::PowerShell { command } => add(command.trim().as_bytes()),
        Action::Read { path } => ["read", &path.to_string_lossy()].iter().for_each(|part| add(part.as_bytes())),
        Action::Search { pattern, path, more_paths, glob, .. } => {
            let parts = ["search", pattern, &path.to_string_lossy(), glob.as_deref().unwrap_or_default()];
            parts.iter().for_each(|part| add(part.as_bytes()));
            more_paths.iter().for_each(|path| add(path.as_os_str().as_encoded_bytes()));
        }
        Action::Edit(edits) => {
            for edit in edits {
                add(edit.path.as_os_str().as_encoded_bytes());
                let parts = match &edit.change {
                    Change::Write { content } => ["write", content, ""],
                    Change::Replace { old, new, .. } => ["replace", old, new],
                    Change::Delete => ["delete", "", ""],
                    Change::Move { to } => ["move", to.to_str().unwrap_or_default(), ""],
                };
                parts.iter().for_each(|part| add(part.as_bytes()));
            }
        }
        Action::RemoveWorktree { force, .. } => add(format!("remove worktree, force: {force}").as_bytes()),
        Action::WritesNothing | Action::Other => {
            // A model may give the same arguments in another order.
            let mut arguments = Value::Object(call.arguments().clone());
            arguments.sort_all_objects();
            [call.tool_name(), arguments.to_string()].iter().for_each(|part| add(part.as_bytes()));
        }
    }
}

/// A person's permission for one refused call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Grant {
    pub refusal: Refusal,
    granted_ms: u64,
    used: Option<Use>,
}

impl Record for Grant {}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Use {
    at_ms: u64,
    /// The payload of the hook that used it; none for the `guard` command.
    payload: Option<u64>,
}

impl Grant {
    fn file(dirs: &Dirs, id: &str) -> PathBuf {
        records::file(&dirs.allowances().join("once"), id)
    }

    /// Lets the refused call through the next time that it comes.
    pub fn give(dirs: &Dirs, refusal: &Refusal) -> Result<()> {
        let mut refusal = refusal.clone();
        // A call that was allowed, and then stopped by a further rule, keeps what it had.
        if let Some(earlier) = Self::find(dirs, &refusal.id).filter(Self::is_open) {
            refusal.rules.extend(earlier.refusal.rules);
            refusal.rules.sort();
            refusal.rules.dedup();
        }
        records::write(&Self::file(dirs, &refusal.id), &Self { refusal, granted_ms: clock::now_ms(), used: None })
    }

    /// Takes a grant back, and says whether there was one still open.
    pub fn revoke(dirs: &Dirs, id: &str) -> Result<bool> {
        Ok(Self::find(dirs, id).is_some_and(|grant| grant.is_open()) && records::remove::<Self>(&Self::file(dirs, id))?)
    }

    pub(super) fn find(dirs: &Dirs, id: &str) -> Option<Self> {
        records::find(&Self::file(dirs, id))
    }

    fn is_open(&self) -> bool {
        self.used.is_none() && clock::now_ms() < self.granted_ms.saturating_add(GRANT_MS)
    }

    pub(super) fn covers(&self, call: &Refusal, asker: Asker) -> bool {
        let is_same_call = |used: Use| match asker {
            Asker::Hook(payload) => {
                used.payload.is_none_or(|first| first == payload) && clock::now_ms().abs_diff(used.at_ms) < SAME_CALL_MS
            }
            Asker::Script => false,
        };
        self.refusal.hash == call.hash && (self.is_open() || self.used.is_some_and(is_same_call))
    }

    pub(super) fn use_up(mut self, dirs: &Dirs, asker: Asker) -> Result<()> {
        let payload = if let Asker::Hook(payload) = asker { Some(payload) } else { None };
        self.used = Some(Use { at_ms: self.used.map_or_else(clock::now_ms, |used| used.at_ms), payload });
        records::write(&Self::file(dirs, &self.refusal.id), &self)?;
        records::remove::<Refusal>(&Refusal::file(dirs, &self.refusal.id)).map(drop)
    }
}

/// The calls in any project that are allowed once and have not come again yet, newest first.
pub fn granted(dirs: &Dirs) -> Vec<Refusal> {
    let grants: Vec<Grant> = records::find_all(&dirs.allowances().join("once"));
    newest_first(grants.into_iter().filter(Grant::is_open).map(|grant| grant.refusal).collect())
}

/// The calls in any project that were denied in the last week and that nobody has allowed, newest first.
pub fn pending(dirs: &Dirs) -> Vec<Refusal> {
    let oldest = clock::stamp(clock::now_ms().saturating_sub(KEPT_FOR.as_millis() as u64));
    let mut refusals: Vec<Refusal> = records::find_all(&dirs.allowances().join("refused"));
    refusals.retain(|refusal| {
        let is_allowed = refusal.rules.iter().all(|rule| super::Standing::exists(dirs, &refusal.project_key, rule))
            || Grant::find(dirs, &refusal.id).is_some_and(|grant| grant.is_open());
        refusal.verdict == Verdict::Deny && refusal.timestamp >= oldest && !is_allowed
    });
    newest_first(refusals)
}

fn newest_first(mut refusals: Vec<Refusal>) -> Vec<Refusal> {
    refusals.sort_by(|a, b| (&b.timestamp, &a.id).cmp(&(&a.timestamp, &b.id)));
    refusals
}
