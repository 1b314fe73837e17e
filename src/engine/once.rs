//! Counting an event once when the hook is registered twice.
//!
//! Both deliveries carry the same payload and usually run at the same time. Each locks one byte of the session's
//! `deliveries` file, at an offset taken from the payload's hash, so the second waits for the first and for nothing
//! else. It then finds the first one's entry in that file, and reuses its findings.
//!
//! A payload with a call id never comes again by itself. One without does (the agent stops twice with the same
//! words), so there the entry counts only if the two deliveries overlapped or came from different registrations.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{Context, Finding};
use crate::{files, secrets};

/// The table fits in one page.
const SLOTS: u64 = 128;
const ENTRY_BYTES: usize = 32;

/// How far apart a client that runs its hooks one by one may start them.
const SEQUENTIAL_MICROS: u64 = 2_000_000;

/// What tells one delivery of an event from another.
#[derive(Debug, Clone, Copy)]
pub struct Delivery {
    /// A hash of the payload.
    pub payload: u64,
    /// A hash of how this process was started.
    pub registration: u64,
}

/// The right to run the stateful checks, or their findings if another delivery has.
pub enum Turn {
    First(Claim),
    Repeat(Vec<Finding>),
}

/// Keeps other deliveries of the event waiting until it is dropped.
pub struct Claim {
    table: File,
    slot: u64,
    delivery: Delivery,
    findings_file: PathBuf,
}

/// Waits for any other delivery of this event, and says whether there was one.
pub fn take_turn(cx: &Context<'_>, delivery: Delivery) -> Result<Turn> {
    let table = files::open_private(&cx.session.path("deliveries"), OpenOptions::new().read(true).write(true))?;
    lock_byte(&table, delivery.payload >> 2)?;
    // The events of one call share a slot, so that each replaces the one before.
    let slot = cx.event.call_id().map_or(delivery.payload, |id| xxh3_64(id.as_bytes())) % SLOTS;
    let mut entry = [0; ENTRY_BYTES];
    table.read_at(&mut entry, slot * ENTRY_BYTES as u64)?;
    let [payload, registration, finished, findings] =
        std::array::from_fn(|at| u64::from_le_bytes(entry.as_chunks().0[at]));
    let started = now_micros().saturating_sub(cx.started.elapsed().as_micros() as u64);
    let repeat = payload == delivery.payload
        && (cx.event.unique
            || cx.event.call_id().is_some()
            || finished > started
            || (registration != delivery.registration && finished + SEQUENTIAL_MICROS > started));
    let findings_file = cx.session.path(&format!("findings-{slot}.json"));
    if !repeat {
        return Ok(Turn::First(Claim { table, slot, delivery, findings_file }));
    }
    let stored = if findings == 0 { None } else { files::read_bytes(&findings_file)? };
    Ok(Turn::Repeat(stored.map(|stored| serde_json::from_slice(&stored)).transpose()?.unwrap_or_default()))
}

impl Claim {
    /// Leaves `findings` for other deliveries, and lets them go on.
    pub fn finish(self, findings: &[Finding]) -> Result<()> {
        // Only what reaches the client is worth repeating, and most calls have none of that.
        let spoken =
            findings.iter().filter(|finding| finding.verdict > super::Verdict::Pass || finding.notice.is_some());
        let spoken: Vec<Finding> = spoken.map(essentials).collect();
        if !spoken.is_empty() {
            let file = files::open_private(&self.findings_file, OpenOptions::new().write(true))?;
            // Padding is cheaper than truncating, which makes ext4 flush.
            let mut content = serde_json::to_vec(&spoken)?;
            content.resize(content.len().max(file.metadata()?.len() as usize), b' ');
            file.write_all_at(&content, 0)?;
        }
        let entry = [self.delivery.payload, self.delivery.registration, now_micros(), spoken.len() as u64];
        Ok(self.table.write_all_at(entry.map(u64::to_le_bytes).as_flattened(), self.slot * ENTRY_BYTES as u64)?)
    }
}

fn essentials(finding: &Finding) -> Finding {
    let notice = finding.notice.as_deref().map(|notice| secrets::redact(notice).into_owned());
    let text = secrets::redact(&finding.text);
    Finding { rule: finding.rule.clone(), notice, ..Finding::new(&finding.check, finding.verdict, text) }
}

fn now_micros() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64)
}

/// Waits for as long as the holder lives, which its own deadline bounds.
fn lock_byte(file: &File, offset: u64) -> io::Result<()> {
    // SAFETY: `flock` is plain integers, for which zero is valid.
    let mut range: libc::flock = unsafe { std::mem::zeroed() };
    range.l_type = libc::F_WRLCK as _;
    range.l_whence = libc::SEEK_SET as _;
    range.l_start = offset as _;
    range.l_len = 1;
    // SAFETY: the descriptor is open, and `range` outlives the call.
    if unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLKW, &range) } < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
