//! Words that mean the same to nearly every program, so that they also tell something of one that has no entry.
//!
//! Each list is written as for [`is_in`](crate::programs::is_in).

use crate::programs::intent::Words;

/// Subcommands that are followed by the name of what they run: `npm run lint`.
pub const RUNNING: &str = "compose dlx exec run run-script x";

/// Subcommands with which a package manager fetches programs or modules.
pub const INSTALLING: &str = "add binstall ci develop get i install sync tidy";

/// Subcommands that change the environment of the shell: `conda activate`, `nvm use`.
pub const ACTIVATING: &str = "activate use";

/// Words that ask about something rather than run it: `pip show pytest`.
pub const ASKING: &str = "--help help info list search show which";

/// Parts of a name by which a project's own script shows that it checks the code: `./check-all.sh`.
pub const CHECKING: &str = "build check clippy lint spec test tsc types vet";

/// Parts of a subcommand or script that makes files from the sources.
pub const GENERATING: &str = "bootstrap build codegen compile configure gen generate setup";

/// Parts of a subcommand, script or flag that mends what a linter or formatter found.
pub const MENDING: &str = "fix fmt format write";

/// Parts of a subcommand or script that starts a service.
pub const STARTING: &str = "start up";

/// Parts of other commands that are setup for the next.
pub const PREPARING: &str = "chmod clean fetch init login migrate mkdir pull trust update";

/// Parts of a flag, variable or subcommand that overrules a check, or gives up, instead of satisfying it.
pub const OVERRULING: &str = "abort accept admin allow approve break bypass confirm dangerously disable discard force \
    ignore insecure kill no override overwrite quit reset skip snapshot snapshots taint trust unauthorized unsafe \
    without yes";

/// Short flags that usually do the same.
pub const OVERRULING_FLAGS: &str = "-D -f -k -y";

/// Parts of a flag or script that decides how much a command may change: `--dry-run`, `--ff-only`, `lint:fix`.
pub const RESTRAINING: &str =
    "check clobber draft dry dryrun ff fix frozen immutable interactive lease locked noop preview simulate watch write";

/// Parts of a flag or variable that overrules a check when it is set to one of [`OFF`]: `GIT_SSL_VERIFY=0`.
pub const VERIFYING: &str = "check checks hooks lock ssl strict tls validate validation verify";
pub const OFF: &str = "0 false never no none off";

/// Values that send a command's work out into the world.
pub const EXPOSING: &str = "live prod production public";

/// Parts of a flag or variable that only makes a program say more. Errors suggest these, but they cure nothing.
pub const EXPLAINING: &str = "backtrace debug explain help info log loglevel scan stacktrace trace traceback verbose";

/// The words within a flag, variable or script name, in lower case: `skip` and `tests` in `-DskipTests`.
pub fn parts(name: &str) -> Vec<String> {
    // Java's tools put `-D` before the name of a property.
    let name = name.strip_prefix("-D").filter(|rest| rest.len() > 2).unwrap_or(name);
    Words::of([name]).0
}

/// Whether one of the [`parts`] of `name` is in `list`.
pub fn has_part(name: &str, list: &str) -> bool {
    parts(name).iter().any(|part| crate::programs::is_in(part, list))
}
