//! GitHub Copilot CLI. It runs a project's hooks for Claude Code as well as its own.

mod dialect;
mod health;
mod session;
mod setup;
mod wire;

use super::client::{Client, Managed, Probe, UserFolder};
use super::command_hook;
use crate::install::skills;
use crate::model::Abilities;
use crate::shell::Dialect;

pub static CLIENT: Client = Client {
    name: "copilot",
    title: "Copilot CLI",
    abilities: Abilities { start_after_compact: false, merges_replies: false, ..Abilities::ALL },
    shell: || Dialect::Bash,
    read: wire::read,
    reply: wire::reply,
    is_sender: Some(dialect::is_sender),
    editing_tools: "Write Edit create edit apply_patch",
    // Some have two names, one for each dialect. `sql` is for the session's own notes.
    tools_that_write_nothing: "task Agent read_agent write_agent list_agents read_bash stop_bash list_bash skill sql \
        session_store_sql fetch_copilot_cli_documentation web_fetch WebFetch web_search WebSearch ask_user \
        AskUserQuestion update_todo TodoWrite report_intent exit_plan_mode task_complete",
    probe: Probe { payload: command_hook::PROBE.payload, reason: "/permissionDecisionReason" },
    project_variables: &["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    plugin_variable: Some("COPILOT_HOOK_DIR"),
    sandbox_variable: None,
    user_dir: UserFolder { variable: "COPILOT_HOME", default: ".copilot", below: "" },
    project_dir: ".github",
    file: setup::FILE,
    local_file: None,
    managed: Managed {
        linux: "/etc/github-copilot",
        macos: "/private/etc/github-copilot",
        file: setup::MANAGED_FILE,
        skills: None,
    },
    instructions: ".github/copilot-instructions.md",
    skills: &[skills::HOUSE_RULES],
    install: setup::install,
    uninstall: |target, plan| setup::FORMAT.unregister(target, plan),
    scripts: None,
    inspect: health::inspect,
    switches: health::SWITCHES,
    transcripts: None,
};
