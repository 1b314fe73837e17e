//! The adapters, `install`, `uninstall` and `doctor`, through the real binary. `tests/real-clients` has the other side.

mod copilot;
mod cursor;
mod doctor;
mod grants;
mod grep;
mod install;
mod list;
mod managed;
mod packages;
mod powershell;
mod wire;
mod worktree;

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use crate::common::{Reply, World, finish};
use serde_json::{Value, json};

const CLAUDE: &str = "~/.claude/settings.json";
const CODEX: &str = "~/.codex/hooks.json";
const COPILOT: &str = "~/.copilot/hooks/hookwright.json";
const CURSOR: &str = "~/.cursor/hooks.json";
const GEMINI: &str = "~/.gemini/settings.json";
const OPENCODE: &str = "~/.config/opencode/plugins/hookwright.js";

/// A world whose `PATH` holds only the tools that the tests need, so that no client on this machine is found.
fn machine() -> World {
    let mut world = World::new();
    let bin = world.root.join("bin");
    std::fs::create_dir(&bin).unwrap();
    for tool in ["bash", "cat", "chmod", "cp", "git", "ln", "mkdir", "sh", "touch"] {
        symlink(world.sh(&format!("type -P {tool}")).trim_end(), bin.join(tool)).unwrap();
    }
    world.set_env("PATH", bin);
    world
}

/// Sends `PreToolUse` from a stand-in for the client, which has its name and these arguments.
fn before_under(world: &World, client: &str, arguments: &[&str], tool: &str, input: Value) -> Reply {
    let mut parent = world.program("bash");
    let script = world.write("~/client.sh", format!("CLAUDE_PID=$$ \"$HOOK\" hook {client}\nexit\n"));
    parent.arg0(client).arg(script).args(arguments).env("HOOK", &world.binary);
    let payload = world.payload("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    Reply(serde_json::from_str(&finish(parent, payload.to_string().as_bytes()).ok()).unwrap_or_default())
}

fn read_json(world: &World, name: &str) -> Value {
    serde_json::from_str(&world.read(name)).unwrap()
}

fn edit_json(world: &World, name: &str, change: impl FnOnce(&mut Value)) {
    let mut value = read_json(world, name);
    change(&mut value);
    world.write(name, format!("{value:#}\n"));
}

/// Every file under `root` with its content, and every folder.
fn tree(root: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
}
