//! From an invocation's words to its [`Effect`]s, a file for each family of programs.
//!
//! Nothing here looks at the disk. Help and dry runs have no effects.

mod archives;
mod files;
pub mod git;
mod system;
mod transfers;

use super::{Effect, Writing};
use crate::shell::{Access, Invocation};

/// Each family adds the effects of the programs that it knows, and ignores the rest.
const FAMILIES: &[fn(&Invocation, &mut Vec<Effect>)] =
    &[files::effects, transfers::effects, archives::effects, system::effects, git::effects];

/// The effects of the invocation's redirections, then those of its program.
pub fn of(invocation: &Invocation) -> Vec<Effect> {
    let mut effects = Vec::new();
    for redirect in &invocation.redirects {
        let how = match redirect.access {
            Access::Truncate => Writing::Replace,
            Access::Append => Writing::Append,
            Access::Read => continue,
        };
        effects.push(Effect::Write { target: redirect.target.clone(), how });
    }
    for family in FAMILIES {
        family(invocation, &mut effects);
    }
    effects
}

/// The program's name, without the `g` that GNU tools have on macOS.
fn core_name(invocation: &Invocation) -> &str {
    const PREFIXED: &[&str] =
        &["chgrp", "chmod", "chown", "cp", "dd", "install", "ln", "mv", "rm", "sed", "shred", "tar", "tee", "truncate"];
    invocation.program.strip_prefix('g').filter(|name| PREFIXED.contains(name)).unwrap_or(&invocation.program)
}
