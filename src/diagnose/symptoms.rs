//! Phrases that do not explain a failure, but say what to do about it.

use super::{Cause, Diagnosis, find_errors};

/// Whether `error` says that trying again later may work.
pub fn is_temporary(error: &str) -> bool {
    let phrases = ["could not lock", "rate limit", "temporarily", "temporary failure", "try again later"];
    has_any(&error.to_lowercase(), &phrases)
}

/// Whether a launcher such as `npx`, `python -m` or `cargo` says that the tool it was to run is not installed. Its
/// status does not tell, since it is the same 1 that a linter gives for findings.
pub fn is_tool_missing(output: &str) -> bool {
    let npx = ["could not determine executable", "canceled due to missing packages"];
    has_any(output, &npx) || has_any(output, &[": No module named ", "no such command"])
}

/// Whether a linter says that it can fix some of its findings itself.
pub fn is_auto_fixable(output: &str) -> bool {
    output.contains("fixable with")
}

impl Diagnosis {
    /// Whether the first failure is an import that could not be found.
    pub fn lacks_module(&self) -> bool {
        let mut messages = self.errors().map(|error| &error.message).chain(self.tests.iter().map(|test| &test.message));
        messages.next().is_some_and(|message| {
            has_any(message, &["unresolved import", "file not found"])
                || find_errors(message).iter().any(|error| error.cause == Cause::Module)
        })
    }
}

pub(super) fn has_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}
