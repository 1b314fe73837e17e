//! `cargo test` and `cargo nextest`, which wraps the same harness.

use super::Collector;
use crate::diagnose::{Location, count_of};

/// How nextest says that a test did not pass.
const NEXTEST_FAILURES: &[&str] = &["FAIL", "TIMEOUT", "ABORT", "SIGABRT", "SIGSEGV", "SIGBUS", "SIGILL", "LEAK-FAIL"];

pub(super) fn libtest(lines: &[&str], tests: &mut Collector) {
    let (mut in_closing_list, mut seen_harness, mut ran_every_target) = (false, false, false);
    let mut target_failed = false;
    for &raw in lines {
        let line = raw.trim_start();
        in_closing_list = line == "failures:" || (in_closing_list && line.len() < raw.len());
        if line == "failures:" {
            seen_harness = true;
            tests.deselect();
        } else if in_closing_list {
            select(line, tests);
            tests.deselect();
        } else if let Some((name, verdict)) = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... ")) {
            let name = [" - should panic", " - compile fail", " - compile"]
                .iter()
                .fold(name, |name, kind| name.trim_end_matches(kind));
            match verdict.split([',', ' ']).next() {
                Some("FAILED") => select(name, tests),
                Some("ok") => tests.pass(without_line(name)),
                Some("ignored") => tests.skip(without_line(name)),
                _ => {}
            }
            tests.deselect();
        } else if let Some(name) = line.strip_suffix(" --- FAILED") {
            select(name, tests);
            tests.deselect();
        } else if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            select(name, tests);
        } else if let Some((status, name)) = nextest_verdict(line) {
            match status {
                "PASS" | "LEAK" => tests.pass(name),
                "SKIP" => tests.skip(name),
                _ if NEXTEST_FAILURES.contains(&status) => tests.add(name),
                _ => {}
            }
            seen_harness = true;
        } else if line.starts_with("test result: ") {
            if raw.starts_with(' ') {
                // Nextest indents each test's own harness, and prints that test's stderr next.
                tests.current = tests.all.len().checked_sub(1).filter(|_| line.contains("FAILED"));
            } else {
                let count = |nouns| count_of(line, nouns);
                tests.total(count(&["passed"]), count(&["failed"]), count(&["ignored", "filtered"]));
                tests.end_suite();
            }
        } else if line.starts_with("Summary [") {
            let count = |nouns| count_of(line, nouns);
            tests.total(count(&["passed"]), count(&["failed", "timed"]), count(&["skipped"]));
            tests.stopped_early |= line.contains('/');
        } else if line.starts_with("process didn't exit successfully") && line.contains("(signal: ") {
            tests.crashed = true;
        } else if line.starts_with("error: test failed") {
            target_failed = true;
        } else if line.starts_with("error: ") && (line.ends_with("target failed:") || line.ends_with("targets failed:"))
        {
            ran_every_target = true;
        } else if seen_harness {
            detail(line, tests);
        }
    }
    tests.stopped_early |= target_failed && !ran_every_target;
}

/// A line of a failed test's captured output. What it printed before it panicked gives way to the panic.
fn detail(line: &str, tests: &mut Collector) {
    let panic = line.strip_prefix("thread '").and_then(|rest| rest.split_once(" panicked at "));
    if let Some((location, _)) = panic.and_then(|(_, location)| Location::leading(location)) {
        tests.restart_message();
        tests.add_inner_frame(location);
    } else if line.starts_with("Error: ") || line.starts_with("note: test did not panic") {
        tests.restart_message();
        tests.add_to_message(line);
    } else if line.is_empty() || line.starts_with("note: ") || line == "stack backtrace:" {
        tests.end_message();
    } else {
        tests.add_to_message(line);
    }
}

fn select(printed: &str, tests: &mut Collector) {
    tests.select_as(printed, without_line(printed));
}

/// A doc test is called `src/lib.rs - total (line 1)`.
fn without_line(name: &str) -> &str {
    name.rsplit_once(" (line ").map_or(name, |(name, _)| name.trim_end_matches(" -"))
}

/// The status and the name in `FAIL [   0.007s] (2/5) crate tests::name` or `TRY 2 PASS [ …`.
fn nextest_verdict(line: &str) -> Option<(&str, &str)> {
    let (status, rest) = line.split_once(" [")?;
    let (time, test) = rest.split_once("] ")?;
    let status = status.strip_prefix("TRY ").and_then(|rest| rest.split(' ').nth(1)).unwrap_or(status);
    let is_status = status.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'-');
    (is_status && (time.ends_with('s') || status == "SKIP")).then_some((status, test.rsplit(' ').next()?))
}
