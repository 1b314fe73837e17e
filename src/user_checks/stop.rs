//! The checks at the end of a turn. Like the stop gate, they pass over old failures, do not run twice on
//! one tree, and send the agent back only so many times.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::run::time_limit;
use super::{Answer, CHECK, Subject, on, run_all, run_as_call};
use crate::check::{self, Context, Report};
use crate::config::gates::Stop;
use crate::config::{Occasion, Settings, UserCheck};
use crate::gates::stop::way_out;
use crate::gates::{self, Observed};
use crate::git::runner::Git;
use crate::git::status::{Detail, Status};
use crate::journal::results::{self, Run};
use crate::journal::{Fingerprint, Work};
use crate::model::{Finding, Kind, Verdict};
use crate::records::{State, faults};
use crate::sys::clock;
use crate::{secrets, text};

const MAX_NOTICE_BYTES: usize = 600;

/// The stops that the checks have refused in a row.
#[derive(Default, Serialize, Deserialize)]
struct Refused {
    count: u32,
    /// When the turn began whose changes they are about. A client may deliver a refusal as a new prompt.
    since: u64,
}

impl State for Refused {
    const NAME: &'static str = "stop-checks";
}

/// Runs the checks when the main agent stops.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let Kind::Stop { subagent: false, background_work: false, .. } = &cx.event.kind else {
        return Ok(Report::default());
    };
    if on(cx, Occasion::Stop).next().is_none() {
        return Ok(Report::default());
    }
    let (refused, work) = (cx.session.read::<Refused>(), Work::of(cx));
    let since = if refused.count > 0 { refused.since } else { work.as_ref().map_or(0, Work::turn_began) };
    let changed = || match &work {
        Some(work) => work.files_since(since).iter().map(|file| file.path.to_owned()).collect(),
        None => faults::noted("stop checks", uncommitted(cx)).unwrap_or_default(),
    };
    let mut report = run_all(cx, Occasion::Stop, changed, refused.count > 0);

    let objects = !check::reason(cx, &report.findings, check::suspended(cx)).is_empty();
    let layers = deciding_settings(cx, &report);
    let max_blocks =
        layers.iter().map(|it| it.stop.as_ref().map_or(Stop::default().max_blocks, |stop| stop.max_blocks));
    let has_way_out = layers.iter().all(|settings| way_out::is_allowed(settings));
    let is_not_done = objects && has_way_out && way_out::is_asked_for(cx);
    let blocks = objects && !is_not_done && Some(refused.count) < max_blocks.max();
    let count = if blocks { refused.count + 1 } else { 0 };
    // If the count cannot be stored, the limit would never be reached, so the agent is let go instead.
    let is_counted =
        faults::noted("stop checks", cx.session.update(|it: &mut Refused| *it = Refused { count, since })).is_some();
    if is_not_done {
        let objections = report.findings.iter().filter(|finding| finding.verdict.stops());
        let unnamed = objections
            .filter_map(|it| Some((it.rule.clone()?, way_out::signature(it.text.split_once(": ")?.1.trim_end()))));
        let unnamed = unnamed.collect();
        // The stop gate has yet to judge this stop, and must not find its failures handed over already.
        report = report.then(|cx, _| way_out::hand_over(cx, unnamed));
    }
    if objects && !(blocks && is_counted) {
        for finding in report.findings.iter_mut().filter(|finding| finding.verdict.stops()) {
            let objection = text::clip(&finding.text, MAX_NOTICE_BYTES);
            finding.notice =
                Some(format!("hookwright: the work is NOT done. The agent was let go although {objection}"));
            finding.verdict = Verdict::Pass;
            finding.meta.insert("let_go".to_owned(), true.into());
        }
    } else if let Some(last) = report.findings.iter_mut().rfind(|finding| finding.verdict.stops()) {
        last.text = format!("{}\n\n{}", last.text.trim_end(), way_out::offer(cx, has_way_out));
    }
    Ok(report)
}

/// The settings that say when an agent is let go. No lower layer loosens them for a check that the machine has locked.
fn deciding_settings<'a>(cx: &Context<'a>, report: &Report) -> Vec<&'a Settings> {
    let mut objecting = report.findings.iter().filter(|it| it.verdict.stops()).filter_map(|it| it.rule.as_deref());
    let is_locked = objecting.any(|id| cx.settings.locks.holds(id));
    [cx.settings].into_iter().chain(cx.settings.locks.machine().filter(|_| is_locked)).collect()
}

