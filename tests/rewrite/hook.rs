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
    for command in ["cat .npmrc", "echo 'npm install' Claude Code", "grep -n npm README.md"] {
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
