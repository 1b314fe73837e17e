//! Registering with Gemini CLI.

use anyhow::Result;
use serde_json::{Value, json};

use super::CLIENT;
use crate::check::client_timeout;
use crate::install::hooks_file::{HooksFormat, Layout, Subscription};
use crate::install::json::Dialect;
use crate::install::{Plan, Target, command};
use crate::model::Moment;

/// An `auto` `PreCompress` comes before every model request and means nothing, so only a `manual` one is asked for.
pub static FORMAT: HooksFormat = HooksFormat {
    client: CLIENT.name,
    dialect: Dialect { comments: true, byte_order_mark: false },
    layout: Layout::Grouped,
    events: &[
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("BeforeAgent", Moment::Prompt),
        Subscription::to("BeforeTool", Moment::BeforeShell),
        Subscription::to("AfterTool", Moment::AfterShell),
        Subscription { event: "PreCompress", moment: Moment::BeforeCompact, matcher: Some("manual") },
        Subscription::to("AfterAgent", Moment::Stop),
        Subscription::to("Notification", Moment::Waiting),
        Subscription::to("SessionEnd", Moment::SessionEnd),
    ],
    handler,
    is_our_script: |_| false,
};

pub fn install(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    plan.notes.push("Gemini CLI runs hooks only in folders that you have told it to trust.".into());
    FORMAT.register(target, plan)
}

fn handler(target: &Target<'_>, moment: Moment) -> Value {
    let mut command = command::spell(target.program(), CLIENT.name) + command::FAIL_OPEN;
    if target.program().contains('$') {
        // The client expands `$NAME` in its settings, quoted or not. Empty quotes after the `$` prevent that.
        command = command.replace('$', "$''");
    }
    let milliseconds = client_timeout(moment).as_secs() * 1000;
    json!({"name": command::PROGRAM, "type": "command", "command": command, "timeout": milliseconds})
}
