//! Tells from a command's words whether it tests, lints or builds.

/// What a command is run for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Test,
    Lint,
    Build,
}

/// Programs that do one job whatever their arguments.
const PROGRAMS: &[(Job, &[&str])] = &[
    (
        Job::Test,
        &["pytest", "py.test", "unittest", "tox", "nox", "jest", "vitest", "mocha", "gotestsum", "ctest", "bats"],
    ),
    (Job::Test, &["rspec", "phpunit", "pest"]),
    (
        Job::Lint,
        &["eslint", "ruff", "mypy", "pyright", "flake8", "pylint", "shellcheck", "golangci-lint", "staticcheck"],
    ),
    (Job::Lint, &["biome", "oxlint", "prettier", "stylelint", "clang-tidy", "rubocop"]),
    (
        Job::Build,
        &["tsc", "vue-tsc", "gcc", "g++", "cc", "c++", "clang", "clang++", "rustc", "ninja", "rollup", "webpack"],
    ),
];

/// Programs whose job is named by a subcommand, script or target.
#[rustfmt::skip]
const DISPATCHERS: &[&str] = &[
    "cargo", "go", "npm", "pnpm", "yarn", "bun", "deno", "make", "just", "task", "mise", "turbo", "nx", "vite", "next",
    "cmake", "manage.py", "mvn", "mvnw", "gradle", "gradlew", "sbt", "bazel", "dotnet", "rake", "rails", "mix",
    "composer", "swift", "dart", "flutter", "zig",
];

/// What projects call a script that runs their tests, with or without `.sh`.
const TEST_SCRIPTS: &[&str] = &["test", "tests", "runtests", "run_tests", "run-tests"];

/// Options with which a test runner exits 0 having run no test.
const NOT_TESTING: &[&str] =
    &["--version", "--help", "--collect-only", "--co", "--list", "--listTests", "--dry-run", "-DskipTests"];

/// What such a subcommand, script or target starts with: `test:unit` and `lint-js` count.
const TARGETS: &[(Job, &[&str])] = &[
    (Job::Test, &["test", "tests", "t", "nextest", "coverage", "llvm-cov"]),
    (Job::Lint, &["lint", "clippy", "vet"]),
    (Job::Build, &["build", "--build", "check", "compile", "typecheck", "type"]),
];

/// Subcommands after which a word such as `jest` or `test` is a package's name.
const NOT_RUNNING: &[&str] =
    &["add", "install", "i", "remove", "rm", "uninstall", "update", "view", "info", "ls", "list", "why", "new", "mod"];

/// Programs that run the command that follows their own options.
const LAUNCHERS: &[&str] = &[
    "env", "time", "timeout", "nice", "command", "exec", "npx", "bunx", "pnpx", "uvx", "uv", "poetry", "pipenv", "pdm",
    "hatch", "python", "coverage", "xvfb-run", "bundle",
];

impl Job {
    /// The job of a simple command, looking through launchers such as `npx`, `uv run` and `python -m`.
    pub fn of<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        match Self::named_by(words.clone())? {
            Self::Test if words.clone().any(|word| word == "--no-run") => Some(Self::Build),
            Self::Test if words.clone().any(|word| NOT_TESTING.contains(&word)) => None,
            job => Some(job),
        }
    }

    fn named_by<'a>(mut words: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let mut path = words.next()?;
        while LAUNCHERS.contains(&name_of(path)) {
            path = words.find(|word| !is_launcher_argument(word))?;
        }
        let program = name_of(path);
        match program {
            "node" => words.any(|word| word == "--test").then_some(Self::Test),
            "runtests.py" => Some(Self::Test),
            "mvn" | "mvnw" if words.clone().any(|word| word == "verify") => Some(Self::Test),
            _ if is_test_script(path) => Some(Self::Test),
            _ if DISPATCHERS.contains(&program) => {
                let targets = words.take_while(|word| *word != "--" && !NOT_RUNNING.contains(word));
                let mut jobs = targets.filter_map(|word| find(PROGRAMS, word).or_else(|| of_target(word)));
                jobs.next().or((program == "make").then_some(Self::Build))
            }
            _ => find(PROGRAMS, program),
        }
    }

    /// The name used in the trace.
    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Lint => "lint",
            Self::Build => "build",
        }
    }
}

fn find(table: &[(Job, &[&str])], word: &str) -> Option<Job> {
    table.iter().find(|(_, names)| names.contains(&word)).map(|(job, _)| *job)
}

/// `bin/test` or `./run_tests.sh`, but not the shell's `test` or `/usr/bin/test`.
fn is_test_script(path: &str) -> bool {
    let name = path.rsplit_once('/').filter(|_| !path.starts_with('/')).map(|(_, name)| name);
    name.is_some_and(|name| TEST_SCRIPTS.contains(&name.trim_end_matches(".sh")))
}

fn of_target(word: &str) -> Option<Job> {
    // Gradle puts the project first: `:app:test`.
    let word = if word.starts_with(':') { word.rsplit(':').next()? } else { word };
    find(TARGETS, word).or_else(|| find(TARGETS, word.split([':', '-', '_']).next()?))
}

/// `/usr/bin/python3.12` is `python`, and `gcc-14` is `gcc`.
fn name_of(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    if find(PROGRAMS, name).is_some() {
        return name;
    }
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-')
}

fn is_launcher_argument(word: &str) -> bool {
    word == "run" || word.contains('=') || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Job;

    fn job(command: &str) -> Option<Job> {
        Job::of(command.split(' '))
    }

    #[test]
    fn finds_the_job_behind_launchers() {
        let tests =
            ["cargo +nightly test", "uv run python3.12 -m pytest -x", "timeout 60s npx vitest run", "node --test"];
        let more_tests = ["pnpm --filter web run test:unit", "make -j4 test", ".venv/bin/pytest", "yarn jest"];
        for command in tests.into_iter().chain(more_tests) {
            assert_eq!(job(command), Some(Job::Test), "{command}");
        }
        for command in ["cargo clippy --tests", "go vet ./...", "python -m flake8", "npm run lint"] {
            assert_eq!(job(command), Some(Job::Lint), "{command}");
        }
        for command in ["cargo check --tests", "make", "gcc-14 -c a.c", "cmake --build out", "npm run type-check"] {
            assert_eq!(job(command), Some(Job::Build), "{command}");
        }
    }

    #[test]
    fn a_mention_is_not_a_run() {
        for command in
            ["npm install jest", "cat pytest", "test -f a", "cargo run -- test", "python a.py", "go mod tidy"]
        {
            assert_eq!(job(command), None, "{command}");
        }
    }
}
