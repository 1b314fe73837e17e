//! The stop gate: an agent that wants to end its turn is sent back until the work is really done.
//!
//! Four things hold. The session answers only for what it has changed, and whatever is in doubt counts as that. No
//! command runs twice on one tree. An agent that says it is not done may stop. And the gate always lets go in the end,
//! telling the user so.

mod command;
mod conditions;
mod coverage;
mod leftovers;
mod progress;
mod same_run;
mod watch;
pub mod way_out;

use std::borrow::Cow;

use anyhow::Result;

pub(super) use progress::Progress;
pub(super) use same_run::only_shows;
pub(super) use watch::after_command;
pub use watch::{WATCHED, watch};

use super::weakened;
use crate::check::{self, Context, Report};
use crate::config::Source;
use crate::config::gates::Stop;
use crate::model::{Finding, Kind, Verdict};
use crate::records::faults;
use crate::sys::clock;
use crate::{secrets, text};
use conditions::{Review, Unmet};

const CHECK: &str = "stop-ensure-completion";

/// The code of the one condition that blocks only once.
const WEAKENED: &str = "TESTS_WEAKENED";

/// The bytes that the user is shown of each unmet condition, and of the caveats.
const SHOWN: usize = 600;

/// With no test command configured, the agent's own test runs are recorded under this name.
const ANY_TEST: &str = "";

/// The check at a stop.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let (Some(settings), Kind::Stop { subagent, background_work, .. }) = (in_force(cx), &cx.event.kind) else {
        return Ok(Report::default());
    };
    if *subagent && !settings.subagents {
        return Ok(Report::default());
    }
    if *background_work && !subagent {
        // The agent is waiting for a subagent, whose edits are half made. It will stop again.
        cx.session.update(|progress: &mut Progress| progress.open = true)?;
        return Ok(Finding::record(CHECK).meta("skipped", "waiting for a subagent").into());
    }

    faults::noted("stop gate", watch::take_over_known(cx));
    let review = Review::run(cx, &settings, *subagent);
    let enforced = check::suspended(cx).is_none();
    let is_not_done = !review.unmet.is_empty() && settings.allow_not_done && way_out::is_asked_for(cx);
    // If the count of blocks cannot be stored, the limit would never be reached, so the agent is let go instead.
    let block = cx.session.update(|progress: &mut Progress| {
        let blocks = progress.blocks.remove(agent(cx)).unwrap_or(0) + 1;
        let blocked = !review.unmet.is_empty() && !is_not_done && blocks <= settings.max_blocks;
        progress.edited |= review.changed;
        if blocked && enforced {
            progress.blocks.insert(agent(cx).to_owned(), blocks);
            // The next attempt is checked again, whether or not anything changes before it.
            (progress.since, progress.open) = (progress.since.filter(|_| !review.changed), true);
        } else if !subagent {
            progress.begin(review.settled_tree, clock::now_ms());
            (progress.open, progress.news) = (false, review.others_breakage.clone());
        }
        blocked.then_some(blocks)
    });
    let block = faults::noted("stop gate", block).flatten();

    let failures = review.unmet.iter().map(|unmet| unmet.code.as_str()).collect::<Vec<_>>().join(" ");
    let finding = match block {
        Some(block) => block_stop(cx, &review, block, &settings),
        None if review.unmet.is_empty() => accept_stop(&review),
        None => let_go(cx, &review, &failures, is_not_done),
    };
    let mut finding = finding.field("failures", failures).field("passed", review.unmet.is_empty());
    if block.is_some() && enforced {
        if review.unmet.iter().any(|unmet| unmet.code == WEAKENED) {
            faults::noted("stop gate", weakened::mark_warned(cx));
        }
    } else if !subagent {
        finding = with_caveats(finding, weakened::close(cx));
        if is_not_done {
            let unnamed = review.unmet.iter().filter_map(|unmet| unmet.unnamed.clone()).collect();
            faults::noted("stop gate", way_out::hand_over(cx, unnamed));
        }
    }
    let finding = review.facts.into_iter().fold(finding, |finding, (name, fact)| finding.field(name, fact));
    let mut report = Report::from(finding.meta("ralph_mode", cx.settings.loop_mode.to_string()));
    report.absorb(review.aside);
    Ok(report)
}

