//! opencode, which reaches us through `plugin.js`.

mod health;
mod permissions;
mod setup;
mod wire;

use super::client::{Client, Managed, Probe, UserFolder};
use crate::install::skills;
use crate::model::Abilities;
use crate::shell::Dialect;

pub static CLIENT: Client = Client {
    name: "opencode",
    title: "opencode",
    abilities: Abilities { ask: false, ..Abilities::ALL },
    shell: Dialect::of_user,
    read: wire::read,
    reply: wire::reply,
    is_sender: None,
    editing_tools: "write edit apply_patch",
    tools_that_write_nothing: "task todowrite todoread webfetch websearch codesearch question plan_enter plan_exit \
        skill lsp list invalid",
    probe: Probe { payload: wire::probe_payload, reason: "/block" },
    project_variables: &[],
    plugin_variable: None,
    sandbox_variable: None,
    user_dir: UserFolder { variable: "XDG_CONFIG_HOME", default: ".config", below: "opencode" },
    project_dir: ".opencode",
    file: "plugins/hookwright.js",
    local_file: None,
    managed: Managed {
        linux: "/etc/opencode",
        macos: "/Library/Application Support/opencode",
        file: "plugins/hookwright.js",
        skills: None,
    },
    instructions: "AGENTS.md",
    skills: &[skills::HOUSE_RULES],
    install: setup::install,
    uninstall: setup::uninstall,
    scripts: None,
    inspect: health::inspect,
    switches: health::SWITCHES,
    transcripts: None,
};

/// Where opencode keeps its plans and snapshots.
const DATA_DIR: UserFolder = UserFolder { variable: "XDG_DATA_HOME", default: ".local/share", below: "opencode" };
