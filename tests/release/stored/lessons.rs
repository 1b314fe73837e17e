//! Lessons, in the database, its filter and its spool; and corrections.

use serde_json::{Value, json};

use super::Scene;
use crate::common::{World, assert_contains, fixture};
use crate::release::{archive, empty_world, repository, words};

const NO_RUNNER: &str = "bash: line 1: pytezt: command not found";
const NO_SCRIPT: &str = "npm error Missing script: \"lint\"";

/// What failed, with what error; what then worked; a later try, and what it should be. Between them these have each
/// kind of trigger and of fix, and programs that go by several names.
#[rustfmt::skip]
const MISTAKES: &[[&str; 5]] = &[
    ["pytezt a.py", NO_RUNNER, "bin/test a.py", "pytezt b.py", "bin/test b.py"],
    ["mypie a.py", "bash: mypie: command not found", ". .venv/bin/activate && mypie a.py", "mypie b.py", ". .venv/bin/activate && mypie b.py"],
    ["python3 -m noze a.py", "/usr/bin/python3: No module named noze", "bin/check a.py", "python3 -m noze b.py", "bin/check b.py"],
    ["gh pr diff 1 --stat", "unknown flag: --stat", "gh pr diff 1 --name-only", "gh pr diff 2 --stat", "gh pr diff 2 --name-only"],
    ["go vet -skip x ./a", "flag provided but not defined: -skip", "go vet ./a", "go vet -skip y ./b", "go vet ./b"],
    ["pip3 install --fast a", "no such option: --fast", "pip3 install a", "pip3 install --fast b", "pip3 install b"],
    ["npm run lint", NO_SCRIPT, "npm run lint:js", "npm run lint -- -q", "npm run lint:js -- -q"],
    ["npm i", "npm error code ERESOLVE", "npm i --legacy-peer-deps", "npm i", "npm i --legacy-peer-deps"],
    ["yarn build", "error Command \"build\" not found.", "cd web && yarn build", "yarn build -w", "cd web && yarn build -w"],
    ["cargo test a", "error: set DATABASE_URL", "DATABASE_URL=x.db cargo test a", "cargo test b", "DATABASE_URL=x.db cargo test b"],
    ["cat src/cart.rs", "cat: src/cart.rs: No such file or directory", "cat src/cart/mod.rs", "cat -n src/cart.rs", "cat -n src/cart/mod.rs"],
];

/// Mistakes that have no fix: what failed, with what error, and a later try.
const UNFIXED: &[[&str; 3]] = &[
    ["cargo bench a b", "error: unexpected argument 'b' found", "cargo bench c d"],
    ["gh api repos?page=1", "zsh: no matches found: repos?page=1", "gh api users?page=2"],
];

pub const LESSONS: Scene = Scene {
    name: "lessons",
    play: learn_lessons,
    placeholders: &[
        "lesson-key module noze",
        "lesson-key word npm run|lint",
        "lesson-key words|npm|i",
        "lesson-key word yarn|build",
        "lesson-key head cargo test",
        "lesson-key path src/cart.rs",
        "lesson-key words|./deploy.sh",
    ],
    listings: &[],
};

