//! The stop gate with a test command.

use serde_json::json;

use super::{assert_silent, recording};
use crate::common::{World, assert_contains};

/// A turn has begun in `world`, whose gate runs the stand-in suite and has `more` settings.
fn gated(mut world: World, more: &str) -> World {
    world.install_suite();
    world.trusted_settings(&format!("[stop]\ntest = 'pytest'\n{more}"));
    world.prompt("Fix the cart.");
    world
}

fn outside_git() -> World {
    let world = World::bare();
    world.write("src/app.py", "print('v1')\n");
    world
}

#[test]
fn a_broken_test_sends_the_agent_back_until_it_is_fixed() {
    let world = gated(World::new(), "");
    world.agent_writes("src/app.py", "BUG test_total\n");
    let reply = world.stop();
    assert_eq!(reply.decision(), "block");
    assert_eq!(
        reply.text(),
        "BLOCKED: the work is not done yet (check 1 of 5).\n\n\
         TESTS_FAILED: `pytest` has 1 failing test:\n- tests/test_app.py::test_total: assert 6 == 5\n\
         It is not known whether this failed before your changes: no run from before your changes is on record.\n\n\
         Do not skip, delete or weaken tests or checks to get past this. If you cannot fix it, or were not asked to, \
         start your final message with `NOT DONE:` and say why. That ends the turn, and the user is shown what is failing."
    );
    let line = world.traced("stop-ensure-completion");
    assert_eq!(
        [&line["_meta"]["decision"], &line["failures"], &line["passed"]],
        [&json!("deny"), &json!("TESTS_FAILED"), &json!(false)]
    );

    world.agent_writes("src/app.py", "fixed\n");
    assert_silent(world.stop());
    assert_eq!(world.traced("stop-ensure-completion")["passed"], true);
    assert_eq!((world.suite_runs(), world.faults().as_str()), (2, ""));
}

#[test]
fn it_lets_go_after_the_set_number_of_blocks_and_tells_the_user() {
    let world = gated(World::new(), "max_blocks = 2");
    world.agent_writes("src/app.py", "BUG test_total\n");
    assert_eq!(world.stop().decision(), "block");
    // Some clients deliver the gate's reason as a new prompt.
    world.prompt("BLOCKED: the work is not done yet");
    assert_contains(&world.send("Stop", json!({"stop_hook_active": true})).text(), &["check 2 of 2"]);

    let reply = world.stop();
    assert_eq!((reply.decision(), reply.text().as_str()), ("pass", ""));
    assert_contains(reply.notice(), &["NOT done", "TESTS_FAILED", "test_total"]);
    let line = world.traced("stop-ensure-completion");
    assert_eq!([&line["_meta"]["let_go"], &line["passed"]], [true, false]);

    world.prompt("What went wrong?");
    assert_silent(world.stop());
    assert_eq!(world.suite_runs(), 1);
    world.prompt("Try again.");
    world.agent_writes("src/app.py", "BUG test_total\n\n");
    assert_contains(&world.stop().text(), &["check 1 of 2"]);
}

#[test]
fn nothing_runs_when_the_turn_changed_nothing() {
    for world in [World::new(), outside_git()] {
        world.write("src/mine.py", "BUG the_users_own\n");
        let world = gated(world, "");
        world.agent_runs("ls; mkdir -p target src/__pycache__; touch target/app src/__pycache__/app.pyc");
        world.agent_writes("~/.claude/plans/plan.md", "1. Think\n");
        assert_silent(world.stop());
        assert_eq!(world.suite_runs(), 0);
    }
}

#[test]
fn any_later_edit_voids_a_pass() {
    let edits = [
        "echo more >> src/app.py",
        "touch src/new.py",
        "mkdir src/build && touch src/build/new.py",
        "unlink src/app.py",
        "mv src/app.py src/moved.py",
        "chmod +x src/app.py",
        "echo DEBUG=1 > .env",
        "cp -p src/app.py ~/old && printf V2 > src/app.py && touch -r ~/old src/app.py",
    ];
    for (edit, in_git) in edits.into_iter().flat_map(|edit| [(edit, true), (edit, false)]) {
        let world = gated(if in_git { World::new() } else { outside_git() }, "");
        world.agent_writes("src/app.py", "v2");
        world.agent_runs("pytest");
        world.sh(edit);
        world.stop();
        assert_eq!(world.suite_runs(), 2, "{edit}, in git: {in_git}");
    }
}

