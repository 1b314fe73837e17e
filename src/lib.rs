//! hookwright.
