//! Failures that the disk explains, the first time that they happen.

use serde_json::json;

use crate::common::World;

/// Sends a failure in a new session with an empty memory, and gives what the model is told. `@` stands for the project.
#[track_caller]
fn told_after(world: &mut World, line: &str, error: &str) -> String {
    world.next_session();
    _ = std::fs::remove_dir_all(world.path("~/.local/share/hookwright/memory"));
    let root = world.project.to_str().unwrap();
    let status = if error.starts_with("fatal: ") { 128 } else { 1 };
    world.ran(line, status, &error.replace("@/", &format!("{root}/"))).1.text().replace(root, "@")
}

/// Each case is a line, its error, and the command that is to be offered.
#[track_caller]
fn assert_offers(world: &mut World, cases: &[(&str, &str, &str)]) {
    for (line, error, command) in cases {
        let told = told_after(world, line, error);
        assert!(told.contains(&format!(" Run: `{command}`")), "{line}: {told}");
    }
}

#[track_caller]
fn assert_silent(world: &mut World, cases: &[(&str, &str)]) {
    for (line, error) in cases {
        assert_eq!(told_after(world, line, error), "", "{line}");
    }
}

/// Makes a worktree of what is committed, and moves there.
fn enter_worktree(world: &mut World) {
    world.sh("git add . && git commit -qm more && git worktree add -q ../feature");
    world.project = world.path("~/feature");
    world.cwd = world.project.clone();
}

fn python_environment(world: &World, folder: &str, programs: &[&str], modules: &[&str]) {
    world.write(format!("{folder}/pyvenv.cfg"), "");
    world.write(format!("{folder}/.gitignore"), "*\n");
    programs.iter().for_each(|name| drop(world.write(format!("{folder}/bin/{name}"), "")));
    for module in modules {
        world.write(format!("{folder}/lib/python3.13/site-packages/{module}/__init__.py"), "");
    }
}

#[test]
fn a_path_that_starts_at_the_root() {
    let mut world = World::new();
    for file in ["web/index.js", "tests/test_a.py", "scripts/check.sh", "pkg/a.go", "build/out"] {
        world.write(file, "");
    }
    world.cwd = world.path("web");
    assert_offers(
        &mut world,
        &[
            ("cat src/app.py | head", "cat: src/app.py: No such file or directory", "cd @ && cat src/app.py | head"),
            ("cd web && npm test", "(eval):cd:1: no such file or directory: web", "cd @ && cd web && npm test"),
            (
                "date; git add web/index.js; date",
                "fatal: pathspec 'web/index.js' did not match any files",
                "cd @ && git add web/index.js",
            ),
            (
                "git diff src/app.py",
                "fatal: ambiguous argument 'src/app.py': unknown revision or path not in the working tree.",
                "cd @ && git diff src/app.py",
            ),
            (
                "pytest tests/test_a.py::test_b",
                "ERROR: file or directory not found: tests/test_a.py::test_b",
                "cd @ && pytest tests/test_a.py::test_b",
            ),
            (
                "python3 src/app.py",
                "python3: can't open file '@/web/src/app.py': [Errno 2] No such file or directory",
                "cd @ && python3 src/app.py",
            ),
            ("node web/index.js", "Error: Cannot find module '@/web/web/index.js'", "cd @ && node web/index.js"),
            (
                "./scripts/check.sh",
                "bash: line 1: ./scripts/check.sh: No such file or directory",
                "cd @ && ./scripts/check.sh",
            ),
            (
                "go vet ./pkg/...",
                "pattern ./pkg/...: lstat ./pkg/: no such file or directory",
                "cd @ && go vet ./pkg/...",
            ),
            ("wc -l src/*.py", "zsh:1: no matches found: src/*.py", "cd @ && wc -l src/*.py"),
        ],
    );
    assert_silent(
        &mut world,
        &[
            ("cat src/other.py", "cat: src/other.py: No such file or directory"),
            ("rm -r build", "rm: cannot remove 'build': No such file or directory"),
            ("diff index.js src/app.py", "diff: src/app.py: No such file or directory"),
            ("grep -c README.md gone.txt", "grep: gone.txt: No such file or directory"),
        ],
    );
    world.cwd = world.project.clone();
    assert_offers(
        &mut world,
        &[("cd web && cat web/index.js", "cat: web/index.js: No such file or directory", "cat web/index.js")],
    );
    assert_silent(&mut world, &[("cd web && cat README.md", "cat: README.md: No such file or directory")]);
}

