//! Google's Gemini CLI.

mod health;
mod setup;
mod wire;

pub use setup::{FORMAT, Gemini};
pub use wire::WIRE;
