//! The agents that hookwright serves. Only this module knows any client's JSON.

pub mod claude;
mod fields;

use anyhow::Result;
use serde_json::Value;

use crate::engine::{Decision, Event};

/// How one client speaks.
pub struct Wire {
    /// The `CLIENT` in `hook CLIENT`.
    pub name: &'static str,
    /// Turns a payload into an event. An event that is not for us is [`crate::engine::Kind::Other`], not an error.
    pub read: fn(Value) -> Result<Event>,
    /// Puts a decision in the client's words; `None` to print nothing.
    pub reply: fn(&Event, &Decision) -> Option<Value>,
}

const WIRES: &[Wire] = &[claude::WIRE];

/// The wire format of the client called `name`.
pub fn wire(name: &str) -> Option<&'static Wire> {
    WIRES.iter().find(|wire| wire.name == name)
}
