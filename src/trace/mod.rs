//! The record of what every hook call decided, and why.
//!
//! A run is one file of JSON lines, `<run-id>.jsonl`, in a folder that a repository's worktrees share. A trusted
//! project with a `.tx/` folder keeps its runs there instead, where tx's tools look.

mod runs;
mod write;

pub use runs::{Retention, folder, prune, run_file};
pub use write::{Invocation, record};
