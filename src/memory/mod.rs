//! The memory: what failed before, what fixed it, and what people said to do instead.
//!
//! Warning whenever a command has failed before is mostly wrong, because most failures are red
//! tests that the next edit cures. So the memory works out *why* a command failed, keeps only the
//! part that was at fault, and watches the next few commands for the fix. `rule` says what counts as one.
//!
//! ```text
//! line -> steps -> blame  -> lesson + trigger -> store      after a command  (learn)
//! line -> steps -> topics -> filter -> lesson -> advice     before one       (recall)
//! ```
//!
//! A *step* is one program that a line runs. A lesson's *trigger* is what a step must have in it to repeat the mistake,
//! and its *topic* is the text under which the store finds it.
//!
//! A call that no lesson concerns never opens SQLite. Everything stored is redacted first.

mod advice;
mod blame;
mod brief;
mod catalog;
mod check;
pub mod correction;
mod difference;
mod disk;
mod explain;
mod fix;
pub mod history;
mod imports;
mod learn;
mod learner;
mod lesson;
mod names;
mod notes;
mod one_off;
mod path_variable;
mod preference;
mod recall;
mod review;
mod rule;
mod scripts;
mod search;
pub mod shared;
mod source;
mod step;
mod store;
pub mod terraphim;
mod trigger;
mod unchanged;
mod workdir;
mod working;

pub use brief::{brief, relevant, session_lessons};
pub use catalog::{Catalog, Item, LessonSummary, ListScope};
pub use check::{applied_corrections, check, check_without_advice, is_answer, note_quotes_shown};
pub use correction::Correction;
pub use lesson::{Id, Lesson, LessonState};
pub use search::{Matching, search};
pub use store::{Health, Store};
pub use workdir::Workdir;
pub use working::working_commands;
