//! The stages that one event goes through, and what they hand on to each other.

use std::ops::Range;

use super::attempt::{attempt, run_checks};
use super::checks::{ADVISERS, REWRITES};
use super::delivery::{self, Arrival, Claim, Delivery, Earlier};
use super::{Responder, held_hints, judge, saving};
use crate::allowance::{self, Asker};
use crate::check::{Context, Decision, Report, Suspension, suspended};
use crate::model::{Event, Kind, Start, Verdict};
use crate::records::faults;
use crate::{trace, undo, user_checks};

/// One event on its way through.
pub struct Stages<'a> {
    /// The event as the client sent it.
    received: Context<'a>,
    /// The event with another command in it, if a rewrite proposes one.
    rewritten: Option<Event>,
    delivery: Delivery,
    responder: &'a mut dyn Responder,
    report: Report,
    /// What the findings so far come to.
    decision: Decision,
    suspension: Option<Suspension>,
    /// The id of the snapshot that was made for the call.
    snapshot: Option<String>,
    /// The right to run the advisers, and the place of their findings in the report.
    claim: Option<(Claim, Range<usize>)>,
    /// Set if another delivery of this event has run the advisers and made the writes.
    earlier: Option<Earlier>,
}

impl<'a> Stages<'a> {
    pub fn new(received: Context<'a>, delivery: Delivery, responder: &'a mut dyn Responder) -> Self {
        Self {
            received,
            rewritten: None,
            delivery,
            responder,
            report: Report::default(),
            decision: Decision::default(),
            suspension: None,
            snapshot: None,
            claim: None,
            earlier: None,
        }
    }

    /// Judges the call as it was sent.
    pub fn guard(&mut self) {
        self.report = judge(&self.received);
        self.decide();
    }

    /// Proposes another command if a rewrite applies, and judges that one too.
    pub fn rewrite(&mut self) {
        let (cx, report) = (&self.received, &mut self.report);
        if cx.event.over_limit.is_some() {
            return;
        }
        report.absorb(run_checks(REWRITES, cx));
        if let Some(command) = report.findings.iter().find_map(|finding| finding.command.clone()) {
            let again = self.judge_instead(&command);
            self.report.absorb(again);
        }
    }

    /// Makes `command` the one that will run, and gives what the guard finds in it that is not known yet.
    fn judge_instead(&mut self, command: &str) -> Report {
        let (cx, report) = (&self.received, &self.report);
        let event = self.rewritten.insert(cx.event.with_command(command));
        let mut again = judge(&Context { event, ..*cx });
        again.findings.retain(|new| {
            new.rule.is_none() || !report.findings.iter().any(|old| old.rule == new.rule && old.verdict >= new.verdict)
        });
        again.losses.retain(|loss| !report.losses.contains(loss));
        again
    }

    /// Lets through what a person has allowed. After this it is settled which command the later stages are about.
    pub fn allow(&mut self) {
        allowance::apply(&self.received, &mut self.report, Asker::Hook(self.delivery.payload));
        self.decide();
        self.rewritten.take_if(|_| self.decision.command.is_none());
    }

    /// Runs the checks that keep state, or repeats their findings if another delivery of the event has run them.
    pub fn advise(&mut self) {
        let start = self.report.findings.len();
        match faults::noted("session", delivery::arrive(&self.context(), self.delivery)) {
            Some(Arrival::Repeat(findings, earlier)) => {
                self.earlier = Some(earlier);
                self.report.findings.extend(findings);
            }
            arrival => {
                // The advisers read the journal, so it is brought up to date first.
                let observed = attempt("journal", || Ok(saving::observe(&self.context())));
                self.report.absorb(observed.unwrap_or_default());
                self.report.absorb(run_checks(ADVISERS, &self.context()));
                self.brief_before_compaction();
                self.run_user_checks();
                if let Some(Arrival::First(claim)) = arrival {
                    self.claim = Some((claim, start..self.report.findings.len()));
                }
            }
        }
        self.decide();
    }

    /// Does before a compaction what is otherwise done after it, for a client that sends no event then.
    fn brief_before_compaction(&mut self) {
        let cx = &self.received;
        if matches!(cx.event.kind, Kind::BeforeCompact { .. }) && !cx.event.abilities.start_after_compact {
            let mut event = cx.event.clone();
            event.kind = Kind::SessionStart(Start::Compact);
            self.report.absorb(run_checks(ADVISERS, &Context { event: &event, ..*cx }));
        }
    }

