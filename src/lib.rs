//! hookwright.
pub mod shell;