#[test]
fn it_is_said_once_even_behind_a_pipe_and_the_command_then_works() {
    let mut world = World::new();
    world.write("my docs/a.txt", "");
    world.cwd = world.path("my docs");
    let told = world.agent_runs("cat src/app.py | head -1").text();
    let command = told.split_once("Run: `").unwrap().1.trim_end_matches('`');
    assert_eq!(world.sh(command), "print('v1')\n");
    assert!(!world.agent_runs("cat src/app.py | head -1").text().contains("Run: "));
}

#[test]
fn a_worktree_without_its_javascript_dependencies() {
    let managers = [
        ("package-lock.json", "npm", "npm ci", "npx"),
        ("pnpm-lock.yaml", "pnpm", "pnpm install", "pnpm exec"),
        ("yarn.lock", "yarn", "yarn install", "yarn run"),
        ("bun.lock", "bun", "bun install", "bun run"),
    ];
    for (lock, manager, install, launcher) in managers {
        let mut world = World::new();
        let scripts = json!({"test": "vitest", "types": "tsc", "up": "docker compose up"});
        let packages = json!({"vitest": "3", "typescript": "5", "zod": "4", "@types/node": "24", "npm-run-all": "4"});
        world.write("package.json", json!({"scripts": scripts, "devDependencies": packages}).to_string());
        world.write(lock, "");
        world.write("node_modules/.bin/run-p", "");
        enter_worktree(&mut world);
        let (test, up) = (format!("{manager} run test"), format!("{manager} run up"));
        let then = |command: &str| format!("{install} && {command}");
        assert_offers(
            &mut world,
            &[
                (&test, "sh: 1: vitest: not found", &then(&test)),
                (&test, "sh: run-p: command not found", &then(&test)),
                ("tsc -b", "zsh: command not found: tsc", &then(&format!("{launcher} tsc -b"))),
                (
                    "node a.mjs",
                    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from a.mjs",
                    &then("node a.mjs"),
                ),
                (
                    "node_modules/.bin/vitest",
                    "bash: node_modules/.bin/vitest: No such file or directory",
                    &then("node_modules/.bin/vitest"),
                ),
            ],
        );
        assert_silent(
            &mut world,
            &[
                (&up, "sh: 1: docker: not found"),
                (&test, &format!("bash: {manager}: command not found")),
                ("node a.js", "bash: node: command not found"),
                ("node a.js", "Error: Cannot find module 'left-pad'"),
                ("python3 a.py", "ModuleNotFoundError: No module named 'zod'"),
            ],
        );
        world.write("node_modules/.keep", "");
        assert_silent(&mut world, &[(&test, "sh: 1: vitest: not found")]);
    }
}

