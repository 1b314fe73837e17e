//! Snapshots of what a command would destroy.

mod loss;

pub use loss::Loss;
