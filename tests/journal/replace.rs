//! The features that read the journal: the stop gate, the linters and the memory.

use crate::common::{World, assert_contains};

const RED: &str = "FAILED tests/a.py::test_total\n1 failed, 2 passed";

/// A turn has begun under a gate whose tests only count their runs.
fn gated(world: World, more: &str) -> World {
    world.settings(&format!("stop.test = 'echo run >> ~/runs'\n{more}"));
    world.write("~/runs", "");
    world.prompt("Go.");
    world
}

/// Whether the gate runs the tests at a stop after the agent has run `script`.
fn is_tested_after(world: &World, script: &str) -> bool {
    let before = world.read("~/runs");
    world.agent_runs(script);
    assert_eq!((world.stop().decision(), world.faults().as_str()), ("pass", ""));
    world.read("~/runs") != before
}

#[test]
fn the_gate_counts_the_same_files_however_the_journal_is_set() {
    for setting in ["", "journal.saves = 'each-turn'", "journal.saves = 'off'", "journal.exclude = ['src']"] {
        let world = World::new();
        world.write(".gitignore", "*.sqlite\n.env\nchecked-out/\n");
        let world = gated(world, setting);
        for (script, counts) in [
            ("true", false),
            ("echo row > src/test.sqlite && echo x > coverage.xml", false),
            ("git clone -q . checked-out", false),
            ("echo more >> src/app.py", true),
            ("echo new > src/new.py", true),
            ("git add . && git commit -qm work", false),
            ("echo DEBUG=1 > .env", true),
        ] {
            // Once it is tracked, a report is a source like any other.
            world.sh("rm -f coverage.xml");
            assert_eq!(is_tested_after(&world, script), counts, "{setting}: {script}");
        }
    }
}

#[test]
fn with_the_journal_off_the_gate_copies_nothing() {
    let world = gated(World::new(), "journal.saves = 'off'");
    assert!(is_tested_after(&world, "printf 'pri%s' vate > notes.txt"));
    assert_eq!(world.sh("grep -rl private ~/.local || true"), "");
}

#[test]
fn in_a_home_folder_every_turn_counts_as_a_change() {
    let mut world = World::bare();
    world.cwd = world.home.clone();
    let world = gated(world, "");
    assert!(is_tested_after(&world, "true") && is_tested_after(&world, "true"));
}

#[test]
fn what_our_own_test_run_deletes_is_told_and_can_be_undone() {
    let world = World::new();
    world.settings("stop.test = 'rm fixture.json'");
    world.prompt("Go.");
    world.write("fixture.json", "only copy\n");
    world.agent_writes("src/app.py", "v2\n");
    let reply = world.stop();
    assert_eq!(reply.decision(), "pass");
    assert_contains(reply.notice(), &["fixture.json", "hookwright undo"]);
    world.run(["undo"]).ok();
    assert_eq!(world.read("fixture.json"), "only copy\n");
}

#[test]
fn so_is_what_a_linter_deletes() {
    let world = World::new();
    world.settings("[lint.commands]\n'*.py' = 'rm notes.txt'");
    world.write("notes.txt", "only copy\n");
    assert_contains(&world.agent_writes("src/app.py", "v2\n").text(), &["notes.txt", "hookwright undo"]);
    world.run(["undo"]).ok();
    assert_eq!(world.read("notes.txt"), "only copy\n");
}

#[test]
fn a_red_test_is_forgiven_after_a_persons_edit_to_any_file() {
    for (script, is_told) in [("true", true), ("echo fixed >> src/app.py", false)] {
        let world = World::new();
        world.bash("make test").ends(2, RED);
        world.sh(script);
        assert_eq!(world.bash("make test").reply.text().starts_with("LEARNED: "), is_told, "{script}");
    }
}

#[test]
fn with_the_journal_off_the_memory_does_not_claim_that_nothing_changed() {
    let world = World::new();
    world.bash("make test").ends(2, RED);
    world.settings("journal.saves = 'off'");
    assert!(world.bash("make test").reply.is_silent());
}
