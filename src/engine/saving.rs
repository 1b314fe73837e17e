//! The journal's part in an event: saving before a call, and seeing what has changed after one and between them.

use super::attempt::attempt;
use crate::check::{Context, Report};
use crate::guard::rules::custom::written;
use crate::model::{Action, Event, Footprint, Kind};
use crate::{gates, guard, journal, undo, user_checks};

/// Records the end of a call, or where a turn begins or ends.
pub fn observe(cx: &Context<'_>) -> Report {
    match cx.event.kind {
        Kind::BeforeTool(_) => Report::default(),
        Kind::AfterTool(..) if !may_write(cx.event) => Report::default(),
        Kind::AfterTool(..) | Kind::BackgroundDone { .. } => after_call(cx),
        _ => undo::tell(cx, journal::between_calls(cx)),
    }
}

/// Finds what the call has changed, and has the user's rules, checks and linters look at that.
fn after_call(cx: &Context<'_>) -> Report {
    let seen = journal::after_call(cx);
    let written = seen.as_ref().ok().and_then(|seen| attempt("own rules", || written::check(cx, seen)));
    let checked = attempt("user checks", || Ok(user_checks::after_change(cx, seen.as_ref().ok())));
    let linted = seen.as_ref().ok().and_then(|seen| attempt("lint", || gates::lint::after_change(cx, seen)));
    let mut report = undo::tell(cx, seen);
    written.into_iter().chain(checked).chain(linted).for_each(|more| report.absorb(more));
    report
}

/// Saves all that the call could destroy. `snapshot` is that of the losses which the guard foresaw.
pub fn before_call(cx: &Context<'_>, footprint: &Footprint, snapshot: Option<&str>) -> Report {
    let saves = matches!(cx.event.kind, Kind::BeforeTool(_)) && may_write(cx.event);
    if saves { undo::tell(cx, journal::before_call(cx, footprint, snapshot)) } else { Report::default() }
}

/// False only if the event's tool certainly changes no file.
fn may_write(event: &Event) -> bool {
    event.call().is_some_and(|call| match call.action {
        Action::Shell { .. } => event.outline().is_some_and(guard::outline_may_write),
        Action::Edit(_) | Action::PowerShell { .. } | Action::RemoveWorktree { .. } | Action::Other => true,
        Action::Read { .. } | Action::Search { .. } | Action::WritesNothing => false,
    })
}
