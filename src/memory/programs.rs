//! What the memory knows about programs in general. Nothing here names a project's own tools.

/// Where the programs that these tables name are kept.
pub const SYSTEM_FOLDERS: &[&str] = &["/bin/", "/sbin/", "/usr/", "/opt/homebrew/"];

/// They only show what is already there, so an error in their output is someone else's.
#[rustfmt::skip]
pub const VIEWERS: &[&str] = &[
    "[", "ag", "awk", "basename", "bat", "cat", "cmp", "column", "comm", "cut", "date", "df", "diff", "dirname", "du",
    "echo", "egrep", "fd", "fgrep", "file", "find", "grep", "head", "hexdump", "id", "jq", "less", "ls", "lsof", "more",
    "nl", "od", "paste", "pgrep", "printenv", "printf", "ps", "pwd", "readlink", "realpath", "rg", "sed", "sleep",
    "sort", "stat", "strings", "tac", "tail", "tee", "test", "tr", "tree", "true", "type", "uname", "uniq", "wc",
    "which", "whoami", "xxd", "yq",
];

/// Subcommands that show a record of something else: history, or another machine's log.
#[rustfmt::skip]
pub const VIEWING_HEADS: &[&str] = &[
    "curl", "docker compose logs", "docker logs", "gh api", "gh issue view", "gh pr checks", "gh pr diff", "gh pr view",
    "gh run view", "gh run watch", "git blame", "git cat-file", "git diff", "git grep", "git log", "git ls-files",
    "git rev-parse", "git show", "git status", "glab ci", "journalctl", "kubectl logs", "tmux capture-pane",
];

/// Their exit status 1 is an answer: no match, a difference, not there.
#[rustfmt::skip]
pub const QUESTIONS: &[&str] = &[
    "[", "ag", "cmp", "command", "diff", "egrep", "fgrep", "git check-ignore", "git config", "git diff", "git grep",
    "git merge-base", "grep", "hash", "lsof", "pgrep", "pidof", "rg", "test", "type", "which",
];

/// Their exit status is the state of a CI run.
pub const CI_WATCHERS: &[&str] = &["gh pr checks", "gh run watch", "glab ci"];

/// They pass an error message along, where `grep` or `wc` may swallow it.
pub const PASS_THROUGH: &[&str] = &["cat", "head", "less", "tail", "tee"];

/// They move files or the shell about, and never stand in for another program.
#[rustfmt::skip]
pub const HOUSEKEEPING: &[&str] = &[
    ".", "cd", "chmod", "chown", "cp", "exit", "export", "kill", "ln", "mkdir", "mv", "popd", "pushd", "rm", "rmdir",
    "set", "source", "touch", "unset", "wait",
];

/// They run the command that follows without changing which program that is.
pub const WRAPPERS: &[&str] = &["command", "env", "exec", "nice", "nohup", "time", "timeout"];

/// Their first operand is a script.
#[rustfmt::skip]
pub const INTERPRETERS: &[&str] = &[
    "bash", "node", "perl", "php", "pypy", "python", "Rscript", "ruby", "sh", "ts-node", "tsx", "zsh",
];

/// Their subcommands are two deep: `gh pr view`.
pub const TWO_DEEP: &[&str] = &["aws", "az", "gcloud", "gh", "glab"];

/// Subcommands that are followed by the name of what they run: `npm run lint`.
pub const RUNNING: &[&str] = &["compose", "dlx", "exec", "run", "run-script", "x"];

/// What these accept is decided by the project: its scripts, targets, plugins or pinned version.
#[rustfmt::skip]
pub const PROJECT_RUNNERS: &[&str] = &[
    "bun", "bundle", "bunx", "cargo", "composer", "deno", "dotnet", "gradle", "hatch", "just", "make", "mise", "mix",
    "mvn", "nox", "npm", "npx", "nx", "pdm", "pipenv", "pnpm", "poetry", "pytest", "rake", "task", "tox", "turbo", "uv",
    "yarn",
];

/// Files in which a project declares its scripts, targets and dependencies.
#[rustfmt::skip]
pub const MANIFESTS: &[&str] = &[
    ".cargo/config.toml", ".mise.toml", "Cargo.toml", "Gemfile", "Makefile", "Rakefile", "Taskfile.yml", "composer.json",
    "deno.json", "go.mod", "justfile", "mise.toml", "package.json", "pyproject.toml",
];

/// Subcommands that fetch programs or modules.
pub const INSTALLING: &[&str] = &["add", "binstall", "ci", "develop", "get", "i", "install", "sync", "tidy"];

/// Other words by which a step shows that it prepares the ground for the next.
#[rustfmt::skip]
pub const PREPARING: &[&str] = &[
    "bootstrap", "build", "chmod", "clean", "codegen", "compile", "configure", "fetch", "fix", "fmt", "format", "gen",
    "generate", "init", "login", "migrate", "mkdir", "pull", "setup", "start", "trust", "up", "update",
];

/// Words by which a step shows that it checks the code.
pub const CHECKING: &[&str] = &["build", "check", "clippy", "lint", "spec", "test", "tsc", "vet"];

/// What the name of a flag or variable has in it, in lower case, if it overrules a check instead of satisfying it.
pub const OVERRULING: &[&str] =
    &["allow-empty", "force", "husky", "insecure", "no-verify", "no_verify", "skip", "snapshot", "unauthorized"];

/// Flags whose value sends a runner to the scripts or targets of another package.
pub const PACKAGE_FLAGS: &[(&str, &[&str])] = &[
    ("make", &["-C", "--directory"]),
    ("npm", &["-w", "--workspace", "--prefix"]),
    ("pnpm", &["-C", "--dir", "-F", "--filter"]),
    ("yarn", &["--cwd"]),
];
