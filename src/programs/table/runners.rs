//! Programs that test, lint or build, and those that run a project's own tasks.

use super::migrations::reset;
use super::packages::{publish, withdraw};
use super::prelude::*;
use crate::programs::Toolchain::{Any, Go, Jvm, Node, Php, Python, Ruby, Rust};

const JAVASCRIPT: Aim = Aim::Lint("*.{js,jsx,mjs,cjs}");

const PHPUNIT: &str = "phpunit.xml* phpunit.dist.xml";
const JVM: Syntax = Syntax::go("-m|--dry-run -x|--exclude-task= -pl= -P= -f= -e|--env=?").one_reading();

pub(super) const RUN_SOURCE: Subcommand = Subcommand::is("run", &[RunsSource, ProjectRunner]);

pub const PROGRAMS: &[Program] = &[
    program("pytest|py.test")
        .job(Job::Test)
        .settings("pytest.ini setup.cfg conftest.py")
        .setups(&[
            Python.runs(Aim::Test, "pytest", "pytest pytest-*"),
            Python.runs(Aim::Coverage, "pytest --cov --cov-report=xml", "pytest-cov"),
        ])
        .roles(&[ProjectRunner, Versioned])
        .neutral(&["-q", "-qq", "--quiet", "-v", "-vv", "--verbose", "-x", "--no-header", "--tb=", "--color="]),
    program("tox nox").job(Job::Test).settings("tox.ini noxfile.py").roles(&[ProjectRunner]),
    program("unittest mocha gotestsum ctest bats paratest runtests.py").job(Job::Test).settings(".mocharc.*"),
    program("vitest").job(Job::Test).settings("vitest.config.*").setups(&[Node.runs(
        Aim::Coverage,
        "vitest run --coverage --coverage.reporter=json-summary",
        "@vitest/coverage-v8 @vitest/coverage-istanbul",
    )]),
    program("jest").job(Job::Test).settings("jest.config.*").setups(&[Node.runs(
        Aim::Coverage,
        "jest --coverage --coverageReporters=json-summary",
        "jest",
    )]),
    program("playwright").roles(&[Dispatcher]).settings("playwright.config.*").setups(&[Node.runs(
        Aim::Test,
        "playwright test --reporter=list",
        "@playwright/test",
    )]),
    program("rspec").job(Job::Test).settings(".rspec").setups(&[Ruby.runs(Aim::Test, "rspec", "rspec rspec-*")]),
    // Pest is built on PHPUnit, which cannot run its tests.
    program("pest").job(Job::Test).settings(PHPUNIT).setups(&[Php.runs(Aim::Test, "pest", "pestphp/pest")]),
    program("phpunit|phpunit.phar").job(Job::Test).settings(PHPUNIT).setups(&[Php.runs(
        Aim::Test,
        "phpunit",
        "phpunit/phpunit",
    )]),
    program("cargo-nextest").settings("nextest.toml").setups(&[Rust.runs(
        Aim::Test,
        "cargo nextest run --workspace --no-fail-fast",
        "cargo-nextest",
    )]),
    program("cargo-llvm-cov").setups(&[Rust.runs(
        Aim::Coverage,
        "cargo llvm-cov --workspace --lcov --output-path lcov.info",
        "cargo-llvm-cov",
    )]),
    program("cargo-tarpaulin").setups(&[Rust.runs(
        Aim::Coverage,
        "cargo tarpaulin --workspace --out lcov",
        "cargo-tarpaulin",
    )]),
    program("coverage")
        .syntax(Syntax::exact("--source= --rcfile= --include= --omit=").one_reading())
        .wrappers(&[Wrapper::environment("run")])
        .settings(".coveragerc")
        .roles(&[Versioned]),
    program("eslint").job(Job::Lint).settings("eslint.config.* .eslintrc* .eslintignore").setups(&[Node.runs(
        JAVASCRIPT,
        "eslint {file}",
        "eslint",
    )]),
    program("biome").job(Job::Lint).settings("biome.json*").setups(&[Node.runs(
        JAVASCRIPT,
        "biome lint {file}",
        "@biomejs/biome",
    )]),
    program("ruff").job(Job::Lint).settings("ruff.toml .ruff.toml").setups(&[Python.runs(
        Aim::Lint("*.py"),
        "ruff check --force-exclude {file}",
        "ruff",
    )]),
    program("flake8").job(Job::Lint).settings(".flake8").setups(&[Python.runs(
        Aim::Lint("*.py"),
        "flake8 {file}",
        "flake8 flake8-*",
    )]),
    program("mypy").job(Job::Lint).settings("mypy.ini .mypy.ini").setups(&[Python.runs(Aim::Types, "mypy .", "mypy")]),
    program("pyright").job(Job::Lint).settings("pyrightconfig.json").setups(&[Python.runs(
        Aim::Types,
        "pyright",
        "pyright",
    )]),
    program("phpstan").job(Job::Lint).settings("phpstan*.neon*").setups(&[Php.runs(
        Aim::Types,
        "phpstan analyse --no-progress",
        "phpstan/phpstan",
    )]),
    program("shellcheck").job(Job::Lint).settings(".shellcheckrc").setups(&[Any.runs(
        Aim::Lint("*.{sh,bash}"),
        "shellcheck --format=gcc {file}",
        "shellcheck",
    )]),
    program("pylint golangci-lint staticcheck oxlint prettier stylelint rubocop").job(Job::Lint).settings(
        "pylintrc .pylintrc .golangci.* staticcheck.conf .oxlintrc.json .prettierrc* prettier.config.* .prettierignore \
         .stylelintrc* stylelint.config.* .rubocop*.yml",
    ),
    program("cargo-clippy").job(Job::Lint).settings("clippy.toml .clippy.toml").setups(&[Rust.runs(
        Aim::Lint("*.rs"),
        "cargo clippy --workspace --all-targets --quiet",
        "cargo-clippy",
    )]),
    program("pre-commit").job(Job::Lint).settings(".pre-commit-config.yaml").setups(&[Any.runs(
        Aim::Hooks,
        "pre-commit run --files {files}",
        "pre-commit",
    )]),
    program("prek").job(Job::Lint).settings("prek.toml .pre-commit-config.{yaml,yml}").setups(&[Any.runs(
        Aim::Hooks,
        "prek run --files {files}",
        "prek @j178/prek",
    )]),
    program("lefthook").job(Job::Lint).settings("{.,}lefthook.{yml,yaml,toml,json,jsonc}").setups(&[Any.runs(
        Aim::Hooks,
        "printf '%s\\0' {files} | lefthook run pre-commit --files-from-stdin --no-auto-install --no-stage-fixed",
        "lefthook @evilmartians/lefthook",
    )]),
    program("clang-tidy").job(Job::Lint).settings(".clang-tidy").roles(&[Versioned]),
    program("vue-tsc").job(Job::Build).settings("tsconfig*.json").setups(&[Node.runs(
        Aim::Types,
        "vue-tsc --noEmit",
        "vue-tsc",
    )]),
    program("tsc").job(Job::Build).settings("tsconfig*.json").setups(&[Node.runs(
        Aim::Types,
        "tsc --noEmit",
        "typescript",
    )]),
    program("rustc ninja rollup webpack").job(Job::Build),
    program("gcc g++ cc c++ clang clang++").job(Job::Build).roles(&[Versioned]),
    program("go")
        .roles(&[Dispatcher, Versioned])
        .manifests(&["go.mod"])
        .subcommands(&[RUN_SOURCE, Subcommand::is("generate|test|tool", &[ProjectRunner])])
        .neutral(&["-v", "-count=1"])
        .setups(&[
            Go.runs(Aim::Test, "go test ./...", ""),
            Go.runs(Aim::Coverage, "go test -coverprofile=coverage.out ./...", ""),
            Go.runs(Aim::Lint("*.go"), "go vet {dir}", ""),
        ]),
    program("vite next bazel swift zig").roles(&[Dispatcher]).subcommands(&[RUN_SOURCE]),
    program("task").roles(&[Dispatcher, ProjectRunner]).manifests(&["Taskfile.yml"]),
    program("turbo nx").roles(&[Dispatcher, ProjectRunner]),
    program("cmake").roles(&[Dispatcher]).wrappers(&[Wrapper { form: Form::After("-E"), ..Wrapper::environment("") }]),
    program("make|gmake")
        .syntax(
            Syntax::exact(
                "-C|--directory= -f|--file|--makefile= -I|--include-dir= -o= -W= -j=? -l=? \
                 -n|--dry-run|--just-print|--recon -q|--question -t|--touch -v|--version",
            )
            .one_reading(),
        )
        .roles(&[ManyTargets, Dispatcher, ProjectRunner])
        .job(Job::Build)
        .manifests(&["GNUmakefile", "makefile", "Makefile"])
        .package_flags(&["-C", "--directory"]),
    program("just")
        .syntax(
            Syntax::exact(
                "-f|--justfile= -d|--working-directory= --dotenv-path= --shell= --color= -q|--quiet -v|--verbose",
            )
            .in_order()
            .one_reading(),
        )
        .roles(&[Dispatcher, ProjectRunner])
        .manifests(&["justfile", "Justfile", ".justfile"]),
    program("mise")
        .syntax(Syntax::exact(
            "-C|--cd= -c|--command= -E|--env= -j|--jobs= -o|--output= -t|--tool= -s|--shell= -n|--dry-run",
        ))
        .roles(&[Dispatcher, ProjectRunner, PackageManager])
        .manifests(&["mise.toml", ".mise.toml"])
        .wrappers(&[Wrapper { chdir: "-C", code: "-c", form: Form::After("--"), ..Wrapper::environment("exec|x") }])
        .verbs(
            "activate alias backends bin-paths cache completion config current deactivate doctor en env exec|x fmt \
             generate help implode install|i latest link lock ls ls-remote outdated plugins prune registry reshim \
             run|r search self-update set settings shell sync tasks tool trust uninstall unset unuse upgrade use \
             version watch where which",
        ),
    program("mvn|mvnw")
        .syntax(JVM)
        .test_words(&["verify", "package", "install", "integration-test", "surefire:test"])
        .roles(&[ManyTargets, Dispatcher, ProjectRunner])
        .manifests(&["pom.xml"])
        .neutral(&["-q", "--quiet", "-B", "--batch-mode", "-ntp", "--no-transfer-progress", "-fae", "--fail-at-end"])
        .setups(&[Jvm.runs(Aim::Test, "mvn --batch-mode --fail-at-end test", "")])
        .subcommands(JVM_TASKS)
        .examples(&[Causes("mvn flyway:clean", ResetDatabase)]),
    program("gradle|gradlew")
        .syntax(JVM)
        .test_words(&["{,*:}{build,check}", "{,*:}test[A-Z]*Test", "{,*:}{integration,functional,jvm,unit}Test"])
        .roles(&[ManyTargets, Dispatcher, ProjectRunner])
        .manifests(&["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"])
        .neutral(&["-q", "--quiet", "--continue", "--no-daemon", "--console=", "--stacktrace"])
        .setups(&[Jvm.runs(Aim::Test, "gradle test --continue", "")])
        .subcommands(JVM_TASKS)
        .examples(&[Causes("./gradlew clean publish", Publish), Harmless("./gradlew publishToMavenLocal")]),
    program("sbt lein").syntax(JVM).roles(&[Dispatcher]).subcommands(JVM_TASKS),
    program("mix rebar3").syntax(JVM).roles(&[Dispatcher, ProjectRunner]).subcommands(&[
        publish("... publish|hex.publish"),
        withdraw("hex.retire"),
        reset("... ecto.drop*|ecto.reset*"),
        reset("... ecto.rollback").with(&["--all"]),
    ]),
];

const JVM_TASKS: &[Subcommand] = &[
    publish("... deploy|release:perform|publish|*:publish|publishPlugins|publishSigned"),
    publish("... publishToSonatype|publishToMavenCentral|publishAndReleaseToMavenCentral"),
    reset("... flyway:clean|flywayClean|liquibase:dropAll"),
];
