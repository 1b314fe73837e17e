//! What a model is told before it has run anything.

use serde_json::json;

use super::{NO_RUNNER, RUNNER};
use crate::common::{World, assert_contains};

fn at_start(world: &World, source: &str) -> String {
    world.send("SessionStart", json!({"source": source})).text()
}

#[test]
fn a_session_starts_with_corrections_and_only_proven_lessons() {
    let mut world = World::new();
    world.run(["learn", "correction", "--original", "npm", "--corrected", "bun"]).ok();
    world.find_the_runner();
    let text = at_start(&world, "startup");
    assert!(text.contains("use `bun` instead of `npm`") && !text.contains(RUNNER), "{text}");

    world.find_the_runner();
    assert_contains(&at_start(&world, "startup"), &["LEARNED: ", "use `bin/test` instead of `pytezt`"]);
    world.install_script(RUNNER, "#!/bin/sh\n");
    world.next_session();
    assert!(!at_start(&world, "startup").contains(RUNNER));
}

#[test]
fn a_prompt_gets_only_the_lessons_that_it_names() {
    let mut world = World::new();
    world.find_the_runner();
    let on = |prompt: &str| world.send("UserPromptSubmit", json!({"prompt": prompt})).text();
    assert_eq!(on("Make the command in a.py work; it is not found"), "");
    assert_contains(&on("Run the Pytezt suite"), &["`bin/test`"]);
}

#[test]
fn this_sessions_mistakes_outlast_compaction() {
    let world = World::new();
    world.ran(RUNNER, 127, NO_RUNNER);
    assert_contains(&at_start(&world, "compact"), &["`pytezt` is not installed"]);
}

#[test]
fn a_fix_that_worked_once_is_given_when_its_mistake_has_come_back() {
    let mut world = World::new();
    world.find_the_runner();
    world.ran(RUNNER, 127, NO_RUNNER);
    world.next_session();
    assert_contains(&at_start(&world, "startup"), &["use `bin/test` instead of `pytezt`"]);
}

/// The list of commands in the brief of a new session.
fn commands(world: &mut World) -> Vec<String> {
    world.next_session();
    let text = at_start(world, "startup");
    let list = text.split_once("commands that have passed").map_or("", |(_, rest)| rest);
    list.lines().skip(1).map_while(|line| line.strip_prefix("- ")).map(str::to_owned).collect()
}

#[test]
fn a_session_starts_with_the_commands_that_have_passed_in_any_worktree() {
    let mut world = World::new();
    world.write("web/a.ts", "");
    for line in [
        "timeout 60 uv run pytest -q",
        "uv run pytest src/app.py",
        "uv run pytest src/app.py",
        "cd web && npx tsc --noEmit && npm run lint",
        "CI=1 make build",
    ] {
        world.ran(line, 0, "ok");
    }
    // A red test is no fault of the command.
    world.ran("uv run pytest -q", 1, "=== 1 failed in 0.1s ===");
    let all = [
        "Tests: `uv run pytest -q`",
        "Lint: `cd web && npm run lint`",
        "Types: `cd web && npx tsc --noEmit`",
        "Build: `CI=1 make build`",
    ];
    assert_eq!(commands(&mut world), all);

    // `web` was never committed.
    world.sh("git worktree add -q ../feature");
    world.cwd = world.path("~/feature");
    assert_eq!(commands(&mut world), [all[0], all[3]]);
    world.enter_other_project();
    assert_eq!(commands(&mut world), [""; 0]);
}

#[test]
fn a_command_is_given_only_on_evidence_that_it_did_its_job() {
    let mut world = World::new();
    for (line, output) in [
        ("cargo test 2>&1 | tail", "test result: FAILED. 1 passed; 1 failed"),
        ("cargo test >/dev/null 2>&1; echo done", "done"),
        ("npm test || true", ""),
        ("pytest --version", "pytest 9"),
        ("eslint --fix .", ""),
        ("npm run test:watch", ""),
        ("make clean", ""),
        ("make docs", ""),
        ("go build -o /tmp/app .", ""),
        ("go test $PACKAGE", "ok"),
    ] {
        world.ran(line, 0, output);
        world.ran(line, 0, output);
    }
    world.ran("go test ./... 2>&1 | tail", 0, "ok  shop 0.1s");
    assert_eq!(commands(&mut world), [""; 0]);
    world.ran("go test ./... | tail -3", 0, "ok  shop 0.1s");
    assert_eq!(commands(&mut world), ["Tests: `go test ./...`"]);
}

#[test]
fn a_command_goes_when_it_breaks_its_script_is_removed_or_another_takes_over() {
    let mut world = World::new();
    world.write("package.json", r#"{"scripts": {"lint": "true", "build": "true"}}"#);
    for line in ["npm run lint", "npm run build", "npm test", "npm test", "mypy ."] {
        world.ran(line, 0, "");
    }
    world.ran("mypy .", 127, "bash: mypy: command not found");
    world.write("package.json", r#"{"scripts": {"build": "true"}}"#);
    world.ran("bun test", 0, "");
    world.ran("bun test", 0, "");
    assert_eq!(commands(&mut world), ["Tests: `bun test`", "Build: `npm run build`"]);
    world.settings("[memory]\nenabled = false");
    assert_eq!(commands(&mut world), [""; 0]);
}

#[test]
fn a_command_for_the_whole_project_is_preferred_to_a_more_usual_one_for_a_part() {
    for (label, whole, part) in [
        ("Tests", "npm run test", "npm run test -- ui/tests"),
        ("Tests", "npx jest", "npx jest --testPathPattern=cart"),
        ("Tests", "./runtests.py", "./runtests.py cart"),
        ("Tests", "go test ./...", "go test ./... -run=Cart"),
        ("Lint", "cargo clippy -- -D warnings", "cargo clippy -p cart"),
    ] {
        let mut world = World::new();
        world.write("ui/tests/a.js", "");
        world.write("runtests.py", "");
        for line in [whole, part, part] {
            world.ran(line, 0, "");
        }
        assert_eq!(commands(&mut world), [format!("{label}: `{whole}`")]);
    }
}

#[test]
fn a_command_is_not_given_once_its_file_is_gone() {
    let mut world = World::new();
    world.write("scratch.py", "");
    world.ran("pytest scratch.py", 0, "1 passed");
    assert_eq!(commands(&mut world), ["Tests: `pytest scratch.py`"]);
    std::fs::remove_file(world.path("scratch.py")).unwrap();
    assert_eq!(commands(&mut world), [""; 0]);
}

#[test]
fn lessons_that_lack_the_same_thing_and_have_the_same_fix_take_one_line() {
    let mut world = World::new();
    for _ in 0..2 {
        for (failed, error, worked) in [
            ("pytezt a.py", NO_RUNNER, "bin/test a.py"),
            ("python -m pytezt a.py", "python: No module named pytezt", "./bin/test a.py"),
            ("python3 -m pytezt a.py", "python3: No module named pytezt", "python3 bin/test a.py"),
            ("mypie a.py", "bash: mypie: command not found", "uv run mypie a.py"),
        ] {
            world.ran(failed, 1, error);
            world.ran(worked, 0, "ok");
        }
        world.next_session();
    }
    let on_prompt = world.send("UserPromptSubmit", json!({"prompt": "Run pytezt and mypie"})).text();
    for text in [on_prompt, at_start(&world, "startup")] {
        let lines = |name: &str| text.lines().filter(|line| line.contains("instead of") && line.contains(name)).count();
        assert_eq!((lines("pytezt"), lines("mypie")), (1, 1), "{text}");
    }
}