#[test]
fn edits_that_git_status_does_not_show_void_it_too() {
    let world = World::new();
    world.write("vendor/lib/lib.py", "v1\n");
    world
        .sh("cd vendor/lib && git init -q && git add . && git commit -qm start && cd ../.. && git add vendor/lib 2>&1");
    let world = gated(world, "");
    world.agent_writes("dist/ignored.py", "v2\n");
    world.stop();
    world.agent_runs("echo v2 > vendor/lib/lib.py");
    world.stop();
    assert_eq!(world.suite_runs(), 2);
}

#[test]
fn the_agents_own_full_run_counts_and_outlasts_a_commit() {
    let world = gated(World::new(), "");
    world.agent_writes("src/new.py", "v2\n");
    world.agent_runs("pytest -q 2>&1");
    world.sh("git add . && git commit -qm work");
    assert_silent(world.stop());
    assert_eq!(world.suite_runs(), 1);
}

#[test]
fn a_partial_or_uncertain_run_does_not_count() {
    for command in ["pytest -k total", "pytest | tail -1", "pytest; true", "pytest && echo v3 > src/app.py"] {
        let world = gated(World::new(), "");
        world.agent_writes("src/app.py", "v2\n");
        world.agent_runs(command);
        world.stop();
        assert_eq!(world.suite_runs(), 2, "{command}");
    }
}

#[test]
fn nor_does_a_run_during_which_a_file_changed() {
    let world = gated(World::new(), "");
    world.agent_writes("src/app.py", "v2\n");
    let running = world.bash("pytest");
    world.sh("sleep 0.02; echo 'BUG test_total' > src/app.py");
    running.ends(0, "1 passed in 0.01s");
    assert_eq!(world.stop().decision(), "block");
}

#[test]
fn files_that_the_tests_write_do_not_void_their_pass() {
    let mut world = World::new();
    world.install_suite();
    world.trusted_settings("[stop]\ntest = 'pytest > results.xml'");
    world.stop();
    world.session = "run-2".to_owned();
    world.stop();
    assert_eq!(world.suite_runs(), 1);
}

#[test]
fn tests_that_failed_before_the_first_edit_are_named_and_do_not_block() {
    let world = World::new();
    world.write("src/old.py", "BUG test_old\n");
    let world = gated(world, "");
    world.agent_runs("pytest | tail");
    world.agent_writes("src/app.py", "BUG test_new\n");
    world.agent_runs("pytest");
    assert_contains(
        &world.stop().text(),
        &["2 failing tests: 1 new, 1 old.\n- tests/test_app.py::test_new", "Already failing", "test_old"],
    );

    world.agent_writes("src/app.py", "fixed\n");
    let reply = world.stop();
    assert_eq!(reply.decision(), "pass");
    assert_contains(reply.notice(), &["Already failing", "test_old"]);

    world.agent_writes("src/old.py", "fixed\n");
    assert_silent(world.stop());
    world.agent_writes("src/old.py", "BUG test_old\n");
    assert_eq!(world.stop().decision(), "block", "it had been fixed");
}

#[test]
fn a_failure_after_an_edit_by_shell_is_not_old() {
    let world = gated(World::new(), "");
    world.agent_runs("echo 'BUG test_total' > src/app.py; pytest");
    assert_eq!(world.stop().decision(), "block");
}

#[test]
fn what_an_earlier_session_left_failing_is_known() {
    let mut world = gated(World::new(), "max_blocks = 1");
    world.agent_writes("src/old.py", "BUG test_old\n");
    assert_eq!([world.stop().decision(), world.stop().decision()], ["block", "pass"]);
    world.session = "run-2".to_owned();
    world.start("startup");
    world.agent_writes("src/app.py", "v2\n");
    assert_contains(world.stop().notice(), &["Already failing", "test_old"]);
}

