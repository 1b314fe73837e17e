//! What `doctor` finds.

use serde::Serialize;

/// Something wrong, and what to do about it.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    /// Names the cause, for scripts. Listed in `docs/clients.md`.
    pub id: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    /// The one part that is off, such as `the stop gate`, if the guard works all the same.
    #[serde(skip)]
    pub part: Option<&'static str>,
}

/// How much a problem matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Protection or a part of it is off, so `doctor` exits 1.
    Off,
    /// Protection is on, but something needs attention.
    Warning,
}

impl Problem {
    /// A cause of protection being off.
    pub fn off(id: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { id, severity: Severity::Off, message: message.into(), fix: fix.into(), part: None }
    }

    /// The same, where it turns off only this `part` and leaves the guard at work.
    pub fn only(self, part: &'static str) -> Self {
        Self { part: Some(part), ..self }
    }

    /// Something that needs attention, but leaves protection on.
    pub fn warning(id: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::off(id, message, fix) }
    }
}

/// Whether any of `problems` turns protection off.
pub fn any_off(problems: &[Problem]) -> bool {
    problems.iter().any(|problem| problem.severity == Severity::Off)
}
