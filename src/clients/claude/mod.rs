//! Claude Code.

mod health;
mod setup;
mod wire;

pub use setup::Claude;
pub use wire::WIRE;