#[test]
fn a_failure_that_the_output_does_not_name_is_never_excused() {
    let world = World::new();
    world.write("~/output", "FAILED tests/a.py::test_old\n1 failed in 0.1s\n");
    world.trusted_settings("[stop]\ntest = 'cat ~/output; false'");
    world.prompt("Go.");
    world.agent_runs("cat ~/output; false");
    world.write("~/output", "FAILED tests/a.py::test_old\n2 failed in 0.1s\n");
    world.agent_writes("src/app.py", "v2\n");
    assert_eq!(world.stop().decision(), "block");
}

#[test]
fn each_way_of_failing_has_its_code() {
    let cases = [
        ("test = 'cat ~/errors; exit 101'", "BUILD_FAILED", "src/lib.rs:3:5 error: mismatched types"),
        ("build = 'echo no linker; false'\ntest = 'true'", "BUILD_FAILED", "exited with status 1.\nno linker"),
        ("test = 'echo boom; exit 3'", "TESTS_FAILED", "exited with status 3.\nboom"),
        ("test = 'no-such-runner'", "TESTS_NOT_RUN", "could not be run"),
        ("test = 'echo waiting; sleep 60'\ntimeout = 1", "TESTS_NOT_RUN", "timed out after 1s"),
        ("test = 'true'\nmin_coverage = 80", "COVERAGE_LOW:80:not measured", "no report"),
        ("min_coverage = 80\ncoverage_report = 'README.md'", "COVERAGE_LOW:80:not measured", "README.md has no totals"),
    ];
    for (settings, code, detail) in cases {
        let world = World::new();
        world.write("~/errors", recording("cargo-build"));
        world.trusted_settings(&format!("[stop]\n{settings}"));
        assert_contains(&world.stop().text(), &[detail]);
        assert_eq!(world.traced("stop-ensure-completion")["failures"], code);
    }
}

#[test]
fn coverage_is_measured_after_the_tests_and_held_to_the_minimum() {
    for (minimum, decision) in [(75, "pass"), (76, "block")] {
        let mut world = World::new();
        world.set_env("REPORT", crate::common::fixture("coverage/coverage.xml"));
        world.trusted_settings(&format!(
            "[stop]\ntest = 'true'\ncoverage = 'cp \"$REPORT\" .'\nmin_coverage = {minimum}"
        ));
        let reply = world.stop();
        assert_eq!(reply.decision(), decision);
        assert_eq!(reply.text().contains("COVERAGE_LOW: coverage.xml is below 76% (Lines: 75%)"), decision == "block");
    }
}

#[test]
fn an_untrusted_project_runs_nothing() {
    let mut world = World::new();
    world.install_suite();
    world.write(".hookwright.toml", "[stop]\ntest = 'pytest'\n[lint.commands]\n'*.py' = 'pytest'");
    for ralph in ["false", "true"] {
        world.set_env("RALPH_MODE", ralph);
        world.agent_writes("src/app.py", "BUG test_total\n");
        world.stop();
    }
    assert_eq!(world.suite_runs(), 0);
}

#[test]
fn subagents_are_gated_only_on_request() {
    for (more, decision) in [("", "pass"), ("subagents = true", "block")] {
        let world = gated(World::new(), more);
        world.agent_writes("src/app.py", "BUG test_total\n");
        assert_eq!(
            world.send("SubagentStop", json!({"agent_id": "a1", "agent_type": "general-purpose"})).decision(),
            decision
        );
        assert_contains(&world.stop().text(), &["check 1 of 5"]);
    }
}

#[test]
fn it_waits_for_a_background_subagent_or_workflow_but_not_for_a_server() {
    let world = gated(World::new(), "");
    world.agent_writes("src/app.py", "BUG test_total\n");
    let stop_with = |kind| world.send("Stop", json!({"background_tasks": [{"type": kind, "status": "running"}]}));
    assert_silent(stop_with("subagent"));
    (0..6).for_each(|_| assert_silent(stop_with("workflow")));
    world.prompt("Any news?");
    assert_eq!(stop_with("shell").decision(), "block");
}

