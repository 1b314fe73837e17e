//! Claude Code.

mod health;
mod setup;
pub mod transcript;
mod wire;

pub use setup::Claude;
pub use wire::WIRE;
