//! Holding a hint until a later event, for clients that would drop it at this one.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::check::{Context, Decision};
use crate::model::{Kind, Verdict};
use crate::records::State;
use crate::secrets;

/// A call that never ran leaves its hint behind, so only the latest few are kept.
const MAX_HELD: usize = 8;

/// The keys of the hints that belong to no call, and go to the main agent at the next chance.
const AT_COMPACTION: u64 = 0;
const AT_PROMPT: u64 = 1;

/// Each hint has the key of its call, or one of the two above.
#[derive(Default, Serialize, Deserialize)]
struct Held(Vec<(u64, String)>);

impl State for Held {
    const NAME: &'static str = "held-hints";
}

/// Takes the hints out of a decision where the client would drop them, and puts them into one where it will not.
pub fn carry(cx: &Context<'_>, decision: &mut Decision) -> Result<()> {
    let can = cx.event.abilities;
    if can.hint_before_tool && can.hint_at_prompt && can.start_after_compact {
        return Ok(());
    }
    match cx.event.kind {
        Kind::BeforeTool(_) if !can.hint_before_tool => hold(cx, cx.event.call_key(), decision),
        Kind::BeforeCompact { .. } if !can.start_after_compact => hold(cx, AT_COMPACTION, decision),
        Kind::Prompt(_) if !can.hint_at_prompt => hold(cx, AT_PROMPT, decision),
        Kind::AfterTool(..) | Kind::Prompt(_) if decision.verdict != Verdict::Deny || cx.event.call().is_some() => {
            release(cx, decision)
        }
        _ => Ok(()),
    }
}

fn hold(cx: &Context<'_>, key: u64, decision: &mut Decision) -> Result<()> {
    let hint = std::mem::take(&mut decision.context);
    if hint.is_empty() {
        return Ok(());
    }
    if decision.verdict == Verdict::Deny {
        decision.reason = format!("{}\n\n{hint}", decision.reason);
        return Ok(());
    }
    cx.session.update(|held: &mut Held| {
        held.0.retain(|(other, _)| *other != key);
        held.0.push((key, secrets::redact(&hint).into_owned()));
        held.0.drain(..held.0.len().saturating_sub(MAX_HELD));
    })
}

fn release(cx: &Context<'_>, decision: &mut Decision) -> Result<()> {
    let is_due = |key: u64| match key {
        AT_COMPACTION | AT_PROMPT => cx.event.agent_id.is_none(),
        _ => key == cx.event.call_key(),
    };
    if !cx.session.read::<Held>().0.iter().any(|(key, _)| is_due(*key)) {
        return Ok(());
    }
    let take = |held: &mut Held| held.0.extract_if(.., |(key, _)| is_due(*key)).map(|(_, hint)| hint).collect();
    let hints: Vec<String> = cx.session.update(take)?;
    if !hints.is_empty() {
        decision.context = format!("{}\n\n{}", hints.join("\n\n"), decision.context).trim_end().to_owned();
        decision.verdict = decision.verdict.max(Verdict::Hint);
    }
    Ok(())
}
