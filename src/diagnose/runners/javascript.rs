//! Jest, Vitest, Mocha, Bun, Playwright and Node's own runner.

use std::collections::HashSet;

use super::{Collector, Suites, is_time, numbered, without_time};
use crate::diagnose::{Location, count_of};

/// Headings that Jest marks like a failed test.
const JEST_NOTICES: &[&str] = &["Console", "Validation Warning:", "Deprecation Warning:", "Cannot log after tests"];

pub(super) fn jest(lines: &[&str], tests: &mut Collector) {
    let (mut file, mut suites) = ("", Suites::default());
    for &raw in lines {
        let line = raw.trim_start();
        suites.enter(raw);
        if let Some(rest) = line.strip_prefix("FAIL ").or_else(|| line.strip_prefix("PASS ")) {
            file = without_time(rest.trim_start());
            tests.deselect();
        } else if let Some(title) = raw.strip_prefix("  ● ") {
            match title {
                _ if JEST_NOTICES.iter().any(|notice| title.starts_with(notice)) => tests.deselect(),
                "Test suite failed to run" if !file.is_empty() => tests.select(file),
                _ => tests.select(title),
            }
        } else if let Some(title) = line.strip_prefix("✓ ").filter(|_| !file.is_empty()) {
            tests.pass_with_time(&suites.name(title, " › "));
        } else if let Some(title) = line.strip_prefix("○ skipped ").or_else(|| line.strip_prefix("✎ todo ")) {
            tests.skip(&suites.name(title, " › "));
        } else if line.starts_with("Tests: ") && line.ends_with(" total") {
            worded_totals(line, tests);
        } else {
            detail(line, tests);
        }
    }
}

/// `2 failed, 1 skipped, 1 passed`, as Jest and Vitest put it.
fn worded_totals(line: &str, tests: &mut Collector) {
    let count = |nouns| count_of(line, nouns);
    tests.total(count(&["passed"]), count(&["failed"]), count(&["skipped", "todo", "expected"]));
}

pub(super) fn vitest(lines: &[&str], tests: &mut Collector) {
    let found_before = tests.all.len();
    vitest_report(lines, tests);
    if tests.all.len() == found_before {
        vitest_progress(lines, tests);
    }
}

/// `❯ file (3 tests | 2 failed)`, and under it `× title 8ms`. Some versions leave the suite out of that title, so this
/// serves only where the report was cut off.
fn vitest_progress(lines: &[&str], tests: &mut Collector) {
    let mut file = None;
    for line in lines.iter().map(|line| line.trim_start()) {
        if let Some(rest) = line.strip_prefix("❯ ").filter(|rest| rest.contains(" failed")) {
            file = rest.split_once(" (").map(|(file, _)| file);
        } else if let (Some(file), Some(title)) = (file, line.strip_prefix("× ")) {
            tests.select(&format!("{file} > {}", vitest_title(title)));
        } else if let Some(message) = line.strip_prefix("→ ") {
            detail(message, tests);
        }
    }
}

/// `title 8ms (retry x1)` without what follows the title.
fn vitest_title(text: &str) -> &str {
    let text = text.rsplit_once(" (retry x").map_or(text, |(text, _)| text);
    text.rsplit_once(' ').filter(|(_, time)| is_time(time)).map_or(text, |(title, _)| title)
}

/// A test's full name, as the verbose reporter lists it. The default one leaves out the file, and may the suite.
fn vitest_listed<'a>(raw: &'a str, mark: &str) -> Option<&'a str> {
    raw.strip_prefix(mark).filter(|name| name.contains(" > "))
}

