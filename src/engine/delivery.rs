//! Counting an event once when the hook is registered twice.
//!
//! Both deliveries carry the same payload and usually run at the same time. Each locks one byte of the session's
//! log of deliveries, at an offset taken from the payload's hash, so the second waits for the first and for nothing
//! else. It then finds the first one's entry in the log, and reuses its findings.
//!
//! A payload with a call id never comes again by itself. One without does (the agent stops twice with the same
//! words), so there the entry counts only if the two deliveries overlapped or came from different registrations.
//!
//! A client may send each registration another payload: in another dialect, or as the hook before has changed it. Its
//! adapter then says what they share, and that stands in for the payload's hash between different registrations.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::time::SystemTime;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::check::Context;
use crate::model::{Event, Finding, Verdict};
use crate::secrets;
use crate::sys::files;

/// The log of deliveries: fixed-size entries, in order.
const DELIVERIES: &str = "deliveries-v1";
/// The findings of those that had any: a JSON line each, `[payload hash, findings]`.
const FINDINGS: &str = "findings-v1.jsonl";

/// How many other events can come between two deliveries of one. They fit in a page.
const RECENT: usize = 100;
const RECENT_FINDINGS_BYTES: u64 = 1 << 20;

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

/// The first delivery of an event runs the checks that keep state. Any other gets that one's findings.
pub enum Arrival {
    First(Claim),
    Repeat(Vec<Finding>, Earlier),
}

/// The registration through which an event first came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    Here,
    Elsewhere,
}

/// Keeps other deliveries of the event waiting until it is dropped.
pub struct Claim {
    log: File,
    delivery: Delivery,
}

/// One finished delivery.
struct Finished {
    subject: u64,
    delivery: Delivery,
    finished_micros: u64,
    findings: u64,
}

impl Finished {
    const BYTES: usize = 40;

    fn decode(bytes: &[u8]) -> Self {
        let [subject, payload, registration, finished_micros, findings] =
            std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        Self { subject, delivery: Delivery { payload, registration }, finished_micros, findings }
    }

    fn encode(&self) -> [[u8; 8]; 5] {
        let Self { subject, delivery, finished_micros, findings } = *self;
        [subject, delivery.payload, delivery.registration, finished_micros, findings].map(u64::to_le_bytes)
    }
}

/// Waits for any other delivery of this event, and says whether there was one.
pub fn arrive(cx: &Context<'_>, delivery: Delivery) -> Result<Arrival> {
    let log = files::open_private(&cx.session.path(DELIVERIES), OpenOptions::new().read(true).append(true))?;
    let identity = cx.event.identity;
    files::lock_byte(&log, identity.unwrap_or(delivery.payload) >> 2)?;
    let started = now_micros().saturating_sub(cx.started.elapsed().as_micros() as u64);
    let is_elsewhere = |first: &Finished| first.delivery.registration != delivery.registration;
    let first = latest(&log, subject(cx.event, delivery))?.filter(|first| {
        let slack = if is_elsewhere(first) { SEQUENTIAL_MICROS } else { 0 };
        (first.delivery.payload == delivery.payload || is_elsewhere(first) && identity.is_some())
            && (cx.event.unique
                || cx.event.call_id().is_some()
                || first.finished_micros.saturating_add(slack) > started)
    });
    let Some(first) = first else { return Ok(Arrival::First(Claim { log, delivery })) };
    let findings = if first.findings == 0 { Vec::new() } else { stored_findings(cx, first.delivery.payload)? };
    Ok(Arrival::Repeat(findings, if is_elsewhere(&first) { Earlier::Elsewhere } else { Earlier::Here }))
}

/// What an event is filed under in the log.
fn subject(event: &Event, delivery: Delivery) -> u64 {
    match (event.identity, event.call_id()) {
        (Some(identity), Some(_)) => identity,
        // Calls that are made together may differ only in their commands. This is the command as we have rewritten it,
        // which is what the next hook is sent.
        (Some(identity), None) => identity ^ xxh3_64(event.command().unwrap_or_default().as_bytes()),
        // A call's next event supersedes this one.
        (None, Some(id)) => xxh3_64(id.as_bytes()),
        (None, None) => delivery.payload,
    }
}

/// Entries are counted from the end, so one that a full disk cut short spoils only those before it.
fn latest(log: &File, subject: u64) -> io::Result<Option<Finished>> {
    let mut recent = [0; RECENT * Finished::BYTES];
    let length = log.metadata()?.len();
    let recent = &mut recent[..length.min((RECENT * Finished::BYTES) as u64) as usize];
    files::read_exact_at(log, recent, length - recent.len() as u64)?;
    Ok(recent.rchunks_exact(Finished::BYTES).map(Finished::decode).find(|entry| entry.subject == subject))
}

fn stored_findings(cx: &Context<'_>, payload: u64) -> io::Result<Vec<Finding>> {
    let recent = files::read_tail(&cx.session.path(FINDINGS), RECENT_FINDINGS_BYTES)?;
    let mut lines = recent.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    Ok(lines.find_map(|(of, findings): (u64, _)| (of == payload).then_some(findings)).unwrap_or_default())
}

impl Claim {
    /// Leaves `findings` for other deliveries, and lets them go on.
    pub fn finish(mut self, cx: &Context<'_>, findings: &[Finding]) -> Result<()> {
        // Only what reaches the client is worth repeating, and most calls have none of that.
        let spoken = findings.iter().filter(|finding| finding.verdict > Verdict::Pass || finding.notice.is_some());
        let spoken: Vec<Finding> = spoken.map(essentials).collect();
        if !spoken.is_empty() {
            let line = serde_json::to_string(&(self.delivery.payload, &spoken))? + "\n";
            files::append_lines(&cx.session.path(FINDINGS), line.as_bytes())?;
        }
        let (subject, delivery) = (subject(cx.event, self.delivery), self.delivery);
        let entry = Finished { subject, delivery, finished_micros: now_micros(), findings: spoken.len() as u64 };
        Ok(self.log.write_all(entry.encode().as_flattened())?)
    }
}

/// The part of a finding that another delivery needs, fit to be stored.
fn essentials(finding: &Finding) -> Finding {
    let notice = finding.notice.as_deref().map(|notice| secrets::redact(notice).into_owned());
    let text = secrets::redact(&finding.text);
    Finding {
        rule: finding.rule.clone(),
        notice,
        learned: finding.learned,
        ..Finding::new(&finding.source, finding.verdict, text)
    }
}

fn now_micros() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64)
}
