//! The user's approvals of hooks, which Codex keeps in its `config.toml`:
//!
//! ```toml
//! [hooks.state."<hooks file>:<event>:<group index>:<handler index>"]
//! trusted_hash = "sha256:<digest of the handler>"
//! ```
//!
//! They are read, moved with their hooks, and cleared away on uninstall. None is ever made here.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item};

use super::CLIENT;
use super::setup::{FORMAT, MAX_SESSION_END_SECONDS};
use crate::install::hooks_file::Hook;
use crate::install::{Plan, Site};
use crate::{paths, text};

/// The user's `config.toml`.
pub fn config_file() -> PathBuf {
    CLIENT.user_dir.path().join("config.toml")
}

/// The content of a `config.toml`; an empty table if there is none.
pub fn read_config(path: &Path) -> Result<Value> {
    let text = text::read_file(path)?.unwrap_or_default();
    toml::from_str(&text).map_err(|error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        anyhow!("invalid TOML at line {line}: {}", error.message())
    })
}

/// The events on which our handler in `file` is not approved as it now stands, or was switched off.
pub fn pending<'a>(config: &Value, file: &Path, settings: &'a Value, site: &Site<'_>) -> Vec<&'a str> {
    let approved = |hook: &Hook<'_>| {
        keys(file, hook).iter().map(|key| &config["hooks"]["state"][key]).any(|state| {
            let current = |hash: &str| digest(hook).is_none_or(|digest| digest == hash);
            state["enabled"] != false && state["trusted_hash"].as_str().is_some_and(current)
        })
    };
    FORMAT.our_hooks(settings, site).filter(|hook| !approved(hook)).map(|hook| hook.event).collect()
}

/// Keeps the approvals in step with a plan that changes `file`. Those of the handlers that it removes are dropped.
/// Those of the user's own hooks move to the hooks' new positions, or Codex would stop running them.
pub fn follow(file: &Path, site: &Site<'_>, plan: &mut Plan) -> Result<()> {
    let Some(change) = plan.changes.iter().find(|change| change.path == file) else { return Ok(()) };
    let parse = |text: &Option<String>| FORMAT.parse(text.as_deref().unwrap_or_default());
    let (old, new) = (parse(&change.before)?, parse(&change.after)?);
    let moves = moves(&old, &new, site);
    if moves.is_empty() {
        return Ok(());
    }

    let config_file = config_file();
    let Some(before) = Plan::read(&config_file)? else { return Ok(()) };
    let mut config: DocumentMut = before.parse().with_context(|| format!("cannot read {}", site.show(&config_file)))?;
    let state = config.get_mut("hooks").and_then(Item::as_table_like_mut).and_then(|hooks| hooks.get_mut("state"));
    let Some(state) = state.and_then(Item::as_table_like_mut) else { return Ok(()) };

    let mut changed = false;
    for (hook, moved_to) in moves {
        for (spelling, key) in keys(file, &hook).iter().enumerate() {
            let Some(approval) = state.remove(key) else { continue };
            changed = true;
            if let Some(moved) = &moved_to {
                state.insert(&keys(file, moved)[spelling], approval);
            }
        }
    }
    if changed {
        if state.is_empty() {
            remove_empty_headers(&mut config);
        }
        // The editor writes LF whatever it read.
        let after = if before.contains("\r\n") {
            config.to_string().replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            config.to_string()
        };
        plan.remove(&config_file, Some(before), Some(after));
    }
    Ok(())
}

/// The handlers that leave their place, each with its new one if it is the user's.
fn moves<'a>(old: &'a Value, new: &'a Value, site: &Site<'_>) -> Vec<(Hook<'a>, Option<Hook<'a>>)> {
    let is_ours = |hook: &Hook<'_>| FORMAT.is_ours(hook.handler, site);
    let (ours, theirs): (Vec<_>, Vec<_>) = FORMAT.hooks(new).partition(is_ours);
    let mut theirs = theirs.into_iter();
    let moved = |hook: Hook<'a>| {
        let in_place = |other: &Hook<'_>| (other.event, other.position) == (hook.event, hook.position);
        let now = if is_ours(&hook) { None } else { theirs.next() };
        let stays = now.as_ref().map_or_else(|| ours.iter().any(in_place), in_place);
        (!stays).then_some((hook, now))
    };
    FORMAT.hooks(old).filter_map(moved).collect()
}

fn remove_empty_headers(config: &mut DocumentMut) {
    let Some(hooks) = config.get_mut("hooks").and_then(Item::as_table_like_mut) else { return };
    hooks.remove("state");
    if hooks.is_empty() {
        config.remove("hooks");
    }
}

/// The hook's key, with the folder as it was named and as it resolves.
fn keys(file: &Path, hook: &Hook<'_>) -> [String; 2] {
    let (event, (group, handler)) = (snake_case(hook.event), hook.position);
    [file, &paths::resolve_parent(file)].map(|file| format!("{}:{event}:{group}:{handler}", file.display()))
}

/// What Codex hashes, for a handler of the shape that we write. Any other has defaults that we do not know.
fn digest(hook: &Hook<'_>) -> Option<String> {
    let timeout = hook.handler["timeout"].as_u64().filter(|_| hook.matcher.is_null())?;
    let timeout = if hook.event == "SessionEnd" { timeout.min(MAX_SESSION_END_SECONDS) } else { timeout };
    let handler = json!({"async": false, "command": hook.handler["command"], "timeout": timeout, "type": "command"});
    let identity = json!({"event_name": snake_case(hook.event), "hooks": [handler]});
    let hex: String = Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
    (hook.handler.as_object()?.len() == 3).then(|| format!("sha256:{hex}"))
}

fn snake_case(event: &str) -> String {
    let mut snake = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