fn vitest_report(lines: &[&str], tests: &mut Collector) {
    for &raw in lines {
        let line = raw.trim_start();
        let title = raw.strip_prefix(" FAIL  ");
        if let Some(title) = title.filter(|title| title.contains(" > ") || title.ends_with(" ]")) {
            tests.select(title.split_once(" [ ").filter(|_| title.ends_with(" ]")).map_or(title, |(file, _)| file));
        } else if line.starts_with('⎯') {
            tests.deselect();
        } else if let Some(name) = vitest_listed(raw, " ✓ ") {
            tests.pass(vitest_title(name));
        } else if let Some(name) = vitest_listed(raw, " ↓ ").or_else(|| vitest_listed(raw, " □ ")) {
            tests.skip(name);
        } else if line.starts_with("Tests  ") && (line.ends_with(')') || line.ends_with("no tests")) {
            worded_totals(line, tests);
        } else if line == "- Expected" {
            tests.end_message();
        } else {
            detail(line, tests);
        }
    }
}

/// After `N failing`, each failure is numbered, and its title runs over indented lines up to a colon.
pub(super) fn mocha(lines: &[&str], tests: &mut Collector) {
    let mut title: Option<String> = None;
    let (mut in_report, mut in_totals, mut suites) = (false, false, Suites::default());
    let (mut follows_print, mut is_garbled) = (false, false);
    for &raw in lines {
        let mut line = raw.trim_start();
        // Indented lines that a test printed cannot be told from suites, so the names after them are unknown.
        is_garbled |= follows_print && line != raw && !line.starts_with(['✔', '✓', '-']);
        follows_print = !raw.is_empty() && line == raw;
        let count = outcome_count(raw);
        in_totals &= count.is_some();
        suites.enter(raw);
        if let Some((passed, "passing")) = count {
            (in_report, in_totals, is_garbled) = (false, true, false);
            tests.total(passed, 0, 0);
        } else if let Some((pending, "pending")) = count.filter(|_| in_totals) {
            tests.total(0, 0, pending);
        } else if let Some((failed, "failing")) = count.filter(|_| in_totals || raw == lines[0]) {
            in_report = true;
            tests.total(0, failed, 0);
        } else if let Some(title) = line.strip_prefix("✔ ").or_else(|| line.strip_prefix("✓ ")) {
            if !is_garbled {
                tests.pass_with_time(&suites.name(title, " "));
            }
        } else if let Some(title) = line.strip_prefix("- ").filter(|_| !in_report) {
            tests.skip(&suites.name(title, " "));
        } else if in_report {
            if let Some(rest) = raw.strip_prefix("  ").and_then(numbered) {
                (title, line) = (Some(String::new()), rest);
            }
            match (title.take(), line.strip_suffix(':')) {
                (Some(suites), Some(name)) => tests.select(&(suites + name)),
                (Some(suites), None) => title = Some(suites + line + " "),
                (None, _) if line == "+ expected - actual" => tests.end_message(),
                (None, _) => detail(line, tests),
            }
        }
    }
}

/// Playwright reports each test that ever failed, and then lists those that failed for good apart from the flaky ones.
pub(super) fn playwright(lines: &[&str], tests: &mut Collector) {
    let found_before = tests.all.len();
    let (mut outcome, mut flaky) = ("", HashSet::new());
    for (index, &raw) in lines.iter().enumerate() {
        let line = raw.trim_start();
        if let Some(name) = raw.strip_prefix("  ").and_then(numbered).and_then(playwright_name) {
            tests.select(&name);
        } else if let Some((count, said)) = outcome_count(raw).filter(|_| raw.len() - line.len() == 2) {
            outcome = said;
            let lists_tests = lines.get(index + 1).is_some_and(|next| playwright_name(next.trim_start()).is_some());
            match said {
                "failed" if lists_tests => tests.total(0, count, 0),
                "passed" | "flaky" => tests.total(count, 0, 0),
                "skipped" => tests.total(0, 0, count),
                "did not run" | "interrupted" => tests.stopped_early = true,
                _ => {}
            }
        } else if let Some(name) = playwright_listed(line, "✓ ") {
            tests.pass(&name);
        } else if let Some(name) = playwright_listed(line, "- ") {
            tests.skip(&name);
        } else if let Some(name) = playwright_name(line).filter(|_| outcome == "failed" || outcome == "flaky") {
            if outcome == "flaky" {
                flaky.insert(name);
            } else {
                tests.add(&name);
            }
        } else {
            detail(line.split(" // ").next().unwrap_or(line), tests);
        }
    }
    tests.end_suite();
    tests.all.extract_if(found_before.., |test| flaky.contains(&test.name)).for_each(drop);
}

