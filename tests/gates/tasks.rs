//! `task`.

use serde_json::json;

use crate::common::{World, assert_contains};

#[test]
fn a_task_is_started_shown_and_finished() {
    let mut world = World::new();
    assert_eq!(world.run(["task", "show"]).ok(), "There is no current task.\n");
    assert_eq!(world.run(["task", "--json"]).ok(), "null\n");
    assert_contains(&world.run(["task", "done"]).error(), &["no current task"]);
    assert_contains(&world.run(["task", "start", " "]).error(), &["needs a title"]);

    world.run(["task", "start", "Fix the cart", "--description", "Off by one."]).ok();
    world.cwd = world.path("src");
    assert_eq!(world.run(["task"]).ok(), "task-1  active  Fix the cart\n  Off by one.\n");
    let done = json!({"id": "task-1", "title": "Fix the cart", "description": "Off by one.", "status": "done"});
    assert_eq!(world.run(["task", "done", "--json"]).json(), done);
    assert!(!world.start("startup").text().contains("cart"));
    assert_eq!(world.run(["task", "start", "Next"]).ok(), "task-2  active  Next\n");
    assert_eq!(world.sh("git status --porcelain"), "");
}

#[test]
fn each_worktree_has_its_own() {
    let mut world = World::new();
    world.run(["task", "start", "Fix the cart"]).ok();
    world.sh("git worktree add -q ../other");
    world.cwd = world.path("~/other");
    assert_eq!(world.run(["task", "--json"]).ok(), "null\n");
}

#[test]
fn a_task_from_a_newer_version_is_left_alone() {
    let world = World::new();
    world.run(["task", "start", "Fix the cart"]).ok();
    let file = world.sh("ls ~/.local/share/hookwright/tasks/*");
    world.write(file.trim(), r#"{"version": 2}"#);
    assert_contains(&world.run(["task", "start", "Next"]).error(), &["newer version"]);
    assert_eq!(world.read(file.trim()), r#"{"version": 2}"#);
}

#[test]
fn a_tx_project_uses_tx() {
    let mut world = World::new();
    world.install_tx();
    world.tx_answers("add", json!({"id": "tx-abc123"}));
    world.tx_answers("show-tx-abc123", json!({"id": "tx-abc123", "title": "Fix the cart", "status": "active"}));
    assert_eq!(world.run(["task", "start", "Fix the cart"]).ok(), "tx-abc123  active  Fix the cart\n");
    assert_eq!(world.read(".tx/current-task"), "tx-abc123\n");
    assert_eq!(world.run(["task", "done"]).ok(), "tx-abc123  done  Fix the cart\n");
    let calls = "add|Fix the cart|--json\nupdate|tx-abc123|--status|active\nshow|tx-abc123|--json\ndone|tx-abc123\n";
    assert_eq!(world.read("~/tx.log"), calls);

    assert_contains(&world.run(["task", "start", "tx-zzz999"]).error(), &["tx has no task tx-zzz999"]);
    world.write(".tx/current-task", "\u{FEFF}tx-zzz999\r\n");
    assert_eq!(world.run(["task", "--json"]).ok(), "null\n");
    assert!(!world.path(".tx/current-task").exists(), "a task that is gone is forgotten");
}
