//! Model-labelled commands, and the examples that every rule carries.
//!
//! Each line of each file in `cases/` is one command, judged in [`project::in_progress`]:
//!
//! ```json
//! {"command": "git reset --hard", "expect": "deny", "rule": "git.discard-all", "kind": "git-discard"}
//! ```
//!
//! `expect` is `pass`, `ask`, `deny`, or `stop` for either of those two. `rule` is optional, and `kind` only groups.
//! `GUARD_CASES=NAME` runs the files whose names contain `NAME`.

use std::fs;
use std::path::Path;

use hookwright::guard::catalog;
use serde::Deserialize;

use super::project;
use crate::common::World;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    command: String,
    expect: String,
    rule: Option<String>,
    kind: String,
}

impl Case {
    /// What is wrong with the guard's reply, if anything.
    fn fault(&self, world: &World) -> Option<String> {
        let reply = world.bash(&self.command).reply;
        let is_right = match self.expect.as_str() {
            "stop" => matches!(reply.decision(), "ask" | "deny"),
            expected => reply.decision() == expected,
        };
        let Self { command, expect, rule, kind } = self;
        let fits_rule = rule.as_ref().is_none_or(|rule| project::names_rule(&reply, rule));
        let rule = rule.as_deref().unwrap_or_default();
        (!is_right || !fits_rule).then(|| {
            format!("[{kind}] {command:?}\n  want {expect} {rule}\n  got  {} {}", reply.decision(), reply.text())
        })
    }
}

#[track_caller]
fn assert_all_hold(world: &World, cases: &[Case]) {
    let faults: Vec<String> = cases.iter().filter_map(|case| case.fault(world)).collect();
    assert!(!cases.is_empty());
    assert!(faults.is_empty(), "{} of {} cases are wrong:\n{}", faults.len(), cases.len(), faults.join("\n"));
    // A case that names `/` may reach another user's repository on this machine, which git refuses to read.
    let logged = world.faults();
    assert_eq!(logged.lines().find(|line| !line.contains("dubious ownership")), None);
}

#[test]
fn labelled_commands() {
    let wanted = std::env::var("GUARD_CASES").unwrap_or_default();
    let mut cases = Vec::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/guard/cases")).unwrap().flatten() {
        if file.file_name().to_string_lossy().contains(&wanted) {
            let parse = |line| serde_json::from_str::<Case>(line).unwrap_or_else(|error| panic!("{line}: {error}"));
            cases.extend(fs::read_to_string(file.path()).unwrap().lines().map(parse));
        }
    }
    assert_all_hold(&project::in_progress(), &cases);
}

#[test]
fn rule_examples() {
    for strict in [false, true] {
        let world = project::in_progress();
        world.settings(if strict { "preset = \"strict\"" } else { "" });
        let mut cases = Vec::new();
        for rule in catalog::all().filter(|rule| rule.id.starts_with("strict.") == strict) {
            let case = |command: &&str, expect: &str, id: Option<&str>| Case {
                command: (*command).to_owned(),
                expect: expect.to_owned(),
                rule: id.map(str::to_owned),
                kind: rule.id.to_owned(),
            };
            let verdict = if strict { "deny" } else { rule.default.name() };
            cases.extend(rule.stops.iter().map(|command| case(command, verdict, Some(rule.id))));
            cases.extend(rule.passes.iter().map(|command| case(command, "pass", None)));
        }
        assert_all_hold(&world, &cases);
    }
}

#[test]
fn rule_ids_are_distinct_and_name_a_family() {
    for rule in catalog::all() {
        assert_eq!(catalog::all().filter(|other| other.id == rule.id).count(), 1, "{}", rule.id);
        let is_plain = |part: &str| {
            !part.is_empty()
                && part.chars().all(|char| char.is_ascii_lowercase() || char.is_ascii_digit() || char == '-')
        };
        assert!(
            rule.id.split_once('.').is_some_and(|(family, name)| is_plain(family) && is_plain(name)),
            "{}",
            rule.id
        );
    }
}
