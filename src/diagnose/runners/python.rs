//! pytest and unittest.

use std::collections::{HashMap, VecDeque};

use super::{Collector, is_time};
use crate::diagnose::{FailedTest, Location, count_of};

/// pytest heads a traceback with a short name, and gives the full node id only in its lists, so the two are read
/// apart and then joined.
pub(super) fn pytest(lines: &[&str], tests: &mut Collector) {
    let mut tracebacks: HashMap<String, VecDeque<FailedTest>> = HashMap::new();
    let mut headings = Vec::new();
    for traceback in pytest_tracebacks(lines) {
        headings.push(traceback.name.clone());
        tracebacks.entry(traceback.name.clone()).or_default().push_back(traceback);
    }
    for &line in lines {
        if let Some((id, message)) = listed(line, &["FAILED", "ERROR"]) {
            tests.select(id);
            match tracebacks.get_mut(&heading_of(id)).filter(|_| tests.is_message_open).and_then(VecDeque::pop_front) {
                Some(traceback) => adopt(traceback, tests),
                None => tests.add_to_message(message),
            }
        } else if let Some((id, _)) = listed(line, &["PASSED", "XPASS"]) {
            tests.pass(id);
        } else if let Some((id, _)) = listed(line, &["SKIPPED", "XFAIL"]) {
            tests.skip(id);
        } else if is_pytest_total(line) {
            let count = |nouns| count_of(line, nouns);
            let skipped = count(&["skipped", "deselected", "xfailed"]);
            tests.total(count(&["passed", "xpassed"]), count(&["failed", "error", "errors"]), skipped);
        } else if line.starts_with("!!!") && (line.contains(" stopping after ") || line.contains(" Interrupted: ")) {
            tests.stopped_early = true;
        }
    }
    for heading in headings {
        if let Some(traceback) = tracebacks.get_mut(&heading).and_then(VecDeque::pop_front) {
            tests.select(&heading);
            adopt(traceback, tests);
        }
    }
}

fn adopt(traceback: FailedTest, tests: &mut Collector) {
    if let Some(test) = tests.current() {
        (test.location, test.message) = (traceback.location, traceback.message);
    }
}

fn pytest_tracebacks(lines: &[&str]) -> Vec<FailedTest> {
    let mut found = Collector::default();
    for &line in lines {
        if let Some(heading) = line.strip_prefix("_").filter(|_| line.ends_with('_')).and_then(traceback_heading) {
            found.end_suite();
            found.select(heading);
        } else if line.starts_with("===") || line.starts_with("---") {
            found.deselect();
        } else if let Some(text) = line.strip_prefix("E  ") {
            found.add_to_message(text.trim_start().trim_start_matches("+ "));
        } else if let Some((location, _)) = Location::leading(line) {
            found.add_inner_frame(location);
        }
    }
    // Other tools draw headings with underscores too, and so does pytest for tests that passed.
    found.all.retain(|test| !test.message.is_empty());
    found.all
}

/// `____ ERROR at setup of test_saves ____`, but not the `_ _ _ _` between frames.
fn traceback_heading(line: &str) -> Option<&str> {
    let heading = line.trim_matches('_').strip_prefix(' ')?.strip_suffix(' ')?;
    let phases = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "];
    let name = phases.iter().find_map(|phase| heading.strip_prefix(phase)).unwrap_or(heading);
    (!name.starts_with("_ ")).then_some(name)
}

/// `tests/a.py::TestPrice::test_known[x]` is headed `TestPrice.test_known[x]`.
fn heading_of(id: &str) -> String {
    let name = id.split_once("::").map_or(id, |(_, name)| name);
    let (path, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    path.replace("::", ".") + parameters
}

/// A test with one of `verdicts`, and its message: `FAILED id - message` in the short summary, and in verbose progress
/// `id FAILED [ 25%]`, `id SKIPPED (why) [ 25%]` or xdist's `[gw0] [ 25%] FAILED id`.
fn listed<'a>(line: &'a str, verdicts: &[&str]) -> Option<(&'a str, &'a str)> {
    let line = line.strip_prefix("[gw").and_then(|rest| rest.split_once("%] ")).map_or(line, |(_, rest)| rest);
    let (id, message) = match line.split_once(' ').filter(|(verdict, _)| verdicts.contains(verdict)) {
        Some((_, rest)) => {
            // Parameters may hold the separator.
            let in_parameters = |at: usize| rest[..at].contains('[') && !rest[..at].ends_with(']');
            let end = rest.match_indices(" - ").map(|(at, _)| at).take(16).find(|&at| !in_parameters(at));
            end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 3..]))
        }
        None if line.contains(".py") => {
            let progress =
                line.strip_suffix("%]").and_then(|line| line.rsplit_once('[')).map_or(line, |(rest, _)| rest);
            let before = |verdict: &&str| {
                let (id, after) = progress.trim_end().rsplit_once(verdict)?;
                id.strip_suffix(' ').filter(|_| after.is_empty() || after.starts_with(" ("))
            };
            (verdicts.iter().find_map(before)?, "")
        }
        None => return None,
    };
    let file = id.split("::").next()?;
    (file.ends_with(".py") && !file.contains(' ')).then_some((id, message))
}

