//! Google's Gemini CLI.

mod health;
mod setup;
mod wire;

use super::client::{Client, Managed, Probe, UserFolder};
use super::command_hook::probe_payload;
use crate::install::skills;
use crate::model::Abilities;
use crate::shell::Dialect;

pub static CLIENT: Client = Client {
    name: "gemini",
    title: "Gemini CLI",
    // An ask would hang a headless run, which the payload does not tell from an attended one.
    abilities: Abilities { ask: false, hint_before_tool: false, start_after_compact: false, ..Abilities::ALL },
    shell: || Dialect::Bash,
    read: wire::read,
    reply: wire::reply,
    is_sender: None,
    editing_tools: "write_file replace",
    tools_that_write_nothing: "invoke_agent complete_task write_todos update_topic tracker_create_task \
        tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize web_fetch \
        google_web_search ask_user enter_plan_mode exit_plan_mode activate_skill get_internal_docs list_mcp_resources \
        read_mcp_resource list_background_processes read_background_output",
    probe: Probe {
        payload: |command, cwd| probe_payload("BeforeTool", "run_shell_command", command, cwd),
        reason: "/reason",
    },
    project_variables: &["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    plugin_variable: None,
    sandbox_variable: None,
    user_dir: UserFolder { variable: "GEMINI_CLI_HOME", default: "", below: ".gemini" },
    project_dir: ".gemini",
    file: "settings.json",
    local_file: None,
    managed: Managed {
        linux: "/etc/gemini-cli",
        macos: "/Library/Application Support/GeminiCli",
        file: "settings.json",
        skills: None,
    },
    instructions: "GEMINI.md",
    skills: &[skills::HOUSE_RULES],
    install: setup::install,
    uninstall: |target, plan| setup::FORMAT.unregister(target, plan),
    scripts: None,
    inspect: health::inspect,
    switches: health::SWITCHES,
    transcripts: None,
};