fn block_stop(cx: &Context<'_>, review: &Review, block: u32, settings: &Stop) -> Finding {
    let sections = review.unmet.iter().map(Unmet::to_string).chain(review.remarks.clone());
    let text = format!(
        "the work is not done yet (check {block} of {}).\n\n{}\n\n{}",
        settings.max_blocks,
        sections.collect::<Vec<_>>().join("\n\n"),
        way_out::offer(cx, settings.allow_not_done)
    );
    Finding::new(CHECK, Verdict::Deny, secrets::redact(&text)).meta("block", block)
}

/// Accepts the stop. Any text for the model would make it go on working, so the remarks go to the user.
fn accept_stop(review: &Review) -> Finding {
    let notice =
        (!review.remarks.is_empty()).then(|| format!("hookwright: {}", secrets::redact(&review.remarks.join("\n"))));
    Finding { notice, ..Finding::record(CHECK) }
}

/// Lets the agent stop with conditions unmet, because it says that it is not done or has been sent back often enough.
fn let_go(cx: &Context<'_>, review: &Review, failures: &str, is_not_done: bool) -> Finding {
    let why =
        if is_not_done { "The agent says so itself, and has left" } else { "The stop gate has let the agent go with" };
    let mut notice = format!("hookwright: the work is NOT done. {why}: {failures}");
    for unmet in review.unmet.iter().filter(|unmet| unmet.code != WEAKENED) {
        notice.push_str(&format!("\n{}", text::clip(&secrets::redact(&unmet.to_string()), SHOWN)));
    }
    let fix = review.first_failure.as_ref().filter(|_| cx.settings.loop_mode);
    if let Some(id) = fix.and_then(|failure| crate::task::file_fix(cx, failure)) {
        notice.push_str(&format!("\nFiled {id} to fix it."));
    }
    let finding = Finding::record(CHECK).notice(notice).meta("let_go", true);
    if is_not_done { finding.field("not_done", true) } else { finding }
}

/// Adds one line for the user on how tests and checks came to pass.
fn with_caveats(mut finding: Finding, caveats: Vec<String>) -> Finding {
    if caveats.is_empty() {
        return finding;
    }
    let caveats: Vec<String> = caveats.iter().map(|caveat| secrets::redact(caveat).into_owned()).collect();
    let line = format!("hookwright: {}. See `hookwright review`.", text::clip(&caveats.join("; "), SHOWN));
    finding.notice = Some(finding.notice.map_or(line.clone(), |notice| format!("{notice}\n{line}")));
    finding.field("caveats", caveats)
}

/// Whether the gate is on.
pub(super) fn is_on(cx: &Context<'_>) -> bool {
    in_force(cx).is_some()
}

/// The gate's settings, if it is on. A user's table that only sets defaults, such as `max_blocks`, does not turn it on.
fn in_force<'a>(cx: &Context<'a>) -> Option<Cow<'a, Stop>> {
    match &cx.settings.stop {
        Some(stop) => {
            (stop.enabled && (stop.has_conditions() || needs_agents_tests(cx, stop))).then_some(Cow::Borrowed(stop))
        }
        None => cx.settings.loop_mode.then(|| Cow::Owned(Stop::default())),
    }
}

/// Whether, having no test command to run, the gate asks the agent to run the tests. An empty `[stop]` in a project
/// must not be a gate that is silently open.
fn needs_agents_tests(cx: &Context<'_>, settings: &Stop) -> bool {
    let is_projects = || cx.config.origin("stop").is_some_and(|layer| layer.source == Source::Project);
    cx.settings.loop_mode || (!settings.has_conditions() && is_projects())
}

/// The key under which an agent's counts are kept: empty for the main one.
fn agent<'a>(cx: &Context<'a>) -> &'a str {
    cx.event.agent_id.as_deref().unwrap_or_default()
}