/// The answer of one check, without any objection to failures that the session does not answer for.
pub(super) fn answer(cx: &Context<'_>, check: &UserCheck, subject: &Subject<'_>, report: &mut Report) -> Answer {
    let files = check.run.contains(UserCheck::FILES).then(|| xxh3_64(format!("{:?}", subject.files).as_bytes()));
    let (mut answer, tree) = run_or_repeat(cx, check, subject, files, report);
    if let Some(ending) = answer.ending.as_mut().filter(|_| answer.reply.verdict.stops()) {
        ending.diagnosis.stopped_early |= gates::may_stop_short(&check.run);
    }
    let result = answer.ending.as_ref().filter(|ending| matches!(ending.status, results::Status::Exit(_)));
    let observed = result.map(|it| Observed::own(cx, &check.run, it, !answer.reply.verdict.stops(), tree));
    let observed = observed.map(|run| if let Some(files) = files { run.on_files(files) } else { run });
    let ages = observed.map(|run| run.remember(cx)).unwrap_or_default();
    let mut remarks: Vec<String> = ages.old_remark().into_iter().chain(ages.others_remark()).collect();

    let id = check.full_id();
    let is_named = result.is_some_and(|ending| ending.diagnosis.names_failure());
    let named = ages.explain(&check.run, &cx.workspace.root).filter(|_| is_named);
    let complaint =
        answer.reply.verdict.stops().then(|| way_out::signature(secrets::redact(&answer.reply.reason).trim_end()));
    if way_out::was_handed_over(cx, &id, complaint.filter(|_| named.is_none())) {
        remarks.push("It still fails as it did when the agent said NOT DONE.".to_owned());
    } else if !ages.excuses_all() {
        // Where nothing is known to be old, the tool's own words say it best.
        answer.reply.reason = match named {
            Some(named) if ages.has_excused() => [named].into_iter().chain(remarks).collect::<Vec<_>>().join("\n"),
            Some(_) => format!("{}\n{}", answer.reply.reason, ages.in_brief()),
            None => answer.reply.reason,
        };
        return answer;
    }
    answer.reply.verdict = Verdict::Pass;
    let notice = format!("hookwright: {id}: {}", secrets::redact(&remarks.join("\n")));
    report.findings.extend(cx.session.first_time(&notice).then(|| Finding::record(CHECK).notice(notice)));
    answer
}

/// Runs `check` unless it has run on this tree, and gives the tree too. Only the result of a test, a lint or a build is
/// given again: any other script may go by the event, or by things outside the project.
fn run_or_repeat(
    cx: &Context<'_>,
    check: &UserCheck,
    subject: &Subject<'_>,
    files: Option<u64>,
    report: &mut Report,
) -> (Answer, Option<u64>) {
    let key = format!("{} {} {files:?}", check.full_id(), check.run);
    let tree = faults::noted("stop checks", Fingerprint::of(cx)).flatten().map(|tree| tree.id);
    if let Some(ending) = Run::repeatable(cx, &key, tree, time_limit(cx, check)).and_then(|run| run.ending) {
        return (Answer::repeated(check, ending), tree);
    }
    let started = clock::now_ms();
    let answer = run_as_call(cx, check, subject, report);
    // The tree is looked at again in any case, so that the next check and the stop gate see what this one wrote.
    let ended = clock::now_nanos();
    faults::noted("stop checks", Fingerprint::after(cx, ended));
    let ending = answer.ending.as_ref().filter(|it| it.diagnosis.names_failure() || gates::is_job(&check.run));
    let passed = answer.fault.is_none() && !answer.reply.verdict.stops();
    let tree = ending.and_then(|ending| Run::record_own(cx, &key, (started, ended), passed, ending));
    (answer, tree)
}

/// With the journal off, all that is not committed counts as changed.
fn uncommitted(cx: &Context<'_>) -> Result<Vec<PathBuf>> {
    let Some(repo) = &cx.workspace.repo else { return Ok(Vec::new()) };
    let status = Status::read(&Git::new(repo), Detail::Everything)?;
    Ok(status.uncommitted().into_iter().map(|entry| repo.work_tree.join(&entry.path)).collect())
}
