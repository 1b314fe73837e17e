//! Registering with Cursor.

use anyhow::Result;
use serde_json::{Value, json};

use super::CLIENT;
use crate::check::client_timeout;
use crate::install::hooks_file::{HooksFormat, Layout, Subscription};
use crate::install::json::Dialect;
use crate::install::{Plan, Scope, Target, command};
use crate::model::Moment;

pub const FILE: &str = "hooks.json";

/// The events for the shell alone are left out: with them, each command would arrive twice, in shapes that share no id.
pub static FORMAT: HooksFormat = HooksFormat {
    client: CLIENT.name,
    dialect: Dialect { comments: true, byte_order_mark: true },
    layout: Layout::Flat,
    events: &[
        Subscription::to("sessionStart", Moment::SessionStart),
        Subscription::to("beforeSubmitPrompt", Moment::Prompt),
        Subscription::to("preToolUse", Moment::BeforeShell),
        Subscription::to("postToolUse", Moment::AfterShell),
        Subscription::to("postToolUseFailure", Moment::AfterShell),
        Subscription::to("preCompact", Moment::BeforeCompact),
        Subscription::to("stop", Moment::Stop),
        Subscription::to("sessionEnd", Moment::SessionEnd),
    ],
    handler,
    is_our_script: |_| false,
};

pub fn install(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    plan.notes.push("This support follows Cursor's documentation, and has not been run in Cursor itself.".into());
    if target.scope == Scope::Project {
        plan.notes.push("Cursor runs a project's hooks only in a workspace that you have told it to trust.".into());
    }
    FORMAT.register(target, plan)
}

fn handler(target: &Target<'_>, moment: Moment) -> Value {
    json!({"command": command::spell(target.program(), CLIENT.name), "timeout": client_timeout(moment).as_secs()})
}
