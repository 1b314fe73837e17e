//! The benchmark. `scripts/bench` builds the binaries and runs it; arguments choose parts.
//!
//! Every figure is the wall time of whole processes, as a ratio to a baseline that took turns with them in the same
//! run. It prints Markdown tables.

#[path = "../../tests/common/mod.rs"]
mod common;
mod journal;
mod measure;
mod parts;
mod peers;
mod rules;
mod stage;

use stage::Stage;

type Part = fn(&Stage);

const PARTS: [(&str, Part); 10] = [
    ("calls", parts::calls),
    ("sizes", parts::sizes),
    ("masking", parts::masking),
    ("lessons", parts::lessons),
    ("rules", rules::rules),
    ("peers", peers::peers),
    ("git", parts::git),
    ("journal", journal::journal),
    ("huge", journal::huge),
    ("streams", parts::streams),
];

fn main() {
    let mut args = std::env::args().skip(1).peekable();
    if args.next_if_eq(measure::PEAK_FLAG).is_some() {
        return measure::print_peak_memory(args);
    }
    let chosen: Vec<String> = args.filter(|arg| !arg.starts_with('-')).collect();
    if let Some(unknown) = chosen.iter().find(|name| PARTS.iter().all(|(part, _)| part != name)) {
        eprintln!("There is no part `{unknown}`. The parts are {:?}.", PARTS.map(|(name, _)| name));
        std::process::exit(2);
    }
    let stage = Stage::new(20_000, 100_000);
    for (_, part) in PARTS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name)) {
        part(&stage);
        println!();
    }
    assert_eq!(stage.world.faults(), "");
}
