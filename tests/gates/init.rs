//! `init`.

use crate::common::{World, assert_contains};

/// The settings that `init` writes for a project with these files, without comments.
fn settings_for(files: &[(&str, &str)]) -> String {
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
    let cases: &[(&[(&str, &str)], &str)] = &[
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
}
