//! Registering with Copilot CLI: a file of our own, in a folder that it scans.

use anyhow::Result;
use serde_json::{Value, json};

use super::CLIENT;
use crate::check::client_timeout;
use crate::clients::claude;
use crate::install::hooks_file::{HooksFormat, Layout, Subscription};
use crate::install::json::Dialect;
use crate::install::{Plan, Scope, Target, command};
use crate::model::Moment;

pub const FILE: &str = "hooks/hookwright.json";
pub const MANAGED_FILE: &str = "policy.d/hookwright.json";

/// Under these spellings a payload names its event, and is the same as the one that our hook for Claude Code gets.
pub static FORMAT: HooksFormat = HooksFormat {
    client: CLIENT.name,
    dialect: Dialect { comments: false, byte_order_mark: false },
    layout: Layout::Flat,
    events: &[
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("UserPromptSubmit", Moment::Prompt),
        Subscription::to("PreToolUse", Moment::BeforeShell),
        Subscription::to("PostToolUse", Moment::AfterShell),
        Subscription::to("PostToolUseFailure", Moment::AfterShell),
        Subscription::to("PreCompact", Moment::BeforeCompact),
        Subscription::to("Stop", Moment::Stop),
        Subscription::to("SubagentStop", Moment::Stop),
        Subscription::to("Notification", Moment::Waiting),
        Subscription::to("SessionEnd", Moment::SessionEnd),
    ],
    handler,
    is_our_script: |_| false,
};

pub fn install(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    FORMAT.register(target, plan)?;
    if target.scope != Scope::Project {
        return Ok(());
    }
    plan.notes.push("Copilot CLI runs a project's hooks only in folders that you have told it to trust.".into());
    // It also runs the project's hook for Claude Code, which may be from a release that let it block every tool.
    let theirs = claude::CLIENT.target(target.site, target.scope, false)?;
    let settings = claude::FORMAT.read(&theirs.file).unwrap_or_default();
    let is_registered = claude::FORMAT.our_hooks(&settings, target.site).next().is_some();
    if is_registered { claude::FORMAT.register(&theirs, plan) } else { Ok(()) }
}

/// The key is `bash` and not `command`, which a teammate's Copilot on Windows would give to PowerShell.
fn handler(target: &Target<'_>, moment: Moment) -> Value {
    let command = command::spell(target.program(), CLIENT.name) + command::FAIL_OPEN;
    json!({"type": "command", "bash": command, "timeoutSec": client_timeout(moment).as_secs()})
}
