//! `init`.

use crate::common::{World, assert_contains};

/// The name and the text of each file of a project.
type Files<'a> = &'a [(&'a str, &'a str)];

/// The settings that `init` writes for a project with these files, without comments.
fn settings_for(files: Files<'_>) -> String {
    let mut world = World::bare();
    // What is installed here must not matter.
    world.set_env("PATH", "/nonexistent");
    files.iter().for_each(|(name, content)| drop(world.write(name, content)));
    world.run(["init", "--yes"]).ok();
    let written = world.read(".hookwright.toml");
    written.lines().filter(|line| line.contains(" = ") && !line.starts_with('#')).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_stack_is_detected() {
    let script = r#"{"scripts": {"test": "vitest", "test:coverage": "vitest --coverage"}}"#;
    let cases: &[(Files<'_>, &str)] = &[
        (&[("Cargo.toml", "[package]")], r#"test = "cargo test --no-fail-fast""#),
        (&[("Cargo.toml", "\u{FEFF}[workspace]\r\n")], r#"test = "cargo test --workspace --no-fail-fast""#),
        (
            &[("package.json", script), ("pnpm-lock.yaml", "")],
            "test = \"pnpm test\"\ncoverage = \"pnpm run test:coverage\"",
        ),
        (
            &[("package.json", script), ("bun.lock", "")],
            "test = \"bun run test\"\ncoverage = \"bun run test:coverage\"",
        ),
        (
            &[(
                "package.json",
                r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "mocha"}, "devDependencies": {"eslint": "9"}}"#,
            )],
            "test = \"yarn test\"\n\"*.{js,jsx,mjs,cjs}\" = \"yarn run eslint {file}\"",
        ),
        (
            &[("package.json", r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "30"}}"#)],
            "test = \"npm test\"\ncoverage = \"node_modules/.bin/jest --coverage --coverageReporters=json-summary\"",
        ),
        (
            &[("pyproject.toml", "dev = ['pytest-cov']\n[tool.ruff]"), ("uv.lock", ""), ("src/a/test_a.py", "")],
            "test = \"uv run python -m pytest\"\ncoverage = \"uv run python -m pytest --cov --cov-report=xml\"\n\
             \"*.py\" = \"uv run ruff check --force-exclude {file}\"",
        ),
        (
            &[("tests/test_a.py", ""), (".venv/pyvenv.cfg", ""), (".venv/bin/pytest", "")],
            r#"test = ".venv/bin/python -m pytest""#,
        ),
        (&[("pyproject.toml", "pytest ruff")], r#""*.py" = "ruff check --force-exclude {file}""#),
        (&[("tests/test_a.py", "")], r#"test = "python3 -m unittest discover -s tests""#),
        (
            &[("go.mod", "")],
            "test = \"go test ./...\"\ncoverage = \"go test -coverprofile=coverage.out ./...\"\n\"*.go\" = \"go vet {dir}\"",
        ),
        (&[("Makefile", "test: build\n\t./t\n"), ("Cargo.toml", "")], r#"test = "make test""#),
        (&[("Makefile", "test := 1\n"), ("Cargo.toml", "")], r#"test = "cargo test --no-fail-fast""#),
        (
            &[("justfile", "test *args='':\n  ./t {{args}}\ncov:\n  ./c\n")],
            "test = \"just test\"\ncoverage = \"just cov\"",
        ),
        (
            &[("Cargo.toml", ""), ("package.json", r#"{"scripts": {"test": "x"}}"#)],
            r#"test = "cargo test --no-fail-fast && npm test""#,
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(settings_for(files), *expected);
    }
}

#[test]
fn it_shows_asks_writes_and_trusts() {
    let mut world = World::new();
    world.install_script("make", "#!/bin/sh\necho \"made $1\"; exit 2\n");
    world.write("Makefile", "test:\n");
    let refused = world.run_with(["init"], "n\n");
    assert_contains(&refused.stdout, &["Found make.", "test = \"make test\"", "Nothing was written."]);
    assert_contains(&world.run(["init"]).error(), &["--yes"]);
    assert!(!world.path(".hookwright.toml").exists());

    world.run_with(["init"], "y\n").ok();
    assert_contains(&world.stop().text(), &["TESTS_FAILED", "made test"]);
    assert_contains(&world.run(["init", "--yes"]).ok(), &["already set up"]);
}

#[test]
fn it_adds_to_a_trusted_file_and_never_trusts_another() {
    let world = World::new();
    world.write("Makefile", "test:\n");
    world.write(".hookwright.toml", "# Ours\nmode = 'observe'\n");
    assert_contains(&world.run(["init", "--yes"]).error(), &["not trusted", "hookwright trust"]);
    world.run(["trust", "--yes"]).ok();
    world.run(["init", "--yes"]).ok();
    assert_contains(&world.read(".hookwright.toml"), &["# Ours\nmode = 'observe'\n\n", "[stop]"]);
    assert_contains(&world.run(["trust"]).ok(), &["already trusted"]);
}

#[test]
fn with_nothing_to_detect_it_says_what_to_write() {
    let world = World::bare();
    world.write("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#);
    assert_contains(&world.run(["init", "--yes"]).error(), &["found no test or lint command", "[stop]"]);
    world.write("package.json", "{,}");
    assert_contains(&world.run(["init", "--yes"]).error(), &["package.json is not valid JSON", "line 1"]);
    world.write("package.json", "{}");
    world.write("composer.json", "{,}");
    assert_contains(&world.run(["init", "--yes"]).error(), &["composer.json is not valid JSON", "line 1"]);
}

#[test]
fn the_runners_of_other_languages_are_detected() {
    let composer = r#"{"require-dev": {"phpunit/phpunit": "^11"}}"#;
    let playwright = r#"{"devDependencies": {"@playwright/test": "1"}}"#;
    let cases: &[(Files<'_>, &str)] = &[
        (&[("pom.xml", ""), ("api/pom.xml", "")], "mvn --batch-mode --fail-at-end test"),
        (&[("pom.xml", ""), ("mvnw", "")], "./mvnw --batch-mode --fail-at-end test"),
        (&[("settings.gradle.kts", ""), ("gradlew", ""), ("app/build.gradle.kts", "")], "./gradlew test --continue"),
        (&[("Gemfile", "gem 'rspec-rails'"), ("spec/a_spec.rb", "")], "bundle exec rspec"),
        (&[(".rspec", "")], "rspec"),
        (&[("composer.json", composer), ("phpunit.xml.dist", "")], "vendor/bin/phpunit"),
        (&[("composer.json", r#"{"scripts": {"test": ["@lint", "phpunit"]}}"#)], "composer test"),
        (&[("My Shop.sln", ""), ("tests/T/T.csproj", "Microsoft.NET.Test.Sdk")], "dotnet test 'My Shop.sln'"),
        (
            &[("src/A/A.csproj", ""), ("tests/T/T.csproj", "Microsoft.NET.Test.Sdk")],
            "(cd tests/T && dotnet test T.csproj)",
        ),
        (
            &[("package.json", playwright), ("playwright.config.ts", "")],
            "node_modules/.bin/playwright test --reporter=list",
        ),
        (&[("Cargo.toml", "[workspace] # all crates")], "cargo test --workspace --no-fail-fast"),
        (&[("Cargo.toml", "[package]\n[workspace.dependencies]")], "cargo test --workspace --no-fail-fast"),
        (&[("package.json", r#"{"scripts": {"test": "jest --watch", "test:ci": "jest"}}"#)], "npm run test:ci"),
        (&[("package.json", r#"{"scripts": {"test": "mocha -w"}}"#), (".rspec", "")], "rspec"),
        (&[("package.json", r#"{"scripts": {"test": "jest -w 2"}}"#)], "npm test"),
        (&[("mise.toml", "[tasks.test]\nrun = './t'")], "mise run test"),
        (&[("Makefile", "\u{FEFF}lint test: build\r\n\t./t\r\n")], "make test"),
    ];
    for (files, test) in cases {
        assert_eq!(settings_for(files), format!("test = \"{test}\""));
    }
}

#[test]
fn type_checks_are_detected() {
    let typescript =
        r#"{"scripts": {"test": "x", "typecheck": "tsc --watch"}, "devDependencies": {"typescript": "5"}}"#;
    let cases: &[(Files<'_>, Option<&str>)] = &[
        (&[("package.json", r#"{"scripts": {"type-check": "tsc"}}"#), ("yarn.lock", "")], Some("yarn run type-check")),
        (&[("package.json", typescript), ("tsconfig.json", "{}")], Some("node_modules/.bin/tsc --noEmit")),
        (&[("package.json", typescript), ("tsconfig.json", r#"{"files": [], "references": []}"#)], None),
        (&[("pyproject.toml", "[tool.mypy]"), ("uv.lock", "")], Some("uv run mypy .")),
        (&[("requirements.txt", "MyPy==1.0")], Some("mypy .")),
        (&[("pyproject.toml", "ruff mypy-extensions .mypy_cache # mypy")], None),
        (&[("pyproject.toml", "[tool.mypy]"), ("justfile", "typecheck:\n  mypy src")], Some("just typecheck")),
    ];
    for (files, run) in cases {
        let settings = settings_for(files);
        let runs: Vec<_> = settings.lines().filter_map(|line| line.strip_prefix("run = ")).collect();
        assert_eq!(runs, Vec::from_iter(run.map(|run| format!("\"{run}\""))), "{settings}");
    }
}

#[test]
fn the_packages_of_a_monorepo_are_detected() {
    let tested = r#"{"scripts": {"test": "x"}}"#;
    let listed = "packages:\r\n  - 'libs/**' # all\r\n  - '!libs/old/**'\r\n";
    let cases: &[(Files<'_>, &str)] = &[
        (
            &[
                ("package.json", "{}"),
                ("pnpm-lock.yaml", ""),
                ("pnpm-workspace.yaml", listed),
                ("libs/ui/forms/package.json", tested),
                ("libs/old/package.json", tested),
                ("libs/ui/node_modules/a/package.json", tested),
                ("site/package.json", tested),
            ],
            "(cd libs/ui/forms && pnpm test)",
        ),
        (
            &[("package.json", r#"{"workspaces": ["a"], "scripts": {"test": "x"}}"#), ("a/package.json", tested)],
            "npm test",
        ),
        (
            &[
                ("api/Cargo.toml", "[workspace]"),
                ("api/core/Cargo.toml", ""),
                ("my web/package.json", tested),
                ("examples/a/package.json", tested),
                ("tests/app/package.json", tested),
                ("other/.git/HEAD", ""),
                ("other/package.json", tested),
                ("broken/package.json", "{,}"),
                ("$(x)/package.json", tested),
            ],
            "(cd api && cargo test --workspace --no-fail-fast) && (cd 'my web' && npm test)",
        ),
        (
            &[("uv.lock", ""), ("apps/a/pyproject.toml", "pytest"), ("apps/a/test_a.py", "")],
            "(cd apps/a && uv run python -m pytest)",
        ),
    ];
    for (files, test) in cases {
        assert_eq!(settings_for(files), format!("test = \"{test}\""));
    }
    assert_contains(
        &settings_for(&[("go.mod", ""), ("cli/go.mod", "")]),
        &["go test ./... && (cd cli && go test ./...)"],
    );
}

#[test]
fn a_packages_commands_run_in_its_folder() {
    let mut world = World::new();
    world.install_script("npm", "#!/bin/sh\necho \"npm $* in ${PWD##*/}\"; exit 1\n");
    world.install_script(
        "flake8",
        "#!/bin/sh\ntest -f .flake8 && test -f \"$1\" && echo \"$1:1:1: F401 unused\"; exit 1\n",
    );
    world.write("my web/package.json", r#"{"scripts": {"typecheck": "tsc"}}"#);
    world.write("bob's/pyproject.toml", "");
    world.write("bob's/.flake8", "");
    world.write(".gitignore", "scratch/\n");
    world.write("scratch/go.mod", "");
    assert_contains(&world.run(["init", "--yes"]).ok(), &["Found Python in bob's, npm in my web."]);
    assert_contains(&world.run(["init", "--yes"]).ok(), &["already set up"]);

    assert_contains(&world.agent_writes("bob's/a b.py", "import os\n").text(), &["F401"]);
    world.agent_writes("my web/a.ts", "1\n");
    assert_contains(&world.stop().text(), &["check.types-my-web", "npm run typecheck in my web"]);
}

#[test]
fn commit_hooks_are_detected() {
    let (hooks, lefthook) = (".pre-commit-config.yaml", r#"{"devDependencies": {"lefthook": "2"}}"#);
    let by_uv = settings_for(&[(hooks, "repos: [no-commit-to-branch]"), ("pyproject.toml", "prek"), ("uv.lock", "")]);
    assert_contains(&by_uv, &["id = \"prek\"", "|| SKIP=no-commit-to-branch uv run prek run --files {files}"]);
    let by_npm = settings_for(&[("lefthook.yml", "pre-commit:"), ("package.json", lefthook)]);
    assert_contains(&by_npm, &["| node_modules/.bin/lefthook run pre-commit"]);
    let for_push = settings_for(&[("lefthook.yml", "pre-push:"), ("package.json", lefthook), (".rspec", "")]);
    assert_eq!(for_push, "test = \"rspec\"");

    let mut world = World::bare();
    world.set_env("PATH", "/nonexistent");
    world.write(hooks, "repos: []");
    world.write("go.mod", "");
    assert_contains(&world.run(["init", "--yes"]).ok(), &["hooks for pre-commit, which is not installed"]);
}

#[test]
fn an_old_failure_in_one_package_does_not_hide_the_next_package() {
    let mut world = World::new();
    world.install_suite();
    world.install_script("npm", "#!/bin/sh\n! grep broken app.js\n");
    world.write("api/src/old.py", "BUG test_old\n");
    world.write("web/app.js", "");
    world.trusted_settings("[stop]\ntest = '(cd api && pytest) && (cd web && npm test)'");
    world.prompt("Go.");
    world.agent_runs("(cd api && pytest) && (cd web && npm test)");
    world.agent_writes("web/app.js", "broken\n");
    assert_contains(&world.stop().text(), &["TESTS_FAILED", "exited with status 1.\nbroken"]);

    world.agent_writes("web/app.js", "mended\n");
    assert_eq!(world.stop().decision(), "pass");
}
