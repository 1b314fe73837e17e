//! The recipes for teams, run as the manual prints them.

use std::path::Path;

use serde_json::Value;

use super::recipe;
use crate::common::{BINARY, Run, World, assert_contains, finish};

const SETTINGS: &str = "[stop]\ntest = 'test -e fixed.py'\n\n\
    [[guard.rules]]\nid = 'uv'\ncommand = 'pip install'\nstops = ['pip3 install a']\npasses = ['uv add a']\n\n\
    [[checks]]\nid = 'mark'\non = 'stop'\nrun = 'touch ~/ran'\n";

/// A clone that nobody has trusted, on a machine that has hookwright on its `PATH`.
fn fresh_clone() -> World {
    let mut world = World::new();
    world.write(".hookwright.toml", SETTINGS);
    world.sh("git add . && git commit -qm settings && git clone -q . ~/clone");
    (world.project, world.cwd) = (world.path("~/clone"), world.path("~/clone"));
    let folders = std::env::split_paths(&world.env["PATH"]);
    let path = std::env::join_paths(Path::new(BINARY).parent().map(Into::into).into_iter().chain(folders));
    world.set_env("PATH", path.unwrap());
    world
}

fn run(world: &World, script: &str) -> Run {
    let mut shell = world.program("sh");
    shell.args(["-ec", script]);
    finish(shell, b"")
}

#[track_caller]
fn assert_gate_is_on(world: &World) {
    world.prompt("Go.");
    world.agent_writes("a.py", "");
    assert_contains(&world.stop().text(), &["BLOCKED", "test -e fixed.py"]);
}

#[test]
fn ci_fails_on_a_mistake_and_runs_none_of_the_files_commands() {
    let (world, script) = (fresh_clone(), recipe("teams.md", "In CI", "sh"));
    assert_contains(&run(&world, &script).ok(), &["1 custom rule, 2 examples, 0 problems."]);
    for (right, wrong, problem) in [
        ("uv add a", "pip install a", "should pass, and stops"),
        ("command =", "comand =", "line 4: the rule `uv` is skipped"),
        ("[stop]", "[rules]\n'git.push-protcted' = 'off'\n[stop]", "did you mean `git.push-protected`?"),
    ] {
        world.write(".hookwright.toml", SETTINGS.replace(right, wrong));
        let failed = run(&world, &script);
        assert!(failed.code == Some(1) && failed.stdout.contains(problem), "{failed:?}");
    }
    world.write(".hookwright.toml", "[stop]\ntest = 'true'\n");
    run(&world, &script).ok();
    assert!(!world.path("~/ran").exists());
}

#[test]
fn a_headless_run_has_the_gate_on_in_a_fresh_clone() {
    let (world, script) = (fresh_clone(), recipe("teams.md", "A headless run", "sh"));
    let untrusted = run(&world, &script.replace("hookwright trust --yes", ""));
    assert!(untrusted.code == Some(1) && untrusted.stdout.contains("[gate-off]"), "{untrusted:?}");
    run(&world, &script).ok();
    assert_gate_is_on(&world);
}

/// The image is the test's own stand-in for `/`, and the container's user has another home than the one who built it.
#[test]
fn a_dev_container_has_the_locks_and_the_gate_on_in_a_fresh_clone() {
    let world = fresh_clone();
    world.write("~/policy.toml", recipe("teams.md", "The machine's settings", "toml"));
    for line in recipe("teams.md", "A dev container", "dockerfile").lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["COPY", "hookwright", _] => {}
            ["COPY", from, to] => {
                drop(world.write(world.root.join(format!("system{to}")), world.read(format!("~/{from}"))))
            }
            _ => drop(run(&world, &line.replace("RUN ", "cd; HOME=$HOME/root ")).ok()),
        }
    }
    let container: Value = serde_json::from_str(&recipe("teams.md", "A dev container", "json")).unwrap();
    assert_contains(
        &run(&world, container["postCreateCommand"].as_str().unwrap()).ok(),
        &[
            "Protection is on in Claude Code, opencode, Codex, Gemini CLI, Copilot CLI, Cursor",
            "lock git.push-protected",
        ],
    );
    assert_contains(&world.bash("make deploy").reply.text(), &["CI deploys.", "lock the rule"]);
    assert_gate_is_on(&world);
}
