//! Claude Code.

mod health;
mod setup;
pub mod transcript;
mod wire;

pub use health::rejects;
pub use setup::{Claude, FORMAT};
pub use wire::WIRE;
