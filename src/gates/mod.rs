//! Checks that help an agent finish properly: the stop gate, lint after edits, recovery from a failed run, and the
//! doom loop.
//!
//! Only the stop gate ever blocks. The commands that these checks run come from the user's settings or a trusted
//! project's, never from detection, the agent or the payload.
//!
//! Every test, lint or build, whoever ran it, is [`Observed`]. From those runs `known` remembers which failures are
//! old, and `weakened` follows each red test until it passes.

pub mod detect;
pub mod doom_loop;
pub mod failing;
mod finished;
mod known;
pub mod lint;
mod observed;
mod purpose;
mod recovery;
mod reports;
pub mod stop;
mod test_run;
mod weakened;

use anyhow::Result;

pub use known::Ages;
pub use observed::{Observed, may_stop_short};
pub use purpose::Purpose;
pub use test_run::{TestResult, TestRun};

use crate::check::{Context, Report};
use crate::model::{Action, Call, Event, FileEdit, Kind, Status};
use crate::records::faults;
use finished::Finished;

/// The check after a shell command. It reads the output once for all that need it.
pub fn after_command(cx: &Context<'_>) -> Result<Report> {
    let Some(finished) = Finished::of(cx.event) else { return Ok(Report::default()) };
    let ages = faults::noted("stop gate", stop::after_command(cx, &finished)).flatten();
    let streak = faults::noted("failing", failing::note_command(cx, &finished)).unwrap_or_default();
    let advice = recovery::advise(cx, &finished, ages.as_ref());
    let advice = advice.into_iter().chain(doom_loop::repeating(cx, &finished, streak));
    Ok(advice.chain(TestRun::in_command(&finished).map(TestRun::finding)).collect())
}

/// Whether `command` runs a test, a lint or a build.
pub fn is_job(command: &str) -> bool {
    crate::shell::outline(command).commands.iter().any(|it| finished::job_of(it).is_some())
}

/// The changes that a file tool has just made: none if it failed.
fn made_edits(event: &Event) -> &[FileEdit] {
    match &event.kind {
        Kind::AfterTool(Call { action: Action::Edit(edits), .. }, outcome) => match outcome.status {
            Status::Exit(0) | Status::Unknown => edits,
            _ => &[],
        },
        _ => &[],
    }
}
