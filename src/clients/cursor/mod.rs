//! Cursor. It can run the hooks that are registered with Claude Code as well as its own.
//!
//! Cursor needs an account and cannot be driven offline, so all of this follows its documentation and has never been
//! run in the client.

mod health;
mod setup;
mod wire;

use super::client::{Client, Managed, Probe, UserFolder};
use crate::install::skills;
use crate::model::{Abilities, Replacing};
use crate::shell::Dialect;

pub static CLIENT: Client = Client {
    name: "cursor",
    title: "Cursor",
    // `preToolUse` accepts an ask, and then does not enforce it.
    abilities: Abilities {
        ask: false,
        hint_before_tool: false,
        hint_at_prompt: false,
        start_after_compact: false,
        replace_result: Replacing::Never,
        ..Abilities::ALL
    },
    shell: Dialect::of_user,
    read: wire::read,
    reply: wire::reply,
    is_sender: Some(|payload| payload.get("cursor_version").is_some()),
    editing_tools: "Write Delete",
    tools_that_write_nothing: "Task TodoWrite WebFetch WebSearch ReadLints SemanticSearch List LS AskQuestion",
    probe: Probe { payload: wire::probe_payload, reason: "/agent_message" },
    project_variables: &["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    plugin_variable: None,
    sandbox_variable: None,
    user_dir: UserFolder { variable: "", default: ".cursor", below: "" },
    project_dir: ".cursor",
    file: setup::FILE,
    local_file: None,
    managed: Managed {
        linux: "/etc/cursor",
        macos: "/Library/Application Support/Cursor",
        file: setup::FILE,
        skills: None,
    },
    instructions: "AGENTS.md",
    skills: &[skills::HOUSE_RULES],
    install: setup::install,
    uninstall: |target, plan| setup::FORMAT.unregister(target, plan),
    scripts: None,
    inspect: health::inspect,
    switches: health::SWITCHES,
    transcripts: None,
};
