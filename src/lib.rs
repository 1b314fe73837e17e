//! hookwright.
pub mod shell;
pub mod secrets;
