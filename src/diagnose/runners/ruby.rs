//! RSpec.

use super::{Collector, numbered};
use crate::diagnose::{Location, count_of};

pub(super) fn rspec(lines: &[&str], tests: &mut Collector) {
    let mut section = "";
    for &raw in lines {
        let line = raw.trim_start();
        if raw == "Failures:" || raw.starts_with("Pending: ") || raw.starts_with("Finished in ") {
            section = raw.split([':', ' ']).next().unwrap_or(raw);
            tests.deselect();
        } else if is_rspec_total(raw) {
            let outside = count_of(raw, &["error", "errors"]);
            // A file that cannot be loaded keeps every example from running.
            tests.crashed |= outside > 0;
            tests.count(outside);
            let count = |nouns| count_of(raw, nouns);
            tests.total_of(count(&["example", "examples"]), count(&["failure", "failures"]), count(&["pending"]));
        } else if let Some((place, name)) = raw.strip_prefix("rspec ").and_then(|rest| rest.split_once(" # ")) {
            select(name, tests);
            Location::parse(place).into_iter().for_each(|location| tests.add_outer_frame(location));
            tests.deselect();
        } else if let Some(name) = raw.strip_prefix("  ").and_then(numbered) {
            match section {
                "Failures" => select(name, tests),
                "Pending" => tests.skip(without_line(name)),
                _ => {}
            }
        } else if let Some(frame) = line.strip_prefix("# ") {
            tests.end_message();
            let location = Location::parse(frame.split(":in ").next().unwrap_or(frame));
            location.into_iter().for_each(|location| tests.add_outer_frame(location));
        } else if !line.starts_with("Failure/Error:") && !line.starts_with("(compared using") {
            tests.add_to_message(line);
        }
    }
}

fn select(printed: &str, tests: &mut Collector) {
    tests.select_as(printed, without_line(printed));
}

/// An example with no description is called `cart example at ./spec/cart_spec.rb:4`.
fn without_line(name: &str) -> &str {
    name.rsplit_once(':').filter(|(start, _)| start.contains("example at ")).map_or(name, |(start, _)| start)
}

/// `4 examples, 2 failures, 1 pending`
fn is_rspec_total(line: &str) -> bool {
    let mut words = line.split(' ');
    words.next().is_some_and(|count| count.parse::<usize>().is_ok())
        && matches!(words.next(), Some("example," | "examples,"))
        && words.nth(1).is_some_and(|noun| noun.starts_with("failure"))
}