#[test]
fn a_monorepo_is_installed_at_its_root() {
    let mut world = World::new();
    world.write("package.json", "\u{FEFF}{}");
    world.write("pnpm-lock.yaml", "packages:\n  vitest@3.0.0:\n  is-docker@3.0.0:\n");
    world.write("web/package.json", r#"{"devDependencies": {"vitest": "3"}}"#);
    assert_offers(
        &mut world,
        &[
            ("pnpm --filter web test", "sh: vitest: command not found", "pnpm install && pnpm --filter web test"),
            (
                "cd web && pnpm vitest",
                "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command \"vitest\" not found",
                "pnpm install && cd @/web && pnpm vitest",
            ),
        ],
    );
    assert_silent(&mut world, &[("pnpm -r up:db", "sh: docker: command not found")]);
}

#[test]
fn a_worktree_without_its_python_environment() {
    for (lock, manager, install) in [("uv.lock", "uv", "uv sync"), ("poetry.lock", "poetry", "poetry install")] {
        let mut world = World::new();
        world.write(lock, "[[package]]\r\nname = \"pytest\"\r\n");
        python_environment(&world, ".venv", &["python"], &["yaml"]);
        enter_worktree(&mut world);
        let run = |command: &str| format!("{install} && {manager} run {command}");
        assert_offers(
            &mut world,
            &[
                ("pytest -q", "bash: pytest: command not found", &run("pytest -q")),
                (".venv/bin/pytest", "zsh: no such file or directory: .venv/bin/pytest", &run("pytest")),
                ("python3 src/app.py", "ModuleNotFoundError: No module named 'yaml'", &run("python3 src/app.py")),
            ],
        );
        assert_silent(
            &mut world,
            &[("python3 a.py", "No module named 'numpy'"), ("hk", "bash: hk: command not found")],
        );
    }
    let mut world = World::new();
    world.write("requirements.txt", "Flask>=3\n");
    python_environment(&world, ".venv", &["python"], &[]);
    enter_worktree(&mut world);
    let command = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt && .venv/bin/flask routes";
    assert_offers(&mut world, &[("flask routes", "bash: flask: command not found", command)]);
}

#[test]
fn an_environment_that_cannot_be_activated() {
    const LINE: &str = "source .venv/bin/activate && pytest -q";
    const IN_BASH: &str = "bash: line 1: .venv/bin/activate: No such file or directory";
    const IN_ZSH: &str = "(eval):source:1: no such file or directory: .venv/bin/activate";
    let mut world = World::new();
    assert_silent(&mut world, &[(LINE, IN_BASH)]);
    world.write("requirements.txt", "pytest\n");
    let made = format!("python3 -m venv .venv && .venv/bin/pip install -r requirements.txt && {LINE}");
    assert_offers(&mut world, &[(LINE, IN_BASH, &made)]);
    world.write("uv.lock", "");
    assert_offers(&mut world, &[(LINE, IN_ZSH, &format!("uv sync && {LINE}"))]);
    assert_silent(&mut world, &[(". env/bin/activate", "bash: env/bin/activate: No such file or directory")]);

    python_environment(&world, "venv", &["activate"], &[]);
    assert_offers(&mut world, &[(LINE, IN_BASH, "source venv/bin/activate && pytest -q")]);
    python_environment(&world, ".venv", &["activate"], &[]);
    world.cwd = world.path("src");
    assert_offers(&mut world, &[(LINE, IN_BASH, &format!("cd @ && {LINE}"))]);
}

#[test]
fn a_worktree_without_its_php_dependencies() {
    const NO_RUNNER: &str = "bash: line 1: vendor/bin/phpunit: No such file or directory";
    const NO_LOADER: &str =
        "PHP Warning:  require(@/vendor/autoload.php): Failed to open stream: No such file or directory";
    let mut world = World::new();
    assert_silent(&mut world, &[("vendor/bin/phpunit", NO_RUNNER)]);
    world.write("composer.json", "{}");
    assert_offers(
        &mut world,
        &[
            ("vendor/bin/phpunit", NO_RUNNER, "composer install && vendor/bin/phpunit"),
            ("date; php artisan test", NO_LOADER, "composer install && php artisan test"),
        ],
    );
    world.write("vendor/autoload.php", "");
    assert_silent(&mut world, &[("vendor/bin/phpunit", NO_RUNNER)]);
}

#[test]
fn a_script_or_target_with_a_near_name() {
    let mut world = World::new();
    let names = ["type-check", "format", "test:unit", "test:e2e", "link", "deploy-prod", "e2e1", "build"];
    let scripts: serde_json::Map<_, _> = names.iter().map(|name| (name.to_string(), json!("true"))).collect();
    world.write("package.json", json!({"scripts": scripts}).to_string());
    world.write("web/package.json", r#"{"scripts": {"dev": "true"}}"#);
    world.write("Makefile", ".PHONY: tests\r\ntests:\r\n\ttrue\r\nunit_test: tests\r\n");
    world.write("justfile", "check-all:\n  true\n");
    world.write("mise.toml", "[tasks.\"lint:all\"]\nrun = 'true'\n");
    assert_offers(
        &mut world,
        &[
            (
                "npm run typecheck 2>&1 | tail",
                "npm error Missing script: \"typecheck\"",
                "npm run type-check 2>&1 | tail",
            ),
            ("pnpm fmt", "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command \"fmt\" not found", "pnpm format"),
            ("pnpm run unit-test", "ERR_PNPM_NO_SCRIPT  Missing script: unit-test", "pnpm run test:unit"),
            ("yarn test-unit -u", "error Command \"test-unit\" not found.", "yarn test:unit -u"),
            ("yarn types", "Usage Error: Couldn't find a script named \"types\".", "yarn type-check"),
            ("bun biuld", "error: Script not found \"biuld\"", "bun run build"),
            ("npm --prefix web run devs", "npm error Missing script: \"devs\"", "npm --prefix web run dev"),
            ("make -j4 test", "make: *** No rule to make target 'test'.  Stop.", "make -j4 tests"),
            ("make unit-test", "make: *** No rule to make target `unit-test'.  Stop.", "make unit_test"),
            ("just checkall", "error: Justfile does not contain recipe `checkall`.", "just check-all"),
            ("mise run lint-all", "mise ERROR no task lint-all found", "mise run lint:all"),
        ],
    );
    let told = told_after(&mut world, "npm test", "npm error Missing script: \"test\"");
    assert_eq!(told, "`npm` has no `test` in the project's root. It has `test:e2e`, `test:unit`.");
    assert_silent(
        &mut world,
        &[
            ("npm run lint", "npm error Missing script: \"lint\""),
            ("npm run e2e2", "npm error Missing script: \"e2e2\""),
            ("npm run deploy:prod", "npm error Missing script: \"deploy:prod\""),
            ("npm run typecheck -w web", "npm error Missing script: \"typecheck\""),
            ("make -f other.mk test", "make: *** No rule to make target 'test'.  Stop."),
            ("make all", "make: *** No rule to make target 'test', needed by 'all'.  Stop."),
        ],
    );
    world.cwd = world.path("web");
    assert_offers(
        &mut world,
        &[
            ("npm run build", "npm error Missing script: \"build\"", "cd @ && npm run build"),
            ("make tests", "make: *** No rule to make target 'tests'.  Stop.", "cd @ && make tests"),
        ],
    );
}

#[test]
fn a_program_in_the_projects_own_environment() {
    let mut world = World::new();
    python_environment(&world, "venv", &["python", "pytest", "ruff"], &["yaml", "pytest"]);
    for file in ["node_modules/.bin/eslint", "vendor/bin/phpunit", "gradlew", "web/a.js"] {
        world.write(file, "");
    }
    assert_offers(
        &mut world,
        &[
            (
                "ruff check . && ruff format --check",
                "bash: ruff: command not found",
                "venv/bin/ruff check . && venv/bin/ruff format --check",
            ),
            (
                "CI=1 timeout 60 pytest -q",
                "timeout: failed to run command ‘pytest’: No such file or directory",
                "CI=1 timeout 60 venv/bin/pytest -q",
            ),
            ("python src/app.py", "(eval):1: command not found: python", "venv/bin/python src/app.py"),
            ("python3 -m pytest", "/usr/bin/python3: No module named pytest", "venv/bin/python -m pytest"),
            ("pytest", "E   ModuleNotFoundError: No module named 'yaml.nodes'", "venv/bin/pytest"),
            ("cd web && eslint a.js", "zsh: command not found: eslint", "cd @/web && ../node_modules/.bin/eslint a.js"),
            ("phpunit", "sh: 1: phpunit: not found", "vendor/bin/phpunit"),
            ("gradle tasks", "bash: gradle: command not found", "./gradlew tasks"),
        ],
    );
    assert_silent(
        &mut world,
        &[
            ("mypy .", "bash: mypy: command not found"),
            ("python3 a.py", "ModuleNotFoundError: No module named 'numpy'"),
            ("python3.9 a.py", "ModuleNotFoundError: No module named 'yaml'"),
            ("source other/bin/activate && python a.py", "ModuleNotFoundError: No module named 'yaml'"),
            ("docker exec app pytest", "sh: 1: pytest: not found"),
        ],
    );
}

#[test]
fn timeout_on_a_mac() {
    const MISSING: &str = "(eval):1: command not found: timeout";
    let mut world = World::new();
    assert_silent(&mut world, &[("timeout 60 make", MISSING)]);
    world.set_env("HOOKWRIGHT_PLATFORM", "macos");
    assert_offers(
        &mut world,
        &[
            ("timeout 60 npm test 2>&1 | tail", MISSING, "npm test 2>&1 | tail"),
            ("CI=1 timeout -k 5 2m go test ./...", MISSING, "CI=1 go test ./..."),
            ("cd src && env A=1 timeout $LIMIT make", MISSING, "cd @/src && env A=1 make"),
        ],
    );
    assert_silent(&mut world, &[("timeout 9 rm -rf ~", MISSING)]);
    world.install_script("gtimeout", "#!/bin/sh\n");
    assert_offers(&mut world, &[("timeout -s KILL 60 make", MISSING, "gtimeout -s KILL 60 make")]);
}

#[test]
fn a_fix_that_the_memory_gave_beforehand_is_not_given_again() {
    let mut world = World::new();
    python_environment(&world, ".venv", &["mypie"], &[]);
    let error = "bash: mypie: command not found";
    world.ran("mypie a.py", 127, error);
    world.ran(".venv/bin/mypie a.py", 0, "ok");
    world.next_session();
    let (before, after) = world.ran("mypie a.py", 127, error);
    assert!(before.text().ends_with("`.venv/bin/mypie a.py`"), "{before:?}");
    assert_eq!(after.text(), "");
}

#[test]
fn a_line_that_lost_its_path_is_not_explained_otherwise_the_second_time() {
    let world = World::new();
    world.write("node_modules/.bin/tsc", "");
    let told = || world.ran("for path in a; do :; done; tsc", 127, "zsh: command not found: tsc").1.text();
    assert!(told().contains("this line sets `path`"));
    assert_eq!(told(), "");
}
