//! OpenAI's Codex CLI.

mod approvals;
mod health;
mod setup;
mod transcript;
mod wire;

pub use setup::Codex;
pub use wire::WIRE;