/// `== 2 failed, 1 passed in 0.03s ==`, with or without the rules.
fn is_pytest_total(line: &str) -> bool {
    const OUTCOMES: &[&str] = &["passed", "failed", "error", "errors", "skipped", "deselected", "xfailed", "xpassed"];
    let line = line.trim_matches(['=', ' ']);
    let may_be = line.starts_with(|c: char| c.is_ascii_digit()) || line.starts_with("no tests ran");
    let Some((counts, time)) = may_be.then(|| line.rsplit_once(" in ")).flatten() else { return false };
    // The time always has a fraction, which tells this line from a log's `2 failed in 3s`.
    let time = time.split(" (").next().unwrap_or(time);
    is_time(time) && time.contains('.') && (counts == "no tests ran" || count_of(counts, OUTCOMES) > 0)
}

pub(super) fn unittest(lines: &[&str], tests: &mut Collector) {
    let (mut in_traceback, mut ran) = (false, None);
    for (index, &line) in lines.iter().enumerate() {
        let after_rule = index > 0 && lines[index - 1].starts_with("======");
        let heading = line.strip_prefix("FAIL: ").or_else(|| line.strip_prefix("ERROR: "));
        if let Some(heading) = heading.filter(|heading| after_rule && heading.contains(" (")) {
            tests.select(&dotted_name(heading));
            tests.end_message();
        } else if let Some(counts) = unittest_verdict(line).filter(|_| ran.is_some() || line.starts_with("FAILED")) {
            let count = |kinds: &[&str]| {
                let counts = counts.split(", ").filter_map(|count| count.split_once('='));
                let counts = counts.filter(|(kind, _)| kinds.contains(kind));
                counts.filter_map(|(_, number)| number.parse().ok()).fold(0, usize::saturating_add)
            };
            let failed = count(&["failures", "errors", "unexpected successes"]);
            match ran.take() {
                Some(all) => tests.total_of(all, failed, count(&["skipped", "expected failures"])),
                None => tests.count(failed),
            }
        } else if let Some((heading, verdict)) = line.split_once(" ... ") {
            // A test with a docstring has its name on the line above, and the docstring here.
            let is_name =
                |text: &&str| text.ends_with(')') && text.split(' ').nth(1).is_some_and(|it| it.starts_with('('));
            match [heading, lines[index.saturating_sub(1)]].into_iter().find(is_name).map(dotted_name) {
                Some(name) if verdict == "ok" => tests.pass(&name),
                Some(name) if verdict.starts_with("skipped") || verdict == "expected failure" => tests.skip(&name),
                _ => {}
            }
        } else if let Some(location) = python_frame(line) {
            in_traceback = true;
            tests.add_inner_frame(location);
        } else if in_traceback && !line.starts_with(' ') {
            in_traceback = false;
            tests.restart_message();
            tests.add_to_message(line);
        } else if line.starts_with("Ran ") && line.contains(" in ") {
            ran = Some(count_of(line, &["test", "tests"]));
            tests.deselect();
        }
    }
}

/// The counts in `FAILED (failures=1, skipped=2)`, which are none for a bare `OK`.
fn unittest_verdict(line: &str) -> Option<&str> {
    let rest = ["OK", "FAILED", "NO TESTS RAN"].iter().find_map(|verdict| line.strip_prefix(verdict))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(" (")?.strip_suffix(')') }
}

/// `test_x (module.Class.test_x) (i=1)` becomes `module.Class.test_x (i=1)`. Before Python 3.11 the part in
/// brackets ends at the class.
fn dotted_name(heading: &str) -> String {
    let parts = heading.split_once(" (").and_then(|(method, rest)| Some((method, rest.split_once(')')?)));
    match parts {
        Some((method, (path, subtest))) if path.ends_with(method) => format!("{path}{subtest}"),
        Some((method, (path, subtest))) => format!("{path}.{method}{subtest}"),
        None => heading.to_owned(),
    }
}

/// `  File "cart.py", line 9, in price`
fn python_frame(line: &str) -> Option<Location> {
    let (file, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
    Some(Location::new(file, rest.split(',').next()?.parse().ok()?, None))
}
