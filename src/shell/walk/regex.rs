//! The regular expressions of `grep`, `sed` and `find`. One is compiled only when a list of names
//! on its way to another command depends on it.

use regex::bytes::{Regex, RegexBuilder};

use super::budget::{Budget, COMMAND};

const MAX_LENGTH: usize = 1024;

/// The flavours differ in which operators need a backslash.
#[derive(Clone, Copy)]
pub(super) enum Flavour {
    Basic,
    Emacs,
    Extended,
}

impl Flavour {
    pub(super) fn posix(extended: bool) -> Self {
        if extended { Self::Extended } else { Self::Basic }
    }

    /// Rewrites `pattern` for the `regex` crate.
    pub(super) fn translate(self, pattern: &str) -> String {
        let need_backslash = match self {
            Self::Basic => "(){}|+?",
            Self::Emacs => "(){}|",
            Self::Extended => "",
        };
        let mut rewritten = String::new();
        let mut chars = pattern.chars();
        while let Some(c) = chars.next() {
            let (escaped, c) = if c == '\\' { (true, chars.next().unwrap_or(c)) } else { (false, c) };
            if escaped != need_backslash.contains(c) || (c == '*' && matches!(rewritten.as_str(), "" | "^")) {
                rewritten.push('\\');
            }
            rewritten.push(c);
        }
        rewritten
    }
}

pub(super) fn compile(pattern: &str, ignore_case: bool, budget: &Budget) -> Option<Regex> {
    if pattern.len() > MAX_LENGTH || !budget.spend(200 * COMMAND) {
        return None;
    }
    RegexBuilder::new(pattern).unicode(false).case_insensitive(ignore_case).size_limit(1 << 16).build().ok()
}
