//! Maven's Surefire and Gradle.

use super::Collector;
use crate::diagnose::{Location, count_after, count_of};

/// Surefire reports each failure as it happens, and again under `Results:`. The two spell its name differently, so
/// the closing list is read, and the reports only where that list was cut off.
pub(super) fn maven(lines: &[&str], tests: &mut Collector) {
    let (found_before, mut in_list) = (tests.all.len(), false);
    for &line in lines {
        let text = without_level(line);
        if text == "Failures:" || text == "Errors:" {
            in_list = line.starts_with("[ERROR]");
        } else if is_maven_total(text) {
            let count = |labels| count_after(text, labels);
            tests.total_of(count(&["run"]), count(&["Failures", "Errors"]), count(&["Skipped"]));
            tests.end_suite();
            in_list = false;
        } else if text == "No tests to run." || text == "Tests are skipped." {
            tests.total(0, 0, 0);
        } else if text == "Flakes:" {
            in_list = false;
        } else if let Some(entry) = line.strip_prefix("[ERROR]   ").filter(|it| in_list && !it.starts_with("Run ")) {
            listed(entry, tests);
        } else if text.starts_with("The forked VM terminated") || text.starts_with("Crashed tests:") {
            tests.crashed = true;
        } else if text.ends_with(". SKIPPED") {
            // A module that comes after the one that failed.
            tests.stopped_early = true;
        }
    }
    if tests.all.len() == found_before && !lines.iter().any(|line| is_maven_total(without_level(line))) {
        maven_reports(lines, tests);
    }
}

/// The total of a module. That of one class goes on to give its time.
fn is_maven_total(text: &str) -> bool {
    text.starts_with("Tests run: ") && text.contains(", Failures: ") && !text.contains("Time elapsed")
}

fn without_level(line: &str) -> &str {
    ["[ERROR] ", "[WARNING] ", "[INFO] "].iter().find_map(|level| line.strip_prefix(level)).unwrap_or(line)
}

/// `CartTest.addsPrices:8->helper:20 expected:<5> but was:<6>`
fn listed(entry: &str, tests: &mut Collector) {
    let (place, message) = entry.split_once(' ').unwrap_or((entry, ""));
    let (name, lines) = place.split_once(':').unwrap_or((place, ""));
    // Each set of parameters that fails has an entry, all under one name.
    tests.end_suite();
    tests.select(name);
    tests.add_to_message(message.trim_start_matches("» "));
    if let (Some((class, _)), Some(Ok(line))) = (name.rsplit_once('.'), lines.split("->").next().map(str::parse)) {
        // Surefire gives the class and not its file.
        let class = class.rsplit(['.', '>']).next().unwrap_or(class);
        tests.add_outer_frame(Location::new(class, line, None));
    }
    tests.deselect();
}

/// `addsPrices(shop.CartTest)  Time elapsed: 0 s  <<< FAILURE!` or `shop.CartTest.addsPrices -- Time elapsed: …`
fn maven_reports(lines: &[&str], tests: &mut Collector) {
    for (index, line) in lines.iter().map(|line| without_level(line)).enumerate() {
        let is_failure = line.ends_with("<<< FAILURE!") || line.ends_with("<<< ERROR!");
        let Some((head, _)) = line.split_once(" Time elapsed").filter(|_| is_failure && !line.starts_with("Tests run"))
        else {
            continue;
        };
        let head = head.trim_end_matches([' ', '-']);
        let by_brackets = head.strip_suffix(')').and_then(|head| head.split_once('('));
        let Some((class, method)) = by_brackets.map(|(method, class)| (class, method)).or(head.rsplit_once('.')) else {
            continue;
        };
        tests.select(&format!("{}.{method}", class.rsplit('.').next().unwrap_or(class)));
        tests.add_to_message(lines.get(index + 1).unwrap_or(&""));
    }
}

/// `CartTest > addsPrices FAILED`, and under it `java.lang.AssertionError at CartTest.java:8`.
pub(super) fn gradle(lines: &[&str], tests: &mut Collector) {
    for &line in lines {
        let listed =
            |verdict| line.strip_suffix(verdict).filter(|it| it.contains(" > ") && !it.starts_with(['>', ' ']));
        if let Some(name) = listed(" FAILED") {
            tests.select(name);
        } else if let Some(name) = listed(" PASSED") {
            tests.pass(name);
            tests.deselect();
        } else if let Some(name) = listed(" SKIPPED") {
            tests.skip(name);
            tests.deselect();
        } else if line.starts_with("BUILD SUCCESSFUL in ") {
            // Gradle prints totals only after a failure.
            tests.confirm();
        } else if is_gradle_total(line) {
            let count = |nouns| count_of(line, nouns);
            tests.total_of(count(&["test", "tests"]), count(&["failed"]), count(&["skipped"]));
            tests.end_suite();
        } else if let Some(detail) = line.strip_prefix("    ").filter(|_| tests.current.is_some()) {
            let located = detail.rsplit_once(" at ").and_then(|(error, at)| Some((error, Location::parse(at)?)));
            tests.add_to_message(located.as_ref().map_or(detail, |(error, _)| error));
            tests.end_message();
            located.into_iter().for_each(|(_, location)| tests.add_outer_frame(location));
        } else {
            tests.deselect();
        }
    }
}

/// `4 tests completed, 2 failed, 1 skipped`
fn is_gradle_total(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit())
        && (line.contains(" tests completed, ") || line.contains(" test completed, "))
}