/// `✓  4 cart.spec.js:7:3 › cart › opens (retry #1) (14ms)`
fn playwright_listed(line: &str, mark: &str) -> Option<String> {
    let (_number, text) = line.strip_prefix(mark)?.trim_start().split_once(' ')?;
    playwright_name(without_time(text).split(" (retry #").next()?)
}

/// `[chromium] › cart.spec.js:4:3 › cart › adds prices ───`, without the line and column, which edits move.
fn playwright_name(text: &str) -> Option<String> {
    let mut parts: Vec<&str> = text.trim_end_matches(['─', ' ']).split(" › ").collect();
    let places = parts[..parts.len() - 1].iter().take(2);
    let (at, location) = places.enumerate().find_map(|(at, part)| Some((at, Location::parse(part)?)))?;
    parts[at] = &location.file;
    Some(parts.join(" › "))
}

/// Bun prints the error first and names the test afterwards.
pub(super) fn bun(lines: &[&str], tests: &mut Collector) {
    let (mut start, mut in_totals) = (0, false);
    for (index, &line) in lines.iter().enumerate() {
        if let Some(title) = line.strip_prefix("(fail) ") {
            tests.select(without_time(title));
            let report = &lines[start..index];
            let caret = report.iter().position(|line| line.trim_start() == "^");
            report[caret.map_or(report.len(), |at| at + 1)..].iter().for_each(|line| detail(line.trim_start(), tests));
            start = index + 1;
        } else if let Some(title) = line.strip_prefix("(pass) ") {
            tests.pass_with_time(title);
            start = index + 1;
        } else if let Some(title) = line.strip_prefix("(skip) ").or_else(|| line.strip_prefix("(todo) ")) {
            tests.skip(without_time(title));
        }
        let count = outcome_count(line);
        in_totals = count.is_some_and(|(_, outcome)| in_totals || outcome == "pass" || index == 0);
        match count.filter(|_| in_totals) {
            Some((passed, "pass")) => tests.total(passed, 0, 0),
            Some((failed, "fail")) => tests.total(0, failed, 0),
            Some((skipped, "skip" | "todo" | "filtered out")) => tests.total(0, 0, skipped),
            _ => {}
        }
    }
}

/// The closing list of Node's default reporter. Before it, suites are marked just as tests are.
pub(super) fn node_spec(lines: &[&str], tests: &mut Collector) {
    let mut in_report = false;
    for &line in lines {
        let marked = line.trim_start().split_once(' ').filter(|(mark, _)| ["✔", "✖", "﹣", "⚠"].contains(mark));
        // Whatever its mark, a test that is skipped or left to do has a comment after its time.
        let set_aside = marked.and_then(|(_, title)| Some(&title[..title.find("s) # ")? + 2]));
        if let Some(total) = line.strip_prefix("ℹ ") {
            node_total(total, tests);
        } else if let Some(title) = set_aside {
            tests.skip(without_time(title));
            tests.deselect();
        } else if let Some(("✔", title)) = marked {
            tests.pass(without_time(title));
        } else if line == "✖ failing tests:" {
            in_report = true;
        } else if let Some(title) = line.strip_prefix("✖ ").filter(|_| in_report) {
            tests.select(without_time(title));
        } else if line.starts_with(' ') {
            detail(line.trim_start(), tests);
        }
    }
}

/// A line of Node's totals after its mark, such as `pass 3`. Returns whether it was one.
fn node_total(text: &str, tests: &mut Collector) -> bool {
    match text.split_once(' ').and_then(|(outcome, count)| Some((outcome, count.trim_start().parse().ok()?))) {
        Some(("pass", count)) => tests.total(count, 0, 0),
        Some(("fail" | "cancelled", count)) => tests.total(0, count, 0),
        Some(("skipped" | "skip" | "todo", count)) => tests.total(0, 0, count),
        _ => return false,
    }
    true
}

