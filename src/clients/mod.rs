//! The agents that hookwright serves. Only this module names a client or knows its JSON.
//!
//! Each has a folder. Its `mod.rs` describes it as a [`Client`], `wire` turns its payloads into events and decisions
//! into its replies, `setup` registers with it, and `health` knows what makes it skip a hook without saying so. The
//! files beside the folders hold what several clients share.

mod claude;
mod client;
mod codex;
mod command_hook;
pub mod common_shape;
mod copilot;
mod cursor;
mod fields;
mod gemini;
mod launch;
mod logs;
mod opencode;
mod patch;
mod registration;
mod requoting;
mod tools;

use serde_json::Value;

pub use client::{Client, Transcript, TranscriptReader};
pub use registration::{Inspection, Registration};

/// Every client, in the order in which they are shown.
pub static ALL: &[&Client] =
    &[&claude::CLIENT, &opencode::CLIENT, &codex::CLIENT, &gemini::CLIENT, &copilot::CLIENT, &cursor::CLIENT];

/// The client that `install` sets up when it finds none, whose payloads terraphim's scripts pass on, and whose hooks
/// some other clients run as well.
pub static PRIMARY: &Client = &claude::CLIENT;

/// The client that the command line calls `name`.
pub fn named(name: &str) -> Option<&'static Client> {
    ALL.iter().copied().find(|client| client.name == name)
}

/// The client that has sent `payload` to the hook that was registered for `called`.
pub fn sender(called: &'static Client, payload: &Value) -> &'static Client {
    let has_sent = |client: &&Client| client.is_sender.is_some_and(|is_sender| is_sender(payload));
    let others = if std::ptr::eq(called, PRIMARY) { ALL } else { &[] };
    others.iter().copied().find(has_sent).unwrap_or(called)
}

/// Whether the agent asks for this call to run outside its client's sandbox.
pub fn leaves_sandbox(call: &crate::model::Call) -> bool {
    let is = |key: &str, value: serde_json::Value| call.other_input.get(key) == Some(&value);
    is("dangerouslyDisableSandbox", true.into()) || is("sandbox_permissions", "require_escalated".into())
}

/// The client whose sandbox is the cause of `error`, if this is one of its agent's commands and a write was forbidden.
pub fn sandbox_behind(error: &anyhow::Error) -> Option<&'static Client> {
    error.chain().filter_map(|cause| cause.downcast_ref()).find(|cause| crate::sys::files::is_forbidden(cause))?;
    // One client may have started another. Codex, which is later in the list, is the one that always has a sandbox.
    ALL.iter().rev().copied().find(|client| client.sandbox_variable.and_then(std::env::var_os).is_some())
}