#[test]
fn observe_mode_records_the_block_and_does_not_enforce_it() {
    let world = World::new();
    world.settings("mode = 'observe'");
    let world = gated(world, "");
    world.agent_writes("src/app.py", "BUG test_total\n");
    assert_silent(world.stop());
    assert_eq!(world.traced("stop-ensure-completion")["_meta"]["not_enforced"], "observe");
}

#[test]
fn it_never_holds_an_agent_when_it_cannot_count() {
    let mut world = gated(World::new(), "");
    world.agent_writes("src/app.py", "BUG test_total\n");
    world.set_env("XDG_STATE_HOME", world.write("~/not-a-folder", ""));
    let reply = world.stop();
    assert_eq!(reply.decision(), "pass");
    assert_contains(reply.notice(), &["NOT done"]);
}

#[test]
fn an_empty_table_asks_for_the_agents_own_run_in_a_project_and_nothing_from_a_user() {
    let mut world = World::new();
    world.install_suite();
    world.settings("[stop]\nmax_blocks = 3");
    world.agent_writes("src/app.py", "v2\n");
    assert_silent(world.stop());

    world.trusted_settings("[stop]");
    assert_contains(&world.stop().text(), &["check 1 of 3", "TESTS_NOT_RUN"]);
    world.agent_runs("pytest");
    assert_silent(world.stop());
}

#[test]
fn an_old_failure_does_not_hide_the_suites_after_it() {
    let mut world = World::new();
    world.install_suite();
    world.install_script("jest", "#!/bin/sh\n! grep broken src/app.js\n");
    world.write("src/old.py", "BUG test_old\n");
    world.trusted_settings("[stop]\ntest = 'pytest && jest'");
    world.prompt("Go.");
    world.agent_runs("pytest");
    world.agent_writes("src/app.js", "broken\n");
    assert_contains(
        &world.stop().text(),
        &["TESTS_FAILED: `pytest && jest` exited with status 1.\nbroken", "test_old"],
    );

    world.agent_writes("src/app.js", "mended\n");
    let reply = world.stop();
    assert_eq!(reply.decision(), "pass");
    assert!(reply.notice().ends_with("test_old"), "{reply:?}");
}

#[test]
fn nor_does_it_excuse_a_crash_beside_it() {
    let cases = [
        (
            "--- FAIL: TestOld (0.00s)\nFAIL\nFAIL\tshop/a\t0.1s\n",
            "panic: test timed out after 10m0s\nFAIL\tshop/b\t600s\n",
        ),
        (
            "test old ... FAILED\ntest result: FAILED. 0 passed; 1 failed\n",
            "Caused by:\n  process didn't exit successfully: `deps/cart` (signal: 6, SIGABRT: process abort signal)\n",
        ),
    ];
    for (old, crash) in cases {
        let world = World::new();
        world.write("~/output", old);
        world.trusted_settings("[stop]\ntest = 'cat ~/output; false'");
        world.prompt("Go.");
        world.agent_runs("cat ~/output; false");
        world.agent_writes("src/app.py", "v2\n");
        assert_eq!(world.stop().decision(), "pass");
        world.write("~/output", [old, crash].concat());
        world.agent_writes("src/app.py", "v3\n");
        assert_contains(&world.stop().text(), &["TESTS_FAILED", crash.trim_end()]);
    }
}

#[test]
fn the_command_may_be_written_as_a_person_would_type_it() {
    let mut world = World::new();
    world.install_suite();
    world.write("env.sh", "");
    world.trusted_settings("[stop]\ntest = 'source ./env.sh && pytest | tail'");
    assert_silent(world.stop());
    world.agent_writes("src/app.py", "BUG test_total\n");
    assert_contains(&world.stop().text(), &["TESTS_FAILED", "test_total"]);
}

#[test]
fn a_change_is_seen_in_every_form_of_index() {
    for set_up in ["git update-index --split-index", "git sparse-checkout set --sparse-index docs"] {
        let world = World::new();
        world.sh(set_up);
        let world = gated(world, "");
        assert_silent(world.stop());
        world.prompt("Go on.");
        world.agent_runs("mkdir -p src && echo 'BUG test_total' > src/app.py");
        assert_eq!(world.stop().decision(), "block", "{set_up}");
    }
}