/// The Test Anything Protocol, with the YAML details and the totals that Node adds.
pub(super) fn tap(lines: &[&str], tests: &mut Collector) {
    let has_plan = lines.iter().any(|line| line.strip_prefix("1..").is_some_and(|it| it.parse::<usize>().is_ok()));
    // Among another runner's output, a stray `not ok` is only something that a test printed.
    if tests.tally.is_some() && !has_plan {
        return;
    }
    let mut has_totals = false;
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for (index, &raw) in lines.iter().enumerate() {
        let line = raw.trim_start();
        has_totals |= raw.strip_prefix("# ").is_some_and(|total| node_total(total, tests));
        let Some(text) = line.strip_prefix("not ").unwrap_or(line).strip_prefix("ok ") else { continue };
        // Other tools indent what a test printed. An indented subtest has details, where the plan is cut off.
        if !has_plan && raw != line && lines.get(index + 1).is_none_or(|next| next.trim_start() != "---") {
            continue;
        }
        let is_numbered = text.starts_with(|c: char| c.is_ascii_digit());
        let text = text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '-']);
        let (title, directive) = text.split_once(" # ").unwrap_or((text, ""));
        let title = title.rsplit_once(" in ").filter(|(_, time)| is_time(time)).map_or(title, |(title, _)| title);
        if directive.get(..4).is_some_and(|word| ["skip", "todo"].contains(&word.to_lowercase().as_str())) {
            skipped += 1;
            tests.skip(title);
            continue;
        } else if line.starts_with("ok ") {
            if is_numbered {
                passed += 1;
                tests.pass(title);
            }
            continue;
        }
        let below = lines[index + 1..].iter().map(|line| line.trim_start());
        let details =
            below.take_while(|line| *line != "..." && !line.starts_with("not ok ") && !line.starts_with("ok "));
        if details.clone().any(|line| line == "failureType: 'subtestsFailed'") {
            continue;
        }
        tests.end_suite();
        failed += 1;
        tests.select(title);
        tests.end_message();
        details.for_each(|line| tap_detail(line, tests));
    }
    if has_plan && !has_totals && passed + failed + skipped > 0 {
        tests.total(passed, failed, skipped);
    }
}

fn tap_detail(line: &str, tests: &mut Collector) {
    let unquote = |value: &str| value.trim_matches(['\'', '"']).to_owned();
    match line.split_once(": ") {
        Some(("location", value)) => {
            Location::parse(&unquote(value)).into_iter().for_each(|location| tests.add_outer_frame(location))
        }
        Some(("error", "|-")) => tests.restart_message(),
        Some(("error", value)) => {
            tests.restart_message();
            tests.add_to_message(&unquote(value));
        }
        Some(("code" | "name" | "stack", _)) => tests.end_message(),
        _ => tests.add_to_message(line),
    }
}

/// A line of an error report: the message, then perhaps a source excerpt, then the stack.
fn detail(line: &str, tests: &mut Collector) {
    if tests.current.is_none() {
        return;
    }
    if let Some(location) = Location::of_frame(line) {
        tests.end_message();
        tests.add_outer_frame(location);
    } else if line.starts_with("at ") || is_excerpt(line) {
        tests.end_message();
    } else {
        tests.add_to_message(line.trim_end_matches(" // Object.is equality"));
    }
}

/// `> 4 |   expect(…)`
fn is_excerpt(line: &str) -> bool {
    line.split_once('|').is_some_and(|(number, _)| number.trim_matches(['>', ' ']).parse::<u32>().is_ok())
}

/// `  3 passing (2s)`: Mocha, Bun and Playwright give their totals a line for each outcome.
fn outcome_count(raw: &str) -> Option<(usize, &str)> {
    let (count, outcome) = without_time(raw.strip_prefix(' ')?.trim_start()).split_once(' ')?;
    Some((count.parse().ok()?, outcome))
}
