//! opencode, which reaches us through `plugin.js`.

mod health;
mod setup;
mod wire;

pub use setup::Opencode;
pub use wire::WIRE;
