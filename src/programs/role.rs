//! The kinds of program that a feature may ask about.

use super::{Arg, ParsedCall, Word, find};

/// One thing that a program, or one of its subcommands, is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It changes no file.
    ReadOnly,
    /// It only shows what is already there, so an error in its output is someone else's.
    Viewer,
    /// It passes an error message along, where `grep` or `wc` may swallow it.
    PassThrough,
    /// Its exit status 1 is an answer: no match, a difference, not there.
    Question,
    /// Although it does no work, it may not end soon: `sleep`, `tail -f`.
    Waits,
    /// Its exit status is the state of a CI run.
    CiWatcher,
    /// It moves files or the shell about, and never stands in for another program.
    Housekeeping,
    /// It prints its operands, or its input, in some form from which the text can be recovered.
    Prints,
    /// Its operands are paths that it reads or enters.
    Opens,
    /// What it writes is made from its own arguments and input, where `curl -H` and most others only use them.
    Transcribes,
    /// It makes each of its operands, if that is not there: `mkdir`, `touch`.
    Makes,
    /// It makes its last operand from the others: `cp`, `ln`.
    Copies,
    /// It changes the text of files, as it is told to by its input.
    Patches,
    /// It builds a program of the project's from its source, and runs that with the remaining words: `go run`.
    RunsSource,
    /// It runs shell code.
    Shell,
    /// Its first operand is a script.
    Interpreter,
    /// It fetches from the network, and can print what it fetched.
    Downloader,
    /// It runs a command as a more powerful user.
    Elevator,
    /// It destroys things so readily that a line which names it must be understood before it runs.
    Destructive,
    /// It installs and removes programs.
    PackageManager,
    /// What it accepts is decided by the project: its scripts, targets, plugins or pinned version.
    ProjectRunner,
    /// Its job is named by a subcommand, script or target.
    Dispatcher,
    /// Each of its operands is a target, and it runs them all: `make clean deploy`.
    ManyTargets,
    /// Its subcommands are two deep: `gh pr view`.
    TwoDeep,
    /// It manages a system that may be production, and the verbs in its subcommands say what they do.
    Operator,
    /// What it manages is hosted: a cloud, a cluster or a service, with its credentials.
    Provider,
    /// It changes the system that it is aimed at, although no verb says so.
    Alters,
    /// It leaves that system as it is, whatever its verbs say.
    Inspects,
    /// A server of its own, which may have been running already, starts the processes that it is asked for.
    StartsForOthers,
    /// It is also installed with a version after its name: `python3.12`, `gcc-14`.
    Versioned,
    /// It is also installed with a file system after its name: `mkfs.ext4`, `newfs_apfs`.
    PerFileSystem,
}

/// A set of roles.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Roles(u64);

impl Roles {
    pub const fn of(roles: &[Role]) -> Self {
        match roles {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32).and(Self::of(rest)),
        }
    }

    pub const fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u32) != 0
    }

    pub(super) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The roles of a command, given its arguments: `git log` only reads, and `sed -i` does not.
pub fn roles<W: Arg>(words: &[W]) -> Roles {
    let Some(known) = words.first().and_then(|first| find(first.text())) else { return Roles::default() };
    let mut rows = known.subcommands.iter().filter(|row| row.changes_roles()).peekable();
    if rows.peek().is_none() {
        return known.roles;
    }
    let words: Vec<Word> = words[1..].iter().map(|word| word.text().into()).collect();
    let call = ParsedCall { args: known.syntax.parse(&words), variables: &[] };
    rows.fold(known.roles, |roles, row| row.applied_to(roles, &call))
}
