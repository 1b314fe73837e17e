//! Registering with Claude Code: hooks in a settings file, and optional wrapper scripts.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::CLIENT;
use crate::check::client_timeout;
use crate::git::runner::Git;
use crate::install::hooks_file::{HooksFormat, Layout, Subscription};
use crate::install::json::Dialect;
use crate::install::{MARKER, Plan, Scope, Target, command};
use crate::model::Moment;
use crate::shell;

const SCRIPT: &str = include_str!("script.sh");

/// The names that terraphim-agent's users know.
pub const BEFORE_SCRIPT: &str = "hooks/pre_tool_use.sh";
pub const AFTER_SCRIPT: &str = "hooks/post_tool_use.sh";

/// No event has a matcher, so `Monitor`, which also runs shell commands, arrives once and under its own name.
pub static FORMAT: HooksFormat = HooksFormat {
    client: CLIENT.name,
    dialect: Dialect { comments: false, byte_order_mark: true },
    layout: Layout::Grouped,
    events: &[
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("UserPromptSubmit", Moment::Prompt),
        Subscription::to("PreToolUse", Moment::BeforeShell),
        Subscription::to("PreSkillShellCommand", Moment::BeforeShell),
        Subscription::to("PostToolUse", Moment::AfterShell),
        Subscription::to("PostToolUseFailure", Moment::AfterShell),
        Subscription::to("PreCompact", Moment::BeforeCompact),
        Subscription::to("Stop", Moment::Stop),
        Subscription::to("SubagentStop", Moment::Stop),
        Subscription::to("Notification", Moment::Waiting),
        Subscription::to("SessionEnd", Moment::SessionEnd),
    ],
    handler,
    is_our_script,
};

pub fn install(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    if target.scripts {
        add_scripts(target, plan)?;
    }
    FORMAT.register(target, plan)?;
    if !target.scripts {
        remove_scripts(target, plan);
    }
    plan.notes.extend(scope_note(target));
    Ok(())
}

pub fn uninstall(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    FORMAT.unregister(target, plan)?;
    remove_scripts(target, plan);
    Ok(())
}

/// The arguments are in the command and not in `args`, which an older client would ignore.
fn handler(target: &Target<'_>, moment: Moment) -> Value {
    let script = match moment {
        Moment::BeforeShell if target.scripts => Some(BEFORE_SCRIPT),
        Moment::AfterShell if target.scripts => Some(AFTER_SCRIPT),
        _ => None,
    };
    let command = match script {
        Some(script) => shell::quote(&CLIENT.user_dir.path().join(script).to_string_lossy()).into_owned(),
        // Copilot CLI runs a project's hooks too, and refuses every tool if one of them cannot be started.
        None if target.scope.is_in_project() => command::spell(target.program(), CLIENT.name) + command::FAIL_OPEN,
        None => command::spell(target.program(), CLIENT.name),
    };
    json!({"type": "command", "command": command, "timeout": client_timeout(moment).as_secs()})
}

/// A script that is missing still counts as ours, so that its registration can be reported and mended.
fn is_our_script(path: &Path) -> bool {
    scripts().iter().any(|ours| ours == path)
        && Plan::read(path).is_ok_and(|text| text.is_none_or(|text| text.contains(MARKER)))
}

fn scripts() -> [PathBuf; 2] {
    [BEFORE_SCRIPT, AFTER_SCRIPT].map(|script| CLIENT.user_dir.path().join(script))
}

fn add_scripts(target: &Target<'_>, plan: &mut Plan) -> Result<()> {
    ensure!(target.scope == Scope::User, "--scripts writes into your home folder, so it needs --scope user");
    let text = SCRIPT.replace("@BINARY@", &shell::quote(&target.site.binary));
    for script in scripts() {
        let free = plan.add_file(&script, text.clone())?;
        ensure!(free, "{} is your own script; move it aside, or install without --scripts", target.site.show(&script));
    }
    Ok(())
}

fn remove_scripts(target: &Target<'_>, plan: &mut Plan) {
    if target.scope == Scope::User {
        scripts().iter().for_each(|script| plan.remove_file(script));
    }
}

fn scope_note(target: &Target<'_>) -> Option<String> {
    match target.scope {
        Scope::User | Scope::Managed => None,
        Scope::Project => Some("Start Claude Code in the project's top folder: elsewhere it skips this file.".into()),
        Scope::Local => {
            let git = Git::new(target.site.workspace.repo.as_ref()?);
            let ignored = git.bytes(["check-ignore", "--quiet", ".claude/settings.local.json"]).is_ok();
            (!ignored).then(|| "Add .claude/settings.local.json to .gitignore: it holds a path of yours.".into())
        }
    }
}
