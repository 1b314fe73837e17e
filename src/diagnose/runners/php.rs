//! PHPUnit.

use super::{Collector, numbered};
use crate::diagnose::{Location, count_after, count_of};

/// Each kind of outcome has a numbered list, under a heading such as `There were 2 failures:`.
pub(super) fn phpunit(lines: &[&str], tests: &mut Collector) {
    let mut in_failures = false;
    for &line in lines {
        if line.starts_with("There was 1 ") || line.starts_with("There were ") {
            in_failures = [" failure:", " failures:", " error:", " errors:"].iter().any(|end| line.ends_with(end));
            tests.deselect();
        } else if is_phpunit_total(line) {
            let count = |labels| count_after(line, labels);
            tests.total_of(count(&["Tests"]), count(&["Failures", "Errors"]), count(&["Skipped", "Incomplete"]));
            in_failures = false;
        } else if line == "No tests executed!" || (line.starts_with("OK (") && line.contains(" assertion")) {
            tests.total(count_of(line, &["test", "tests"]), 0, 0);
        } else if let Some(name) = numbered(line).filter(|_| in_failures) {
            // The values of a data set follow its name, and change when the test is corrected.
            tests.select(name.split_once(" (").filter(|_| name.contains(" with data ")).map_or(name, |it| it.0));
        } else if let Some(location) = Location::parse(line) {
            tests.end_message();
            tests.add_outer_frame(location);
        } else if line.is_empty() || line.starts_with("--- Expected") {
            tests.end_message();
        } else {
            tests.add_to_message(line);
        }
    }
}

/// `Tests: 4, Assertions: 2, Errors: 1, Failures: 1, Skipped: 1.`
fn is_phpunit_total(line: &str) -> bool {
    line.starts_with("Tests: ") && line.contains(", Assertions: ")
}
