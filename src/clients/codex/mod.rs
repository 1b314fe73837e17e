//! OpenAI's Codex CLI.

mod approvals;
mod health;
mod setup;
mod transcript;
mod wire;

pub use setup::{Codex, FORMAT};
pub use wire::WIRE;