fn learn_lessons() -> World {
    let mut world = repository();
    world.write("web/package.json", "{}");
    // The first mistake is made twice, which proves its fix.
    for [failed, error, worked, ..] in MISTAKES.iter().chain(&MISTAKES[..1]) {
        world.session.push('+');
        world.bash(failed).ends(1, error);
        world.bash(worked).ends(0, "ok");
    }
    world.session.push('+');
    for [failed, error, _] in UNFIXED {
        world.bash(failed).ends(1, error);
    }
    world.bash("npm test").ends(127, "sh: 1: jest: not found");
    world.bash("npm ci").ends(0, "added 300 packages");
    world.bash("npm test").ends(0, "ok");
    world.bash("retyred").ends(127, "bash: retyred: command not found");
    world.bash("retyred").ends(0, "ok");
    world.run(["learn", "capture", "./deploy.sh", "--error", "no target"]).ok();
    let id = lesson(&world, "./deploy.sh")["id"].take();
    world.run(["learn", "correct", id.as_str().unwrap(), "--correction", "./deploy.sh staging"]).ok();
    assert_eq!(import(&world)["failures"], 2);
    world.bash("make test").ends(2, "FAILED tests/a.py::test_total\n1 failed, 2 passed");

    // Listing merges the spool, so this must be kept before the hint that is to wait there.
    world.write("~/lessons.json", world.run(words(LIST)).ok());
    world.session.push('+');
    world.bash("gh pr diff 3 --stat");
    assert_eq!(world.path("~/.local/share/hookwright/memory/spool.v1").read_dir().unwrap().count(), 1);
    world.sh("rm -r ~/.local/state/hookwright/sessions ~/.local/state/hookwright/traces");
    world
}

const LIST: &str = "learn list --all --recent 100 --json";

fn lesson(world: &World, command: &str) -> Value {
    let lessons = world.run(words(LIST)).json();
    let found: Vec<_> = lessons.as_array().unwrap().iter().filter(|lesson| lesson["command"] == command).collect();
    assert_eq!(found.len(), 1, "{command}: {lessons:#}");
    found[0].clone()
}

fn import(world: &World) -> Value {
    world.run(["learn", "import", "--json", fixture("terraphim/learnings").to_str().unwrap()]).json()
}

#[test]
fn each_lesson_is_recalled_with_its_fix() {
    LESSONS.check(|world| {
        for [.., later, mended] in MISTAKES {
            assert_contains(&world.bash(later).reply.text(), &["LEARNED: ", &format!("`{mended}`")]);
        }
        for [.., later] in UNFIXED {
            assert_contains(&world.bash(later).reply.text(), &["LEARNED: "]);
        }
        assert_contains(&world.bash("./deploy.sh").reply.text(), &["./deploy.sh staging"]);
        assert_contains(&world.bash("npm run coverage").ends(127, "sh: 1: jest: not found").text(), &["`npm ci`"]);
        assert!(world.bash("retyred").reply.is_silent(), "it was retired");
    });
}

#[test]
fn a_proven_fix_is_still_insisted_on_and_a_red_test_is_still_red() {
    LESSONS.check(|world| {
        assert_contains(&world.bash("make test").reply.text(), &["LEARNED: ", "make test"]);
        assert_contains(&world.start("startup").text(), &["bin/test"]);
        assert_eq!(world.bash("pytezt c.py").reply.decision(), "deny");
    });
}

#[test]
fn every_lesson_is_listed_as_it_was_and_the_spool_is_merged_once() {
    LESSONS.check(|world| {
        let mut old: Value = serde_json::from_str(&world.read("~/lessons.json")).unwrap();
        let shown = old.as_array_mut().unwrap().iter_mut().find(|lesson| lesson["command"] == MISTAKES[3][0]);
        shown.unwrap()["shown"] = 1.into();
        for _ in 0..2 {
            let new = world.run(words(LIST)).json();
            assert!(super::includes(&new, &old), "they were\n{old}\nand are now\n{new}");
        }
    });
}

#[test]
fn a_repeat_joins_the_old_lesson_and_nothing_is_imported_twice() {
    LESSONS.check(|world| {
        for [failed, error, ..] in &MISTAKES[1..] {
            world.session.push('+');
            world.bash(failed).ends(1, error);
            assert_eq!(lesson(world, failed)["failures"], 2, "{failed}");
        }
        assert_eq!(import(world)["failures"], 0);
    });
}

pub const CORRECTIONS: Scene = Scene {
    name: "corrections",
    play: || {
        let world = repository();
        for arguments in [
            "--original npm --corrected bun --correction-type tool-preference --apply",
            "--original 'pip install' --corrected 'uv add' --context 'The lock file is kept by uv.' --global",
            "--original colour --corrected color --correction-type naming",
        ] {
            world.run(words(&format!("learn correction {arguments}"))).ok();
        }
        world
    },
    placeholders: &[],
    listings: &[LIST],
};

