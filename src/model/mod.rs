//! The terms that every feature shares: what happened, what a check found, and what would be lost.

pub mod effect;
mod event;
mod finding;
mod footprint;
mod loss;
mod rule;
mod setup;
mod tool;

pub use effect::Effect;
pub use event::{
    Abilities, Action, Call, Change, Event, FileEdit, Kind, Moment, Outcome, Past, PayloadLimit, Replacing, Requoting,
    Said, Start, Status,
};
pub use finding::{Allowance, Finding, LEARNED, Verdict};
pub use footprint::Footprint;
pub use loss::{Loss, Stake};
pub use rule::Rule;
pub use setup::Setup;
