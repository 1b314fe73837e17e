//! `go test`, with and without `-v`.

use std::collections::HashMap;

use super::Collector;
use crate::diagnose::Location;

pub(super) fn test(lines: &[&str], tests: &mut Collector) {
    // With -v a test's log comes before its verdict, under `=== RUN`, and is kept until that is known.
    let mut logs: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut running = None;
    // There are no totals. With -v every test of a package is listed, so they can be counted.
    let (mut is_verbose, mut passed, mut skipped) = (false, 0, 0);
    for (index, &raw) in lines.iter().enumerate() {
        let line = raw.trim_start();
        if let Some(name) = verdict(line, "--- FAIL: ") {
            running = None;
            if lines.get(index + 1).is_some_and(|next| is_subtest_of(name, next)) && !logs.contains_key(name) {
                tests.deselect();
                continue;
            }
            tests.select(name);
            logs.remove(name).unwrap_or_default().into_iter().for_each(|line| logged(line, tests));
        } else if let Some(event) = line.strip_prefix("=== ") {
            running = event.split_whitespace().nth(1);
            is_verbose |= event.starts_with("RUN ");
            tests.deselect();
        } else if let Some(name) = verdict(line, "--- PASS: ") {
            (running, passed) = (None, passed + 1);
            tests.pass(name);
            tests.deselect();
        } else if let Some(name) = verdict(line, "--- SKIP: ") {
            (running, skipped) = (None, skipped + 1);
            tests.skip(name);
            tests.deselect();
        } else if raw.starts_with("FAIL\t") || raw.starts_with("ok  \t") {
            tests.crashed |= raw.starts_with("FAIL") && tests.suite.is_empty() && !raw.ends_with("[build failed]");
            if raw.starts_with("ok") {
                // The package passed, so its tests only printed what looked like failures.
                tests.all.truncate(tests.all.len() - tests.suite.len());
            }
            if is_verbose {
                tests.total(passed, if raw.starts_with("FAIL") { tests.suite.len() } else { 0 }, skipped);
            }
            (logs, passed, skipped) = (HashMap::new(), 0, 0);
            tests.end_suite();
        } else if raw.starts_with("panic: ") && tests.current.is_some() {
            // A panic ends the package's whole test binary.
            tests.stopped_early = true;
            tests.current().into_iter().for_each(|test| test.location = None);
            tests.restart_message();
            tests.add_to_message(line.split(" [recovered").next().unwrap_or(line));
            tests.end_message();
        } else if let Some(frame) = raw.strip_prefix('\t') {
            Location::parse(frame.split(" +0x").next().unwrap_or(frame))
                .into_iter()
                .for_each(|location| tests.add_outer_frame(location));
        } else if raw.starts_with(' ') {
            match running {
                Some(name) => logs.entry(name).or_default().push(line),
                None => logged(line, tests),
            }
        }
    }
}

/// `--- FAIL: TestTotal (0.00s)`
fn verdict<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    line.strip_prefix(mark)?.split(' ').next()
}

/// A parent that logged nothing itself fails only because a subtest did.
fn is_subtest_of(parent: &str, line: &str) -> bool {
    let verdict = line.trim_start().strip_prefix("--- ").and_then(|rest| rest.split_once(": "));
    verdict.and_then(|(_, name)| name.strip_prefix(parent)).is_some_and(|rest| rest.starts_with('/'))
}

/// `cart_test.go:7: message`, or a further line of that message. Logs and failures look alike, and a test logs on its
/// way to failing, so the last message is the one kept.
fn logged(line: &str, tests: &mut Collector) {
    match Location::leading(line) {
        Some((location, message)) => {
            tests.restart_message();
            tests.add_inner_frame(location);
            tests.add_to_message(message);
        }
        None if line.starts_with("Error Trace:") => {}
        None => tests.add_to_message(line),
    }
}
