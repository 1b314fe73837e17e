//! Tells a failure from something that a passing test printed, or from a try that was repeated and passed.

use super::{Diagnosis, compilers, runners};

/// Runners print little after their totals.
const MAX_AFTER_TOTALS: usize = 40;

/// How the runners that announce a run do so. From there to the totals, a line is theirs or a test's.
const OPENINGS: &[&str] = &[
    "running ",
    "test session starts",
    "RUN  v",
    "bun test v",
    "PHPUnit ",
    "Running ",
    "Test run for ",
    "[INFO] Running ",
];

/// Where the totals count no failure, takes out of `found` what only looks like one.
pub(super) fn drop_from(found: &mut Diagnosis, lines: &[&str]) {
    if !found.names_failure() || found.counted > 0 || found.crashed || found.tally.is_none_or(|it| it.ran == 0) {
        return;
    }
    // A failure after the last totals is that of another run, whose own totals were cut off.
    let mut ends = (0..lines.len()).rev().take(MAX_AFTER_TOTALS).map(|start| runners::read(&lines[start..]));
    if let Some(end) = ends.find(|end| end.tally.is_some()) {
        found.tests = end.tests;
    }
    if found.errors().next().is_some() {
        found.problems = compilers::read(&outside_runs(lines));
    }
}

/// The lines that do not stand between a runner's opening and its totals. A compiler or linter may have run there.
fn outside_runs<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let (mut kept, mut opened_at) = (Vec::new(), None);
    for &line in lines {
        let text = line.trim_start_matches(['=', ' ']);
        let opening = OPENINGS.iter().find(|opening| text.starts_with(*opening));
        // A script may say `Running the linter`, where a runner counts its tests.
        let is_counted = |opening: &str| text[opening.len()..].starts_with(|c: char| c.is_ascii_digit());
        if opening.is_some_and(|it| !it.eq_ignore_ascii_case("running ") || (is_counted(it) && text.contains(" test")))
        {
            opened_at = Some(kept.len());
        }
        kept.push(line);
        if let Some(start) = opened_at.take_if(|_| runners::read(&[line]).tally.is_some()) {
            kept.truncate(start);
        }
    }
    kept
}
