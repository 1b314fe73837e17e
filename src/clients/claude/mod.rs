//! Claude Code.

mod health;
mod permissions;
mod session;
mod setup;
mod shell;
mod transcript;
mod wire;

pub(super) use setup::FORMAT;

use super::client::{Client, Managed, UserFolder};
use super::command_hook;
use crate::install::skills;
use crate::model::Abilities;

pub static CLIENT: Client = Client {
    name: "claude",
    title: "Claude Code",
    abilities: Abilities::ALL,
    shell: shell::dialect,
    read: wire::read,
    reply: wire::reply,
    is_sender: None,
    editing_tools: "Write Edit MultiEdit NotebookEdit",
    // `Skill` is not one: the commands in a skill get no event of their own when they end.
    tools_that_write_nothing: "Agent Task Workflow SendMessage TaskOutput TaskStop BashOutput KillShell TodoWrite \
        TaskCreate TaskGet TaskList TaskUpdate WebFetch WebSearch AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch \
        LSP ListMcpResourcesTool ReadMcpResourceTool CronList ScheduleWakeup PushNotification StructuredOutput",
    probe: command_hook::PROBE,
    project_variables: &["CLAUDE_PROJECT_DIR"],
    plugin_variable: Some("CLAUDE_PLUGIN_ROOT"),
    sandbox_variable: Some("CLAUDECODE"),
    user_dir: UserFolder { variable: "CLAUDE_CONFIG_DIR", default: ".claude", below: "" },
    project_dir: ".claude",
    file: "settings.json",
    local_file: Some("settings.local.json"),
    managed: Managed {
        linux: "/etc/claude-code",
        macos: "/Library/Application Support/ClaudeCode",
        file: "managed-settings.json",
        skills: Some(".claude/skills"),
    },
    instructions: "CLAUDE.md",
    skills: &[skills::DEBUG_HOOKS, skills::HOUSE_RULES],
    install: setup::install,
    uninstall: setup::uninstall,
    scripts: Some("pre_tool_use.sh and post_tool_use.sh in ~/.claude/hooks"),
    inspect: health::inspect,
    switches: health::SWITCHES,
    transcripts: Some(transcript::READER),
};
