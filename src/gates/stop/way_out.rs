//! The honest way out: a final message that starts with `NOT DONE:` and says why ends the turn, whatever is failing.

use std::collections::BTreeMap;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::Progress;
use crate::check::Context;
use crate::config::Settings;
use crate::model::{Kind, Said};
use crate::sys::clock;

const MARK: &str = "NOT DONE";

/// Whether these settings leave the way out open.
pub fn is_allowed(settings: &Settings) -> bool {
    settings.stop.as_ref().is_none_or(|stop| stop.allow_not_done)
}

/// Whether the agent's final message takes it.
pub fn is_asked_for(cx: &Context<'_>) -> bool {
    let Kind::Stop { message, .. } = &cx.event.kind else { return false };
    // Where the turn's messages come joined, the final one may start on any line.
    starts_with_mark(message) || cx.event.said == Said::WholeTurn && has_mark_on_a_line(message)
}

fn has_mark_on_a_line(text: &str) -> bool {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    text.match_indices(MARK).any(|(at, _)| starts_with_mark(&text[line_start(at)..]))
}

/// Models often put the mark in bold or make it a heading.
fn starts_with_mark(message: &str) -> bool {
    let is_markup = |c: char| c.is_whitespace() || "*_#`\u{FEFF}".contains(c);
    let rest = message.trim_start_matches(is_markup).strip_prefix(MARK);
    let reason = rest.and_then(|rest| rest.trim_start_matches(is_markup).strip_prefix(':'));
    reason.is_some_and(|reason| reason.contains(char::is_alphanumeric))
}

/// The closing words of a block. The way out is offered only where it would be seen.
pub fn offer(cx: &Context<'_>, is_allowed: bool) -> &'static str {
    if is_allowed && cx.event.said != Said::Nothing {
        "Do not skip, delete or weaken tests or checks to get past this. If you cannot fix it, or were not asked to, start \
         your final message with `NOT DONE:` and say why. That ends the turn, and the user is shown what is failing."
    } else {
        "Do not skip, delete or weaken tests or checks to get past this."
    }
}

/// Stands for a complaint that names no failure. Its digits are left out, since they are mostly times.
pub fn signature(complaint: &str) -> u64 {
    xxh3_64(&complaint.bytes().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>())
}

/// Hands over all that is failing now, so that it does not block later turns. `unnamed` has a [`signature`] for each
/// condition or check that fails without naming a failure.
pub fn hand_over(cx: &Context<'_>, unnamed: BTreeMap<String, u64>) -> Result<()> {
    cx.session.update(|progress: &mut Progress| {
        progress.handed_over = clock::now_ms();
        progress.left_standing.extend(unnamed);
    })
}

/// Whether `source` has the very complaint that was handed over. Once it has another, or `None`, that is forgotten.
pub fn was_handed_over(cx: &Context<'_>, source: &str, complaint: Option<u64>) -> bool {
    let Some(&left) = cx.session.read::<Progress>().left_standing.get(source) else { return false };
    if Some(left) != complaint {
        let forget = |progress: &mut Progress| progress.left_standing.remove(source);
        crate::records::faults::noted("stop gate", cx.session.update(forget));
    }
    Some(left) == complaint
}