    /// Runs those of the user's checks that need to know what the others have found.
    fn run_user_checks(&mut self) {
        let before_tool = || Ok(user_checks::before_tool(&self.context(), &self.report.footprint));
        let mut checked = attempt("user checks", before_tool).unwrap_or_default();
        // A check sees the command after any rewrite, so the last one's holds.
        if let Some(command) = checked.findings.iter().rev().find_map(|finding| finding.command.clone()) {
            let all = self.report.findings.iter_mut().chain(&mut checked.findings);
            all.for_each(|finding| drop(finding.command.take_if(|other| *other != command)));
            checked.absorb(self.judge_instead(&command));
        }
        let asker = Asker::Hook(self.delivery.payload);
        allowance::apply_after(&self.received, &mut self.report.findings, &mut checked, asker);
        self.report.absorb(checked);
        let attention = attempt("attention", || user_checks::attention::check(&self.context(), &self.report.findings));
        self.report.absorb(attention.unwrap_or_default());
    }

    /// Saves what the guard foresees that the call would destroy, unless it is refused.
    pub fn snapshot(&mut self) {
        if !self.needs_snapshot() {
            return;
        }
        let cx = self.context();
        let saved = attempt("snapshot", || Ok(undo::snapshot(&cx, &self.report.losses)));
        let (id, mut saved) = saved.unwrap_or_else(|| (None, undo::unfinished(&cx, &self.report.losses).into()));
        self.snapshot = id;
        let asker = Asker::Hook(self.delivery.payload);
        allowance::apply_after(&self.received, &mut self.report.findings, &mut saved, asker);
        self.report.absorb(saved);
        self.report.losses.clear();
        self.decide();
    }

    /// Has the journal save all else that the call could destroy, unless it is refused.
    pub fn save(&mut self) {
        if self.decision.verdict == Verdict::Deny || self.earlier.is_some() {
            return;
        }
        let save = || Ok(saving::before_call(&self.context(), &self.report.footprint, self.snapshot.as_deref()));
        if let Some(report) = attempt("journal", save).filter(|it| !it.findings.is_empty() || !it.writes.is_empty()) {
            self.report.absorb(report);
            self.decide();
        }
    }

    /// Leaves out what another registration has said already, for a client that would act on it twice.
    pub fn drop_repetition(&mut self) {
        if self.earlier != Some(Earlier::Elsewhere) || self.received.event.abilities.merges_replies {
            return;
        }
        self.decision.context.clear();
        self.decision.notice.clear();
        // This hook runs only because the person has said yes to the same question about the same call. An event that
        // is only like an earlier one may be a new call, so there the question stands.
        if self.decision.verdict == Verdict::Ask && self.received.event.unique {
            self.decision = Decision::default();
        }
    }

    /// Moves hints to a later event, for a client that would drop them at this one.
    pub fn carry_hints(&mut self) {
        let mut decision = std::mem::take(&mut self.decision);
        attempt("held hints", || held_hints::carry(&self.context(), &mut decision));
        self.decision = decision;
    }

    /// Answers the client.
    pub fn reply(&mut self) {
        self.responder.reply(&self.decision);
    }

    /// Makes the checks' writes, lets other deliveries go on, and writes the trace.
    pub fn record(mut self) {
        let (writes, claim) = (std::mem::take(&mut self.report.writes), self.claim.take());
        let (cx, findings) = (self.context(), &self.report.findings);
        for write in writes.into_iter().filter(|_| self.earlier.is_none()) {
            attempt("write", || write(&cx, self.decision.verdict));
        }
        if let Some((claim, advice)) = claim {
            attempt("session", || claim.finish(&cx, &findings[advice]));
        }
        let call = trace::HookCall { findings, suspension: self.suspension, repeat: self.earlier.is_some() };
        attempt("trace", || trace::record(&self.received, &call));
    }

    /// What a check sees now: the command that will really run, and the verdict so far.
    fn context(&self) -> Context<'_> {
        let event = self.rewritten.as_ref().unwrap_or(self.received.event);
        Context { event, verdict: self.decision.verdict, ..self.received }
    }

    fn needs_snapshot(&self) -> bool {
        self.decision.verdict != Verdict::Deny && !self.report.losses.is_empty() && self.received.settings.undo.enabled
    }

    /// Brings the decision up to date, and with it the answer that is given if the process cannot finish.
    fn decide(&mut self) {
        // Most calls have nothing to enforce, and need not look for a pause.
        if self.suspension.is_none() && self.report.verdict() > Verdict::Hint {
            self.suspension = suspended(&self.received);
        }
        self.decision = Decision::merge(&self.received, &self.report.findings, self.suspension);
        if self.needs_snapshot() {
            // No crash or hang may let a loss through unsaved, so until the save ends that answer is a question.
            let findings =
                [self.report.findings.as_slice(), &[undo::unfinished(&self.received, &self.report.losses)]].concat();
            self.responder.provisional(&Decision::merge(&self.received, &findings, suspended(&self.received)));
        } else {
            self.responder.provisional(&self.decision);
        }
    }
}
