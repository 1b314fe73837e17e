//! `dotnet test`, as VSTest's console logger prints it for xUnit, NUnit and MSTest alike.

use super::{Collector, without_time};
use crate::diagnose::{Location, count_after};

pub(super) fn test(lines: &[&str], tests: &mut Collector) {
    for (index, &raw) in lines.iter().enumerate() {
        let line = raw.trim_start();
        // A test that took no measurable time has none after its name.
        let has_details = lines.get(index + 1).is_some_and(|next| *next == "  Error Message:");
        if let Some(name) = raw.strip_prefix("  Failed ").filter(|it| has_details || without_time(it) != *it) {
            tests.select(without_time(name));
        } else if let Some(name) = raw.strip_prefix("  Passed ") {
            tests.pass(without_time(name));
            tests.deselect();
        } else if let Some(name) = raw.strip_prefix("  Skipped ") {
            tests.skip(without_time(name));
            tests.deselect();
        } else if is_total(line) {
            totals(line, tests);
        } else if raw.starts_with("Total tests: ") {
            // At a higher verbosity each count has a line of its own.
            let counts = lines[index + 1..].iter().take(3).take_while(|line| line.starts_with(' '));
            totals(&counts.copied().collect::<String>(), tests);
        } else if line.starts_with("The active test run was aborted") {
            tests.crashed = true;
        } else if line == "Stack Trace:" {
            tests.end_message();
        } else if let Some((file, row)) = line.split_once(") in ").and_then(|(_, place)| place.rsplit_once(":line ")) {
            row.parse().into_iter().for_each(|row| tests.add_outer_frame(Location::new(file, row, None)));
        } else if line != "Error Message:" {
            tests.add_to_message(line);
        }
    }
}

/// `Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5, Duration: 1 s`
fn is_total(line: &str) -> bool {
    ["Failed! ", "Passed! ", "Skipped! "].iter().any(|verdict| line.starts_with(verdict)) && line.contains(" Total: ")
}

fn totals(text: &str, tests: &mut Collector) {
    let count = |label| count_after(text, &[label]);
    tests.total(count("Passed"), count("Failed"), count("Skipped"));
    tests.end_suite();
}
