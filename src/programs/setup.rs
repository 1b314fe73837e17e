//! How a project that has a program runs it, which is what `init` proposes.

/// One command that checks a project.
#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub toolchain: Toolchain,
    pub aim: Aim,
    /// Without whatever launches the project's own copy of the program, such as `uv run`. `{file}` and `{dir}` are as
    /// in a lint command, and `{files}` as in a check.
    pub command: &'static str,
    /// Globs, separated by spaces, for the packages that provide it. For Rust and the shell, the program on `PATH`.
    pub packages: &'static str,
}

/// The kind of project, which says where its dependencies are declared and installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Toolchain {
    Rust,
    Node,
    Python,
    Go,
    Jvm,
    Ruby,
    Php,
    Dotnet,
    /// The program serves any project.
    Any,
}

/// What the command is run for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Test,
    Coverage,
    /// To lint one of the files that fit this glob.
    Lint(&'static str),
    /// To check the types of the whole project.
    Types,
    /// To run the project's hooks for a commit on some files.
    Hooks,
}

impl Toolchain {
    pub(super) const fn runs(self, aim: Aim, command: &'static str, packages: &'static str) -> Setup {
        Setup { toolchain: self, aim, command, packages }
    }
}
