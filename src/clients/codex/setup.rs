//! Registering with Codex. It runs a hook only once the user has approved it there, and that step stays the user's.
//! An administrator's hooks need no approval.

use anyhow::Result;
use serde_json::{Value, json};

use super::{CLIENT, approvals};
use crate::check::client_timeout;
use crate::install::hooks_file::{HooksFormat, Layout, Subscription};
use crate::install::json::Dialect;
use crate::install::{Plan, Target, command};
use crate::model::Moment;

/// Codex cuts a longer timeout for `SessionEnd` down to this, with a warning at every start.
pub const MAX_SESSION_END_SECONDS: u64 = 3;

/// There is no failure event: `PostToolUse` follows every command.
pub static FORMAT: HooksFormat = HooksFormat {
    client: CLIENT.name,
    dialect: Dialect { comments: false, byte_order_mark: false },
    layout: Layout::Grouped,
    events: &[
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("UserPromptSubmit", Moment::Prompt),
        Subscription::to("PreToolUse", Moment::BeforeShell),
        Subscription::to("PostToolUse", Moment::AfterShell),
        Subscription::to("PreCompact", Moment::BeforeCompact),
        Subscription::to("Stop", Moment::Stop),
        Subscription::to("SubagentStop", Moment::Stop),
        Subscription::to("PermissionRequest", Moment::Waiting),
        Subscription::to("SessionEnd", Moment::SessionEnd),
    ],
    handler,
    is_our_script: |_| false,
};

pub fn install(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    FORMAT.register(target, plan)?;
    approvals::follow(&target.file, target.site, plan)
}

pub fn uninstall(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    FORMAT.unregister(target, plan)?;
    approvals::follow(&target.file, target.site, plan)
}

fn handler(target: &Target<'_>, moment: Moment) -> Value {
    let timeout = match moment {
        Moment::SessionEnd => MAX_SESSION_END_SECONDS,
        moment => client_timeout(moment).as_secs(),
    };
    json!({"type": "command", "command": command::spell(target.program(), CLIENT.name), "timeout": timeout})
}