#[test]
fn corrections_still_rewrite_and_hint_where_they_did() {
    CORRECTIONS.check(|world| {
        assert_eq!(world.bash("npm test").reply.rewritten(), Some("bun test"));
        let write = json!({"file_path": world.path("src/theme.py"), "content": "colour = 1\n"});
        assert_contains(&world.before("Write", write).reply.text(), &["`color`"]);

        world.sh("git init -q --template= ~/other");
        world.cwd = world.path("~/other");
        assert!(world.bash("npm test").reply.is_silent());
        assert_contains(&world.bash("pip install flask").reply.text(), &["`uv add`", "The lock file is kept by uv."]);
    });
}

/// What failed, with what error, and what then worked. Version 1 drew a wrong lesson from each.
#[rustfmt::skip]
const MISLEADING: &[[&str; 3]] = &[
    ["pnpm check", " ELIFECYCLE  Command failed with exit code 1.", "pnpm check --unsafe"],
    ["git diff a && git diff b | head -40", "fatal: ambiguous argument 'a': unknown revision", "git log | head -50"],
    ["git branch -d a", "error: the branch 'a' is not fully merged", "git branch -D a"],
    ["git tag v1", "fatal: tag 'v1' already exists", "git tag -d v1"],
    ["git pull --ff-only", "fatal: Not possible to fast-forward, aborting.", "git pull"],
    ["gh pr merge 1", "To use administrator privileges, add the `--admin` flag.", "gh pr merge 1 --admin"],
    ["bun run test", "error: script \"test\" exited with code 1", "bun run test --filter=one"],
    ["grep -r --include=*.go a .", "zsh: no matches found: --include=*.go", "grep -r a ."],
    ["for path in a.js; do wcc -l $path; done", "zsh: command not found: wcc", "ls"],
    ["acme sync", "error: cannot write /a: Operation not permitted", "ls"],
    ["go run ./cmd/shop --fast", "flag provided but not defined: -fast", "go run ./cmd/shop"],
];

/// The archive is what version 1 stored after playing each of [`MISLEADING`] in two sessions.
#[test]
fn wrong_lessons_of_version_1_still_open_and_are_not_passed_on() {
    let mut world = empty_world();
    archive::unpack(&world, &std::fs::read_to_string(fixture("memory/wrong-lessons-v1.txt")).unwrap());
    let mut said = world.start("startup").text() + &world.run(["learn", "export", "--output", "-"]).ok();
    for [failed, ..] in MISLEADING {
        let lesson = lesson(&world, failed);
        assert_eq!(lesson["failures"], 2, "{failed}");
        assert!(lesson["fix"].is_null() || failed.starts_with("go run"), "{lesson}");
    }
    for line in
        ["git status | head -40", "wcc a.js", "acme sync", "go run ./cmd/admin --fast", "pnpm check", "bun run test"]
    {
        assert_eq!(world.bash(line).reply.text(), "", "{line}");
    }
    assert_contains(&world.bash("grep -r --include=*.rs b .").reply.text(), &["`grep -r '--include=*.rs' b .`"]);
    said += &world.bash("pnpm build").ends(1, MISLEADING[0][1]).text();
    // The last has a sound fix. What was wrong was to hold it against every program on the machine.
    for [failed, error, _] in &MISLEADING[..MISLEADING.len() - 1] {
        world.session.push('+');
        let call = world.bash(failed);
        said += &(call.reply.text() + &call.ends(128, error).text());
    }
    for wrong in ["What worked", "--unsafe", "-50", "-D", "-d v1", "1 --admin", "--filter", "leave out"] {
        assert!(!said.contains(wrong), "{wrong}: {said}");
    }
    assert_eq!(world.faults(), "");
}
