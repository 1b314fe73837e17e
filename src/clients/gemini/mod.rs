//! Google's Gemini CLI.

mod health;
mod setup;
mod wire;

pub use setup::Gemini;
pub use wire::WIRE;
