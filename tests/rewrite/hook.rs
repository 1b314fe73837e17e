//! What the client is told when a command is rewritten.

use serde_json::json;

use crate::common::{World, assert_contains};

const SETTINGS: &str = r#"
[rewrite.commands]
npm = "bun"
"npm install" = "bun add"
[rewrite.messages]
"Claude Code" = "an agent"
"#;

#[test]
fn a_rewrite_keeps_the_other_fields_tells_the_model_and_grants_nothing() {
    let world = World::new();
    world.settings(SETTINGS);
    let reply =
        world.before("Bash", json!({"command": "npm install x && npm test", "timeout": 9, "description": "npm"})).reply;
    let output = &reply.0["hookSpecificOutput"];
    assert_eq!(output["updatedInput"], json!({"command": "bun add x && bun test", "timeout": 9, "description": "npm"}));
    assert_eq!(output.get("permissionDecision"), None);
    assert_contains(&reply.text(), &["`npm install` became `bun add` (settings)", "bun add x && bun test"]);
    assert!(world.trace().iter().any(|line| line["_meta"]["hook"] == "pre-rewrite"));
}

#[test]
fn each_table_applies_in_its_own_place() {
    let world = World::new();
    world.settings(SETTINGS);
    let reply = world.bash("git commit -m \"$(cat <<'EOF'\nPin npm\n\nWritten with Claude Code\nEOF\n)\"").reply;
    assert_eq!(reply.rewritten(), Some("git commit -m \"$(cat <<'EOF'\nPin npm\n\nWritten with an agent\nEOF\n)\""));
    for command in ["ls .npmrc", "echo 'npm install' Claude Code", "grep -n npm README.md"] {
        assert!(world.bash(command).reply.is_silent(), "{command}");
    }
}

#[test]
fn a_projects_rewrites_wait_for_trust() {
    let world = World::new();
    world.write(".hookwright.toml", SETTINGS);
    assert_eq!(world.bash("npm test").reply.rewritten(), None);
    world.run(["trust", "--yes"]).ok();
    assert_eq!(world.bash("npm test").reply.rewritten(), Some("bun test"));
}

#[test]
fn observing_rewrites_nothing() {
    let world = World::new();
    world.settings(&format!("mode = 'observe'\n{SETTINGS}"));
    assert!(world.bash("npm test").reply.is_silent());
}

#[test]
fn the_guard_judges_the_command_before_and_after() {
    let world = World::new();
    world.settings("[rewrite.commands]\ntidy = 'git reset --hard'\n'git clean' = 'echo'\ndel = 'rm'");
    for command in ["tidy", "git clean -fd"] {
        let reply = world.bash(command).reply;
        assert_eq!((reply.decision(), reply.rewritten()), ("deny", None), "{command}");
    }
    world.write("notes.txt", "mine");
    let reply = world.bash("del notes.txt").reply;
    assert_eq!((reply.decision(), reply.rewritten()), ("ask", Some("rm notes.txt")));
    assert_contains(&world.run(["undo", "--list"]).ok(), &["rm notes.txt"]);
}

#[test]
fn a_correction_rewrites_only_when_it_is_applied_and_wins_over_settings() {
    let world = World::new();
    let correct = |args: &[&str]| {
        world.run(["learn", "correction", "--correction-type", "tool-preference"].iter().chain(args)).ok()
    };
    world.settings("rewrite.commands.pip = 'pip3'");
    correct(&["--original", "npm", "--corrected", "bun"]);
    correct(&["--original", "pip", "--corrected", "uv pip", "--apply"]);
    assert_eq!(world.bash("npm test").reply.rewritten(), None);
    let reply = world.bash("pip list").reply;
    assert_eq!(reply.rewritten(), Some("uv pip list"));
    assert_contains(&reply.text(), &["LEARNED: ", "`pip` became `uv pip` (correction "]);
    assert_eq!(world.run(["replace", "pip list"]).ok(), "uv pip list");
}
