//! OpenAI's Codex CLI.

mod approvals;
mod health;
mod permissions;
mod session;
mod setup;
mod transcript;
mod wire;

use super::client::{Client, Managed, UserFolder};
use super::command_hook;
use crate::install::skills;
use crate::model::Abilities;
use crate::shell::Dialect;
use crate::sys::account;

pub static CLIENT: Client = Client {
    name: "codex",
    title: "Codex",
    abilities: Abilities { ask: false, ..Abilities::ALL },
    // It starts the account's shell, whatever `$SHELL` says.
    shell: || account::login_shell().map_or_else(Dialect::of_user, |shell| Dialect::of_program(&shell)),
    read: wire::read,
    reply: wire::reply,
    is_sender: None,
    editing_tools: "apply_patch",
    tools_that_write_nothing: "spawn_agent send_input send_message followup_task wait_agent list_agents resume_agent \
        interrupt_agent close_agent update_plan get_goal create_goal update_goal request_user_input request_permissions \
        tool_search list_mcp_resources list_mcp_resource_templates read_mcp_resource",
    probe: command_hook::PROBE,
    project_variables: &[],
    plugin_variable: None,
    sandbox_variable: Some("CODEX_THREAD_ID"),
    user_dir: UserFolder { variable: "CODEX_HOME", default: ".codex", below: "" },
    project_dir: ".codex",
    file: "hooks.json",
    local_file: None,
    managed: Managed { linux: "/etc/codex", macos: "/private/etc/codex", file: "hooks.json", skills: Some("skills") },
    instructions: "AGENTS.md",
    skills: &[skills::HOUSE_RULES],
    install: setup::install,
    uninstall: setup::uninstall,
    scripts: None,
    inspect: health::inspect,
    switches: health::SWITCHES,
    transcripts: None,
};
