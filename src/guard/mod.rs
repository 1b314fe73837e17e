//! The guard: what a tool call would do, held against what is really there.
//!
//! ```text
//! command --shell::walk--> invocations --+
//! inline code --interpret::read----------+--> effects --rules--> objections and losses
//! file tool, MCP tool -------------------+
//! ```
//!
//! [`effects`] know programs and nothing of the disk; [`rules`] know the disk and nothing of flags. So every spelling
//! of one effect gets one verdict. The [`catalog`] defines the rules. Judging changes nothing, and never runs any of
//! the call.

pub mod catalog;
pub mod effects;
mod equivalent;
pub mod file_tools;
mod forecast;
mod host;
mod inputs;
mod judge;
mod judgement;
mod mentions;
pub mod other_tools;
pub mod output;
mod read_only;
mod reasoning;
pub mod rules;
mod step;
mod target;

use std::path::Path;

use anyhow::Result;

pub use host::NOWHERE;
pub use inputs::Inputs;
pub use judge::Judge;
pub use judgement::{Judgement, Objection};
pub use read_only::{may_write, outline_may_write};
pub use reasoning::Reasoning;
pub use step::{Actor, ShellCall, Step, Touch, Touched};

use crate::check::{Context, Report};
use crate::model::Finding;
use crate::shell;
use crate::workspace::Classifier;

/// The trace's name for this check.
pub const CHECK: &str = "pre-safety";

/// Judges the shell command that is about to run, or the call that does what one would.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let judged = cx.event.command().map(|command| Judge::new(cx).run(command));
    let Some(judgement) = judged.or_else(|| equivalent::judge(cx)) else { return Ok(Report::default()) };
    let mut findings: Vec<Finding> = judgement.objections.iter().map(Objection::finding).collect();
    if findings.is_empty() {
        findings.push(Finding::record(CHECK));
    }
    Ok(Report { findings, losses: judgement.losses, footprint: judgement.footprint, ..Report::default() })
}

/// Judges `command` as if it were the event's, and keeps the reasoning.
pub fn judge(cx: &Context<'_>, command: &str) -> Judgement {
    Judge::new(cx).explaining().run(command)
}

/// Gives `look` the files, the variables and the repository as the guard sees them.
pub fn with_disk<T>(cx: &Context<'_>, look: impl FnOnce(&mut dyn shell::Host) -> T) -> T {
    look(&mut host::Disk::new(cx, &Classifier::new(cx.workspace, &cx.settings.guard.disposable)))
}

/// The programs that `command` may run when the event's shell starts it in `dir`.
pub fn walk(cx: &Context<'_>, command: &str, dir: &Path) -> shell::Walk {
    with_disk(cx, |disk| shell::walk_in(cx.event.shell, command, dir, disk))
}
