//! After a failed test, lint or build: the failing tests and the first errors, taken out of the noise.

use super::Ages;
use super::finished::Finished;
use crate::check::Context;
use crate::diagnose::{self, Diagnosis};
use crate::model::{Finding, Verdict};
use crate::programs::Job;
use crate::{secrets, text};

const CHECK: &str = "post-bash-recovery";

/// The most that is ever said, in bytes.
const LIMIT: usize = 1_500;

/// Output up to this size is quicker to read than a summary of it.
const SHORT: usize = 800;

/// In output of no known format, an error within this many bytes of the end is assumed to have been seen.
const VISIBLE_TAIL: usize = 2_000;

pub fn advise(cx: &Context<'_>, finished: &Finished, ages: Option<&Ages>) -> Option<Finding> {
    let diagnosis = finished.failure.as_ref().filter(|_| cx.settings.recovery.enabled)?;
    let subject = secrets::redact(finished.subject());
    let subject = text::printable(&subject);
    let subject = text::clip(&subject, 100);
    let hidden = if finished.is_hidden() { ", although the line exited 0" } else { "" };
    let failed_by_warnings = finished.job() == Some(Job::Lint) && !diagnosis.problems.is_empty();

    let advice = if diagnosis.names_failure() || failed_by_warnings {
        let heading = format!("`{subject}` failed with {}{hidden}", diagnosis.headline());
        let ages = ages.filter(|ages| ages.is_worth_saying());
        if text::strip_ansi(finished.output).len() <= SHORT {
            // The output cannot say what is old. That nobody can is said once.
            let is_news = |ages: &&Ages| ages.has_excused() || ages.has_doubt() && cx.session.first_time("age unknown");
            format!("{heading}. {}", ages.filter(is_news)?.in_brief())
        } else {
            let next = next_step(diagnosis, finished.output);
            let next = ages.map_or(next.to_owned(), |ages| format!("{}\n{next}", ages.in_brief()));
            let ordered = ages.map(Ages::held_first);
            let room = LIMIT.saturating_sub(heading.len() + next.len() + 3);
            format!("{heading}:\n{}\n{next}", ordered.as_ref().unwrap_or(diagnosis).summary(&cx.workspace.root, room))
        }
    } else if finished.is_hidden() {
        format!("`{subject}` failed{hidden}, and the output that was kept does not say where.")
    } else {
        let buried = text::head(finished.output, finished.output.len().saturating_sub(VISIBLE_TAIL));
        let lines = Some(diagnose::error_lines(buried, LIMIT / 2)).filter(|lines| !lines.is_empty())?;
        format!("`{subject}` failed. The first errors, from further up its output:\n{lines}")
    };

    let job = if diagnosis.tests.is_empty() { finished.job() } else { Some(Job::Test) };
    let advice = text::clip(&secrets::redact(&advice), LIMIT).into_owned();
    let finding = Finding::new(CHECK, Verdict::Hint, advice).meta("failure_type", job.map_or("unknown", Job::name));
    Some(finding.meta("exit_code", finished.exit))
}

fn next_step(diagnosis: &Diagnosis, output: &str) -> &'static str {
    if diagnosis.lacks_module() {
        "A module is missing: check the import's path, then whether the dependency is installed."
    } else if !diagnosis.tests.is_empty() {
        "Start with the first, and run it alone until it passes."
    } else if diagnose::is_auto_fixable(output) {
        "The linter can fix some of these itself, with `--fix`."
    } else {
        "Start with the first: later errors often follow from it."
    }
}
