//! Claude Code.

mod wire;

pub use wire::WIRE;
