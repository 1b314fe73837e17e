//! Many hooks at once, hooks that are killed, and disks that are really full or read-only.
//!
//! The quick sizes run with the other tests. `cargo test --test stress -- --ignored` runs the full ones, which need
//! Linux and the right to make a mount namespace.

#[path = "../common/mod.rs"]
mod common;

mod crowd;
mod disks;
mod kills;

use serde_json::{Value, json};

use common::World;

/// How often each stored failure has happened, by its command.
fn failure_counts(world: &World) -> std::collections::BTreeMap<String, u64> {
    let lessons = world.run(["learn", "list", "--json", "--recent", "1000000"]).json();
    let count = |lesson: &Value| (lesson["command"].as_str().unwrap().to_owned(), lesson["failures"].as_u64().unwrap());
    lessons.as_array().unwrap().iter().map(count).collect()
}

/// Claude Code's report that `program` does not exist.
fn not_found(world: &World, call: &str, program: &str) -> Value {
    let error = format!("Exit code 127\nbash: {program}: command not found");
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": program}, "tool_use_id": call, "error": error});
    world.payload("PostToolUseFailure", fields)
}
