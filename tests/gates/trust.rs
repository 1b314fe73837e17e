//! The gate stays on while the file that sets it up is edited, stashed or absent.

use super::shop::python;
use crate::common::{World, assert_contains};

const GATE: &str = "[stop]\ntest = 'echo red; false'\nmax_blocks = 9\n";

fn trusted() -> World {
    let world = World::new();
    world.trusted_settings(GATE);
    world
}

/// Whether the trusted command decides a stop, and what the user is told.
fn stop(world: &World) -> (bool, String) {
    let reply = world.stop();
    (reply.text().contains("`echo red; false`"), reply.notice().to_owned())
}

#[test]
fn another_way_of_writing_the_same_settings_is_trusted() {
    let world = trusted();
    world.write(".hookwright.toml", "\u{FEFF}# Ours\r\nstop = { max_blocks = 9, test = \"echo red; false\" }\r\n");
    assert_eq!(stop(&world), (true, String::new()));
    assert_contains(&world.run(["trust"]).ok(), &["already trusted"]);
}

#[test]
fn a_change_that_only_tightens_takes_effect_at_once() {
    let world = trusted();
    world.write(".hookwright.toml", format!("preset = 'strict'\n{GATE}"));
    assert_eq!(stop(&world), (true, String::new()));
    assert_eq!(world.bash("sudo ls").reply.decision(), "deny");
}

#[test]
fn what_was_last_trusted_holds_until_a_change_is_approved() {
    for changed in ["[stop]\ntest = 'true'\n", "[stop]\nenabled = false\n", "# nothing\n", "[trace]\nkeep_days = 1\n"] {
        let world = trusted();
        world.write(".hookwright.toml", changed);
        let (is_gated, notice) = stop(&world);
        assert!(is_gated && notice.contains("what you last trusted still holds"), "{changed}: {notice}");
        assert_contains(&world.run(["trust", "--yes"]).ok(), &["no longer: stop.test = \"echo red; false\""]);
        assert_eq!(stop(&world), (false, String::new()), "{changed}");
    }
}

#[test]
fn it_holds_through_a_stash_a_typing_mistake_and_a_new_worktree() {
    let mut world = trusted();
    world.write(".hookwright.toml", "[stop\n");
    assert!(stop(&world).0);
    world.sh("git stash -uq && git worktree add -q ../other");
    assert_contains(&stop(&world).1, &["is not in this worktree"]);
    world.cwd = world.path("~/other");
    assert!(stop(&world).0);
    world.run(["trust", "--revoke"]).ok();
    assert!(!stop(&world).0);
}

#[test]
fn a_broken_test_blocks_after_a_comment_a_stash_and_a_new_worktree_and_doctor_agrees() {
    let cases = [
        ("echo '# Ours' >> .hookwright.toml", "~/project"),
        ("git stash -uq", "~/project"),
        ("git worktree add -q ../other", "~/other"),
    ];
    for (change, folder) in cases {
        let mut world = python("");
        world.run(["install", "claude"]).ok();
        world.sh("git rm -q --cached .hookwright.toml && git commit -qm untrack");
        world.sh(change);
        world.cwd = world.path(folder);
        world.turn_of("second");
        world.agent_edits(&format!("{folder}/cart.py"), "a + b", "a * b");
        assert_contains(&world.stop().text(), &["TESTS_FAILED", "test_total"]);
        assert_contains(&world.run(["doctor"]).ok(), &["Protection is on in Claude Code."]);
    }
}

#[test]
fn the_removal_of_the_file_can_be_approved() {
    let world = trusted();
    std::fs::remove_file(world.path(".hookwright.toml")).unwrap();
    assert_contains(&world.run(["trust", "--yes"]).ok(), &["which is not there", "no longer: stop.test"]);
    assert_eq!(stop(&world), (false, String::new()));
}

#[test]
fn another_project_at_the_same_path_inherits_nothing() {
    let world = trusted();
    world.sh("cd .. && mv project old && mkdir project && cd project && git init -q");
    // Without creation times, only the path tells projects apart.
    assert_eq!(stop(&world).0, world.project.metadata().unwrap().created().is_err());
}

#[test]
fn a_gate_that_is_not_in_force_is_said_to_be_off() {
    let world = World::new();
    world.run(["install", "claude"]).ok();
    world.write(".hookwright.toml", GATE);
    assert_contains(&stop(&world).1, &["stop gate is OFF"]);
    let is_reported = |cause: &str| {
        let doctor = world.run(["doctor"]);
        doctor.code == Some(1) && doctor.stdout.contains("not in force") && doctor.stdout.contains(cause)
    };
    assert!(is_reported("not trusted"));
    let guard_works = ["Claude Code: on", "Protection is on in Claude Code, but the stop gate is off."];
    assert_contains(&world.run(["doctor"]).stdout, &guard_works);
    let report = world.run(["doctor", "--json"]).json();
    assert!(report["protected"] == false && report["clients"][0]["protected"] == true, "{report}");
    world.run(["trust", "--yes"]).ok();
    world.run(["doctor"]).ok();
    world.settings("stop.enabled = false");
    assert!(is_reported("stop.enabled"));
    world.settings("mode = 'observe'\nstop.enabled = false");
    assert_contains(&world.run(["doctor"]).stdout, &["Claude Code: off", "Protection is off."]);
}

#[test]
fn init_says_to_commit_the_file() {
    let world = World::new();
    world.write("Makefile", "test:\n");
    assert_contains(&world.run(["init", "--yes"]).ok(), &["Commit it", "git add .hookwright.toml"]);
}
