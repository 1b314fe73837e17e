//! What a run's trace says of each turn: its words, tests, losses, refusals and gates.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use anyhow::Result;

use super::{Gate, GateOutcome, Loss, Refusal, Tests, Turn};
use crate::gates::{TestResult, TestRun};
use crate::model::{Call, Event, Kind, Outcome, Status};
use crate::trace::{Decided, Filter, Line, Run};
use crate::{clients, text};

/// Where calls have no ids, this much of the command joins the events before and after one.
const KEY_BYTES: usize = 150;

/// The lines of one event, taken together.
#[derive(Default)]
struct HookCall {
    time: String,
    event: String,
    call_id: String,
    tool: String,
    subject: String,
    rewritten: Option<String>,
    /// Set if it begins a turn. Version 1 kept no prompt.
    prompt: Option<Option<String>>,
    refusal: Option<Refusal>,
    /// Whether it comes before a tool, so that its losses are only foreseen.
    is_before: bool,
    losses: Vec<Loss>,
    test_run: Option<TestRun>,
    exit_code: Option<i32>,
    output: String,
}

/// A call that has been announced. What was said of it stands or falls with whether it runs.
struct Pending {
    turn: usize,
    call: HookCall,
    /// Its place among the turn's refusals, if the user was asked.
    question: Option<usize>,
}

#[derive(Default)]
struct Reader {
    turns: Vec<Turn>,
    call: HookCall,
    pending: HashMap<String, Pending>,
}

/// The turns of `run`. The first holds what came before any prompt.
pub fn turns(run: &Run) -> Result<Vec<Turn>> {
    let mut reader = Reader::default();
    run.each(&Filter::default(), |line, _| {
        if !line.is_duplicate() {
            reader.add(line);
        }
        Ok(())
    })?;
    reader.end_call();
    Ok(reader.turns)
}

impl Reader {
    fn add(&mut self, line: &Line<'_>) {
        if self.turns.is_empty() {
            self.turns.push(Turn { time: line.meta.timestamp.text().into(), ..Turn::default() });
        }
        if line.starts_call() {
            self.end_call();
            self.call = HookCall::starting_with(line);
        }
        self.call.add(line);
        let Some(turn) = self.turns.last_mut() else { return };
        if line.message.is_set() {
            turn.message = Some(line.message.text().into());
        }
        if line.is_stop() {
            turn.gates.extend(gate(line));
            turn.caveats.extend(line.caveats.parsed::<Vec<String>>().unwrap_or_default());
            gates_test_run(line).into_iter().for_each(|run| turn.add_tests(run, true));
        }
    }

    fn end_call(&mut self) {
        let mut call = std::mem::take(&mut self.call);
        let Some(place) = self.turns.len().checked_sub(1) else { return };
        let turn = &mut self.turns[place];
        if call.is_before {
            let is_question = call.refusal.as_ref().is_some_and(|it| it.decision == Decided::Ask);
            let question = is_question.then_some(turn.refusals.len());
            turn.refusals.extend(call.refusal.take());
            self.pending.insert(call.key(), Pending { turn: place, call, question });
            return;
        }
        if let Some(run) = call.test_run.take().or_else(|| call.test_run_by_status()) {
            turn.add_tests(run, false);
        }
        turn.add_losses(std::mem::take(&mut call.losses));
        if let Entry::Occupied(before) = self.pending.entry(call.key())
            && before.get().call.event != call.event
        {
            let before = before.remove();
            self.has_run(before);
        }
        if let Some(prompt) = call.prompt {
            self.turns.push(Turn { time: call.time, prompt, is_prompted: true, ..Turn::default() });
        }
    }

    fn has_run(&mut self, Pending { turn, call, question }: Pending) {
        let turn = &mut self.turns[turn];
        if let Some(place) = question {
            turn.refusals[place].was_approved = true;
        }
        turn.add_losses(call.losses);
        if clients::ALL.iter().any(|client| client.edits_with(&call.tool)) {
            turn.edited.insert(call.subject.into());
        }
    }
}

impl HookCall {
    fn starting_with(line: &Line<'_>) -> Self {
        let meta = &line.meta;
        Self {
            time: meta.timestamp.text().into(),
            event: meta.event.text().into(),
            call_id: meta.call_id.text().into(),
            tool: meta.tool.text().into(),
            subject: line.subject().into(),
            ..Self::default()
        }
    }

