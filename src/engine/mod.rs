//! The one way through: an event goes to the checks, their findings are merged into a decision, the reply goes out,
//! and only then is anything recorded. [`run`] names the stages.

mod attempt;
mod checks;
mod delivery;
mod held_hints;
mod housekeeping;
mod locks;
mod notices;
mod saving;
mod stages;
mod trust;

pub use delivery::Delivery;
pub use notices::settings_problems;
pub use trust::TRUST_FINDERS;

use attempt::run_checks;
use checks::GUARDS;
use stages::Stages;

use crate::check::{Context, Decision, Environment, Report, SELF_TEST_VARIABLE};
use crate::model::{Event, Kind};

/// Where the engine's answer goes.
pub trait Responder {
    /// The answer so far, to be given if the process cannot finish.
    fn provisional(&mut self, decision: &Decision);
    /// The answer.
    fn reply(&mut self, decision: &Decision);
}

/// Takes one event all the way through.
pub fn run(env: &Environment, event: &Event, delivery: Delivery, responder: &mut dyn Responder) {
    let mut stages = Stages::new(env.context(event), delivery, responder);
    stages.guard();
    stages.rewrite();
    stages.allow();
    if std::env::var_os(SELF_TEST_VARIABLE).is_some() {
        return stages.reply();
    }
    stages.advise();
    stages.snapshot();
    stages.save();
    stages.drop_repetition();
    stages.carry_hints();
    stages.reply();
    stages.record();
}

/// Runs the checks that judge a call. It changes nothing, and knows nothing of pauses.
pub fn judge(cx: &Context<'_>) -> Report {
    let mut report = Report::default();
    if let (Some(limit), Kind::BeforeTool(_)) = (cx.event.over_limit, &cx.event.kind) {
        // The guards still judge the part that was read, and may find worse.
        let what = format!("call {}, so it could not be checked", limit.describe());
        report.findings.push(crate::guard::catalog::shell::PAYLOAD_LIMIT.objection(cx.settings, what).finding());
    }
    report.absorb(run_checks(GUARDS, cx));
    locks::uphold(cx, &mut report);
    report
}
