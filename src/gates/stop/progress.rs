//! What the stop gate remembers of one session.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::records::State;

/// Times are milliseconds since the Unix epoch.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The tree when the work that the gate has yet to accept began. `None` if it is unknown, or if the agent is known to
    /// have changed it.
    pub since: Option<u64>,
    /// When that work began, and on which tree. `None` if the gate did not see it begin.
    pub began: Option<u64>,
    pub began_on: Option<u64>,
    /// Whether a turn has begun that the gate has not yet accepted. A prompt then leaves those three alone, because it may
    /// be the gate's own message coming back, or follow an interrupted turn.
    pub open: bool,
    /// The session has changed something.
    pub edited: bool,
    /// The latest calls that may be running one of the gate's commands, and when each started.
    pub started: Vec<(u64, u64)>,
    /// The old failures as earlier releases kept them, until the project's memory of failures takes them over.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub known: BTreeMap<u64, usize>,
    /// How many times in a row each agent has been sent back.
    pub blocks: BTreeMap<String, u32>,
    /// When the agent last said that it was not done. What had failed by then is old.
    pub handed_over: u64,
    /// What it then left that has no name, as a hash of the complaint for each condition or check.
    pub left_standing: BTreeMap<String, u64>,
    /// For the agent, at the next prompt. Any text at a stop would have made it go on working.
    pub news: Option<String>,
}

impl State for Progress {
    const NAME: &'static str = "stop";
}

impl Progress {
    /// Makes `tree` at `time` the start of the next piece of work.
    pub fn begin(&mut self, tree: Option<u64>, time: u64) {
        (self.since, self.began_on, self.began) = (tree, tree, Some(time));
    }
}