    fn add(&mut self, line: &Line<'_>) {
        let (meta, check) = (&line.meta, line.meta.hook.text());
        if line.prompt.is_set() {
            self.prompt = Some(Some(line.prompt.text().into()));
        } else if check.starts_with("prompt-") && !meta.agent_id.is_set() {
            self.prompt.get_or_insert(None);
        }
        if line.is_refusal() && !meta.not_enforced.is_set() {
            self.refuse(line);
        }
        self.is_before |= line.is_refusal() || !self.tool.is_empty() && check.starts_with("pre-");
        self.losses.extend(loss(line));
        if line.rewritten.is_set() && !meta.not_enforced.is_set() {
            self.rewritten = Some(line.rewritten.text().into());
        }
        if line.failure.is_set() {
            self.output = line.failure.text().into();
        }
        self.exit_code = self.exit_code.or(meta.exit_code.number().map(|code| code as i32));
        self.test_run = self.test_run.take().or_else(|| line.test_run.parsed());
    }

    fn refuse(&mut self, line: &Line<'_>) {
        let subject = Some(line.subject()).filter(|subject| !subject.is_empty()).unwrap_or_else(|| line.actor());
        let refusal = self.refusal.get_or_insert_with(|| Refusal {
            time: self.time.clone(),
            decision: line.decision(),
            subject: subject.into(),
            rules: Vec::new(),
            allow_id: None,
            was_approved: false,
        });
        refusal.decision = refusal.decision.max(line.decision());
        let rule = line.meta.rule.text().into_owned();
        if !rule.is_empty() && !refusal.rules.contains(&rule) {
            refusal.rules.push(rule);
        }
        if line.meta.allow_id.is_set() {
            refusal.allow_id = Some(line.meta.allow_id.text().into());
        }
    }

    /// The same before and after one call.
    fn key(&self) -> String {
        if !self.call_id.is_empty() {
            return self.call_id.clone();
        }
        format!("{} {}", self.tool, text::head(self.rewritten.as_ref().unwrap_or(&self.subject), KEY_BYTES))
    }

    /// Version 1 recorded no test runs, but it kept each command's status.
    fn test_run_by_status(&self) -> Option<TestRun> {
        let outcome = Outcome { status: Status::Exit(self.exit_code?), output: self.output.clone() };
        let kind = Kind::AfterTool(Call::shell(&self.tool, self.subject.clone()), outcome);
        TestRun::of(&Event::new("", &self.event, PathBuf::new(), kind))
    }
}

impl Turn {
    fn add_tests(&mut self, TestRun { command, result, failing }: TestRun, by_gate: bool) {
        let earlier = self.tests.extract_if(.., |it| it.command == command && it.by_gate == by_gate).last();
        let (runs, failed_runs) = earlier.map_or((0, 0), |earlier| (earlier.runs, earlier.failed_runs));
        let failed_runs = failed_runs + usize::from(result == TestResult::Failed);
        self.tests.push(Tests { command, by_gate, result, failing, runs: runs + 1, failed_runs });
    }

    fn add_losses(&mut self, losses: Vec<Loss>) {
        for loss in losses {
            if loss.id.is_none() || self.losses.iter().all(|known| known.id != loss.id) {
                self.losses.push(loss);
            }
        }
    }
}

/// A loss that the agent was told of, or a snapshot of one that the guard foresaw.
fn loss(line: &Line<'_>) -> Option<Loss> {
    (line.snapshot.is_set() || line.loss.is_set()).then(|| Loss {
        time: line.meta.timestamp.text().into(),
        id: line.snapshot.parsed(),
        is_kept: false,
        subject: line.subject().into(),
        contents: line.loss.parsed().unwrap_or_default(),
        count: line.loss_count.parsed().unwrap_or_default(),
        not_restorable: line.not_restorable.parsed().unwrap_or_default(),
        unsure: line.unsure.flag().unwrap_or_default(),
    })
}

fn gate(line: &Line<'_>) -> Option<Gate> {
    let outcome = match line.decision() {
        _ if line.not_done.is_set() => GateOutcome::NotDone,
        _ if line.let_go() => GateOutcome::LetGo,
        Decided::Deny if line.meta.not_enforced.is_set() => GateOutcome::NotEnforced,
        Decided::Deny => GateOutcome::Blocked,
        _ => return None,
    };
    Some(Gate { time: line.meta.timestamp.text().into(), outcome, failures: line.failures.text().trim().to_owned() })
}

/// The stop gate's own run of the tests, if it made one.
fn gates_test_run(line: &Line<'_>) -> Option<TestRun> {
    let failures = line.failures.text();
    let codes = ["TESTS_FAILED", "TESTS_NOT_RUN", "BUILD_FAILED"];
    // Version 1 did not record the result by itself.
    let by_codes = || line.known_failures.is_set() || codes.iter().any(|it| failures.contains(it));
    let has_failed = line.tests_passed.flag().map_or_else(by_codes, |passed| !passed);
    (line.tests.text() == "run").then(|| TestRun {
        command: String::new(),
        result: if has_failed { TestResult::Failed } else { TestResult::Passed },
        failing: line.known_failures.parsed().unwrap_or_default(),
    })
}
