//! Tells from a command's words whether it tests, lints or builds.
//!
//! Which programs do so is in the table. This file has only what projects call their own scripts and targets.

use super::{Arg, Change, Role, find, is, layers};
use crate::glob;

/// What a command is run for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Test,
    Lint,
    Build,
}

/// What projects call a script that runs their tests, with or without `.sh`.
const TEST_SCRIPTS: &[&str] = &["test", "tests", "runtests", "run_tests", "run-tests"];

/// Options with which a test runner exits 0 having run no test.
const NOT_TESTING: &[&str] =
    &["--version", "--help", "--collect-only", "--co", "--list", "--listTests", "--list-tests", "--dry-run"];

/// Options with which a command that would test only builds.
const ONLY_BUILDING: &[&str] =
    &["--no-run", "-DskipTests", "-DskipTests=true", "-Dmaven.test.skip", "-Dmaven.test.skip=true"];

/// What such a subcommand, script or target starts with: `test:unit` and `lint-js` count.
const TARGETS: &[(Job, &[&str])] = &[
    (Job::Test, &["test", "tests", "t", "nextest", "coverage", "llvm-cov"]),
    (Job::Lint, &["lint", "clippy", "vet"]),
    (Job::Build, &["build", "--build", "check", "compile", "typecheck", "type"]),
];

/// Subcommands after which a word such as `jest` or `test` is a package's name.
const NOT_RUNNING: &[&str] =
    &["add", "install", "i", "remove", "rm", "uninstall", "update", "view", "info", "ls", "list", "why", "new", "mod"];

impl Job {
    /// The job of a simple command, looking through launchers such as `npx`, `uv run` and `python -m`.
    pub fn of<W: Arg>(words: &[W]) -> Option<Self> {
        let has_any = |flags: &[&str]| words.iter().any(|word| flags.contains(&word.text()));
        // The innermost command that has a job decides.
        match layers(words, Change::Environment).filter_map(|start| Self::of_program(&words[start..])).last()? {
            Self::Test if has_any(ONLY_BUILDING) => Some(Self::Build),
            Self::Test if has_any(NOT_TESTING) => None,
            job => Some(job),
        }
    }

    fn of_program<W: Arg>(words: &[W]) -> Option<Self> {
        let (program, args) = words.split_first()?;
        if is_test_script(program.text()) {
            return Some(Self::Test);
        }
        let known = find(program.text())?;
        let texts = || args.iter().map(Arg::text);
        if texts().zip(texts().skip(1)).any(|pair| matches!(pair, ("-x" | "--exclude-task", "test")))
            && known.is(Role::ManyTargets)
        {
            Some(Self::Build)
        } else if texts().any(|word| known.test_words.iter().any(|test| glob::matches(test, word))) {
            Some(Self::Test)
        } else if known.is(Role::Dispatcher) {
            let mut targets = texts().take_while(|word| *word != "--" && !NOT_RUNNING.contains(word));
            targets.find_map(Self::of_target).or(known.job)
        } else if known.is(Role::Interpreter) && !known.is(Role::Shell) {
            // The script may be a runner of its own, as in `python manage.py test`.
            let script = known.syntax.parse(args).words_from(0, args);
            script.first().filter(|name| !is(name.text(), Role::Interpreter)).and_then(|_| Self::of_program(script))
        } else {
            known.job
        }
    }

    /// The job of a subcommand, script or target, or of a runner that is named in the place of one: `yarn jest`.
    fn of_target(word: &str) -> Option<Self> {
        let runner = find(word).filter(|known| !word.contains('/') && !known.is(Role::Dispatcher));
        // Gradle puts the project first: `:app:test`.
        let word = if word.starts_with(':') { word.rsplit(':').next()? } else { word };
        let listed = |word: &str| TARGETS.iter().find(|(_, names)| names.contains(&word)).map(|(job, _)| *job);
        runner
            .and_then(|known| known.job)
            .or_else(|| listed(word))
            .or_else(|| listed(word.split([':', '-', '_']).next()?))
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

/// `bin/test` or `./run_tests.sh`, but not the shell's `test` or `/usr/bin/test`.
fn is_test_script(path: &str) -> bool {
    let name = path.rsplit_once('/').filter(|_| !path.starts_with('/')).map(|(_, name)| name);
    name.is_some_and(|name| TEST_SCRIPTS.contains(&name.trim_end_matches(".sh")))
}

#[cfg(test)]
mod tests {
    use super::Job;

    fn job(command: &str) -> Option<Job> {
        Job::of(&command.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn finds_the_job_behind_launchers() {
        let tests =
            ["cargo +nightly test", "uv run python3.12 -m pytest -x", "timeout 60s npx vitest run", "node --test"];
        let more_tests = ["pnpm --filter web run test:unit", "make -j4 test", ".venv/bin/pytest", "yarn jest"];
        let by_table = [
            "timeout -s KILL 60 pytest",
            "uv run --with rich pytest",
            "coverage run -m pytest",
            "python -W error manage.py test",
            "./mvnw verify",
            "pnpm exec playwright test",
        ];
        for command in tests.into_iter().chain(more_tests).chain(by_table) {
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
    fn knows_the_runners_of_other_languages() {
        let tests = "mvn -q clean install, ./mvnw -pl api test, ./gradlew build, gradle :app:check, \
            ./gradlew :app:testDebugUnitTest, gradle test --tests CartTest, bundle exec rspec spec/a_spec.rb:4, \
            bin/rspec, bundle exec rake spec, vendor/bin/phpunit, php vendor/bin/phpunit, php phpunit.phar, \
            php artisan test, composer test, dotnet test Shop.sln, npx playwright test, yarn playwright test";
        tests.split(", ").for_each(|command| assert_eq!(job(command), Some(Job::Test), "{command}"));
        for command in ["mvn install -DskipTests", "mvn compile", "./gradlew -x test build", "dotnet build"] {
            assert_eq!(job(command), Some(Job::Build), "{command}");
        }
        for command in ["npx playwright install", "dotnet test --list-tests", "gradle tasks", "php artisan serve"] {
            assert_eq!(job(command), None, "{command}");
        }
        assert_eq!(job("uv run pre-commit run -a"), Some(Job::Lint));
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
