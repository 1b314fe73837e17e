//! Rewinding a turn, a session, a call or a path; and which loss bare `undo` picks.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use super::unforeseen;
use crate::common::{self, World, assert_contains};
use crate::undo::state::State;

const POEM: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";

/// A project with `poem.txt`, which git does not have, at the start of a turn.
fn project() -> World {
    let world = World::new();
    world.settings("mode = 'observe'");
    world.write("poem.txt", POEM);
    world.prompt("first");
    world
}

fn person_edits(world: &World, old: &str, new: &str) {
    world.write("poem.txt", world.read("poem.txt").replace(old, new));
}

#[track_caller]
fn undo(world: &World, args: &[&str], code: i32) -> Value {
    let run = world.run(["undo", "--json"].iter().chain(args));
    assert_eq!(run.code, Some(code), "{run:?}");
    assert_eq!(world.faults(), "");
    run.json()
}

/// Each thing that was left, as its reason and name.
fn left(answer: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["reason"].as_str().unwrap(), it["name"].as_str().unwrap());
    answer["left"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_turn_of_every_kind_of_damage_is_rewound_and_the_rewind_taken_back() {
    let world = project();
    world.sh(
        "mkdir -p data/empty docs; echo 1 > data/a; chmod 750 data; ln -s a data/link; echo d > docs/d; echo x > x",
    );
    let before = State::of(&world);
    world.agent_edits("poem.txt", "two", "2");
    world.agent_writes("new/deep/file.txt", "new");
    unforeseen(
        &world,
        "rm -r data; chmod 755 README.md; echo v2 > src/app.py; rm x; mkdir x; echo in > x/in
         mv docs papers; ln -s papers docs",
    );
    let after = State::of(&world);

    assert_contains(&world.run(["undo", "--turn", "--dry-run"]).ok(), &["turn 1 of run run-1", "first", "-2\n+two\n"]);
    State::of(&world).assert_same(&after, "a dry run");
    let answer = undo(&world, &["--turn"], 0);
    State::of(&world).assert_same(&before, "the rewind");
    assert_eq!((&answer["rewind"]["scope"], &answer["rewind"]["turn"]), (&json!("turn"), &json!(1)));
    undo(&world, &[answer["backup"].as_str().unwrap()], 0);
    State::of(&world).assert_same(&after, "taking it back");
}

#[test]
fn each_turn_steps_further_back_and_taking_one_back_arms_it_again() {
    let world = project();
    world.agent_edits("poem.txt", "one", "1");
    world.prompt("second");
    world.agent_edits("poem.txt", "four", "4");
    world.prompt("third, which comes to nothing");
    unforeseen(&world, "echo x > scratch");
    unforeseen(&world, "rm scratch");
    let backup = undo(&world, &["--turn"], 0)["backup"].clone();
    assert_eq!(world.read("poem.txt"), POEM.replace("one", "1"));
    undo(&world, &[backup.as_str().unwrap()], 0);
    assert_eq!(undo(&world, &["--turn"], 0)["rewind"]["title"], "second");
    assert_eq!(undo(&world, &["--turn"], 0)["rewind"]["title"], "first");
    assert_eq!(world.read("poem.txt"), POEM);

    person_edits(&world, "one", "1");
    for again in ["--turn", "--session"] {
        assert_eq!(undo(&world, &[again], 0)["changes"], json!([]));
    }
}

#[test]
fn the_persons_and_another_sessions_changes_stay_within_one_file() {
    let mut world = project();
    world.agent_edits("poem.txt", "one", "1");
    world.agent_writes("made/ours", "x");
    person_edits(&world, "four", "FOUR");
    world.write("made/theirs", "y");
    world.agent_edits("poem.txt", "1", "uno");
    world.session = "other".to_owned();
    world.agent_edits("poem.txt", "seven", "7");
    undo(&world, &["--session", "run"], 0);
    assert_eq!(world.read("poem.txt"), POEM.replace("four", "FOUR").replace("seven", "7"));
    assert_eq!(world.sh("ls made"), "theirs\n");
    assert_contains(&world.run(["undo", "--session", "nobody"]).error(), &["no run nobody"]);
}

#[test]
fn a_conflict_is_left_until_it_is_chosen() {
    let world = project();
    world.agent_edits("poem.txt", "one", "1");
    world.agent_writes("new/a.txt", "agent\n");
    world.agent_edits("README.md", "app", "thing");
    person_edits(&world, "1", "mine");
    person_edits(&world, "six", "6");
    world.write("new/a.txt", "agent\nmine\n");
    let poem = world.read("poem.txt");
    assert_eq!(left(&undo(&world, &["--turn"], 1)), ["conflict new/a.txt", "conflict poem.txt"]);
    assert_eq!([world.read("poem.txt"), world.read("README.md")], [poem.as_str(), "# app\n"]);

    undo(&world, &["--turn", "--force", "--path", "poem.txt"], 0);
    assert_eq!([world.read("poem.txt"), world.read("new/a.txt")], [&POEM.replace("six", "6"), "agent\nmine\n"]);
    undo(&world, &["--turn", "--force"], 0);
    assert!(!world.path("new").exists());
}

#[test]
fn a_change_during_a_call_that_never_ended_is_unsure() {
    let world = project();
    world.bash("./unknown-program");
    person_edits(&world, "two", "2");
    assert_eq!(left(&undo(&world, &["--session"], 1)), ["unsure poem.txt"]);
    assert_eq!(world.read("poem.txt"), POEM.replace("two", "2"));
    undo(&world, &["--session", "--force"], 0);
    assert_eq!(world.read("poem.txt"), POEM);
}

#[test]
fn what_has_no_copy_is_listed_and_never_deleted() {
    let world = World::new();
    world.settings("mode = 'observe'\nundo.max_snapshot_mb = 1");
    world.write("big.bin", vec![1; 2 << 20]);
    world.prompt("first");
    assert_contains(&world.run(["undo", "--list"]).ok(), &["Not covered: big.bin"]);
    assert!(world.run(["undo", "--list", "--json"]).json().is_array());
    unforeseen(&world, "mv big.bin moved.bin");
    assert_eq!(left(&undo(&world, &["--turn", "--force"], 1)), ["no-copy big.bin", "no-copy moved.bin"]);
    assert!(world.path("moved.bin").exists());
}

#[test]
fn a_moved_file_stays_unless_it_can_go_back() {
    let world = project();
    // This is more than is saved of a folder that a program is merely given.
    let only_copy = "x".repeat(17 << 20);
    world.write("~/papers/a.txt", &only_copy);
    world.sh("touch -t 202001010000 ~/papers/a.txt");
    world.agent_runs("mv ~/papers papers; mv poem.txt verse.txt");
    world.write("poem.txt", "another");
    assert_eq!(left(&undo(&world, &["--turn"], 1)), ["unsure papers/a.txt", "conflict poem.txt", "conflict verse.txt"]);
    assert!(world.read("papers/a.txt") == only_copy);
    assert_eq!(world.read("verse.txt"), POEM);
}

#[test]
fn what_only_a_calls_snapshot_holds_comes_back() {
    let world = project();
    world.sh(
        "echo vendor/ >> .gitignore; mkdir -p vendor/lib ~/papers; echo patched > vendor/lib/a; echo b > ~/papers/b",
    );
    world.agent_runs("rm -rf vendor ~/papers");
    undo(&world, &["--turn"], 0);
    assert_eq!([world.read("vendor/lib/a"), world.read("~/papers/b")], ["patched\n", "b\n"]);
}

#[test]
fn a_deleted_branch_and_a_dropped_stash_come_back() {
    let world = project();
    world.sh("git switch -qc topic; git commit -q --allow-empty -m topic; git switch -q main
              echo more >> README.md; git stash -q");
    let before = State::of(&world);
    world.agent_runs("git branch -D topic; git stash drop");
    undo(&world, &["--turn"], 0);
    State::of(&world).assert_same(&before, "the rewind");
}

#[test]
fn a_committed_file_comes_back_as_it_was_checked_out() {
    let world = project();
    world.sh(
        r"echo '*.bat text eol=crlf' > .gitattributes; printf 'a\r\nb\r\n' > run.bat; touch -t 202001010000 run.bat
               git add .gitattributes run.bat; git commit -qm bat",
    );
    unforeseen(&world, "rm run.bat");
    undo(&world, &["--turn"], 0);
    assert_eq!(world.read("run.bat"), "a\r\nb\r\n");
}

#[test]
fn a_files_versions_are_listed_and_each_can_be_had() {
    let world = project();
    for text in ["second\n", "third\n"] {
        unforeseen(&world, &format!("printf '{text}' >> poem.txt; printf '{text}' >> log.txt"));
    }
    let versions = undo(&world, &["--list", "--path", "poem.txt"], 0);
    let ids: Vec<&str> = versions.as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()).collect();
    assert_eq!(ids.len(), 2);
    for _ in 0..2 {
        undo(&world, &["--path", "poem.txt"], 0);
        assert_eq!(world.read("poem.txt"), format!("{POEM}second\n"));
    }
    person_edits(&world, "second", "mine");
    undo(&world, &[ids[1], "--path", "poem.txt"], 0);
    assert_eq!([world.read("poem.txt"), world.read("log.txt")], [POEM, "second\nthird\n"]);
    undo(&world, &[ids[0]], 0);
    assert_eq!(world.read("log.txt"), "second\n");
}

#[test]
fn a_path_limits_a_snapshot_and_finds_its_own_latest_loss() {
    let world = project();
    world.sh("mkdir data; echo 1 > data/a; echo 2 > data/b");
    world.agent_runs("rm -r data");
    world.agent_runs("rm poem.txt");
    undo(&world, &["--path", "data/a"], 0);
    assert_eq!(world.sh("ls . data"), ".:\nREADME.md\ndata\nsrc\n\ndata:\na\n");
    undo(&world, &["--path", "data/b", "--path", "poem.txt"], 0);
    assert_eq!([world.read("data/b"), world.read("poem.txt")], ["2\n", POEM]);
    assert_contains(&world.run(["undo", "--path", "README.md"]).error(), &["no session has changed"]);
}

#[test]
fn a_loss_is_not_restored_again_over_newer_work() {
    let by_path: &[&str] = &["--path", "poem.txt"];
    for (is_foreseen, first) in [(true, &[][..]), (false, by_path), (true, &["--turn"])] {
        let world = project();
        if is_foreseen {
            drop(world.agent_runs("rm poem.txt"))
        } else {
            unforeseen(&world, "rm poem.txt")
        }
        undo(&world, first, 0);
        person_edits(&world, "two", "mine");
        for again in [&[], by_path] {
            assert_contains(&world.run(["undo"].iter().chain(again)).error(), &["newer work in poem.txt", "--force"]);
            assert_contains(&world.read("poem.txt"), &["mine"]);
        }

        world.agent_edits("poem.txt", "six", "6");
        undo(&world, by_path, 0);
        assert_eq!(world.read("poem.txt"), POEM.replace("two", "mine"), "the later change is what is reverted");
        undo(&world, &["--force"], 0);
        assert_eq!(world.read("poem.txt"), POEM);
    }
}

#[test]
fn a_loss_is_restored_again_once_its_undo_is_taken_back_or_the_file_is_gone() {
    let world = project();
    world.agent_runs("echo short > poem.txt");
    let backup = undo(&world, &[], 0)["backup"].as_str().unwrap().to_owned();
    undo(&world, &[&backup], 0);
    undo(&world, &["--path", "poem.txt"], 0);
    assert_eq!(world.read("poem.txt"), POEM);
    world.sh("rm poem.txt");
    undo(&world, &[], 0);
    assert_eq!(world.read("poem.txt"), POEM);
}

#[test]
fn a_restored_branch_is_not_moved_back_over_newer_commits() {
    let world = project();
    world.sh("git switch -qc side; git commit -qm one --allow-empty; git switch -q -");
    world.agent_runs("git branch -D side");
    undo(&world, &[], 0);
    let tip = world.sh("git switch -q side; git commit -qm two --allow-empty; git switch -q -; git rev-parse side");
    assert_contains(&world.run(["undo"]).error(), &["newer work in refs/heads/side"]);
    assert_eq!(world.sh("git rev-parse side"), tip);
}

#[test]
fn outside_git_it_works_from_a_folder_inside_the_project() {
    let mut world = World::bare();
    world.write("docs/a.txt", "mine");
    unforeseen(&world, "echo other > docs/a.txt");
    world.cwd = world.path("docs");
    undo(&world, &["--session"], 0);
    assert_eq!(world.read("docs/a.txt"), "mine");
}

#[test]
fn the_model_is_told_once_and_only_in_that_session() {
    let mut world = World::new();
    world.prompt("write it");
    world.agent_writes("helper.py", "x = 1\n");
    world.before("mcp__tracker__close", json!({})).ends(0, "");
    assert_contains(&world.run(["undo", "--turn"]).ok(), &["Cannot be taken back", "mcp__tracker__close"]);
    world.session = "other".to_owned();
    assert!(!world.prompt("hello").text().contains("helper.py"));
    world.session = "run-1".to_owned();
    assert_contains(&world.start("resume").text(), &["reverted your changes in turn 1", "remove file helper.py"]);
    assert!(!world.prompt("go on").text().contains("reverted"));
}

#[test]
fn what_an_agent_restores_is_the_users() {
    let world = World::new();
    world.write("notes.txt", "mine");
    unforeseen(&world, "rm notes.txt");
    let call = world.bash("./unknown-program");
    undo(&world, &["--turn"], 0);
    call.ends(0, "");
    assert_eq!(undo(&world, &["--session"], 0)["changes"], json!([]));
    assert_eq!(world.bash("rm notes.txt").reply.decision(), "ask");
}

#[test]
fn bare_undo_passes_over_commands_that_were_declined() {
    let world = World::new();
    world.settings("rules.'git.discard-all' = 'ask'");
    world.sh("echo lost > lost.txt; echo mine > notes.txt; echo more >> README.md");
    world.agent_runs("rm lost.txt");
    for declined in ["rm notes.txt", "git reset --hard"] {
        assert_eq!(world.bash(declined).reply.decision(), "ask");
    }
    world.sh("echo rewritten > notes.txt; echo again >> README.md; git add README.md");
    for _ in 0..2 {
        assert_eq!(undo(&world, &[], 0)["snapshot"]["command"], "rm lost.txt");
        assert_eq!(world.sh("cat lost.txt notes.txt README.md"), "lost\nrewritten\n# app\nmore\nagain\n");
    }
}

#[test]
fn with_only_a_declined_command_bare_undo_changes_nothing() {
    let world = World::new();
    world.write("notes.txt", "mine");
    world.bash("echo other > notes.txt");
    world.stop();
    world.write("notes.txt", "rewritten");
    assert_contains(&world.run(["undo"]).error(), &["nothing has been lost"]);
    assert_eq!(world.read("notes.txt"), "rewritten");
}

/// Someone other than root, whom permissions bind. If the tests do not run as root, that is whoever runs them.
const NOBODY: u32 = 65534;

fn is_root(world: &World) -> bool {
    fs::metadata(&world.root).unwrap().uid() == 0
}

#[test]
fn a_restore_works_in_a_read_only_folder() {
    let world = World::bare();
    world.sh("mkdir locked; echo mine > locked/a");
    unforeseen(&world, "rm locked/a; mkdir locked/new; echo x > locked/new/x; chmod 555 locked/new");
    world.sh("chmod 555 locked");
    let mut command = world.program(&world.binary);
    if is_root(&world) {
        // The build folder may be closed to other users.
        world.sh(&format!("cp '{}' ~/hookwright; chmod 755 ~/..; chown -R {NOBODY}:{NOBODY} ~", common::BINARY));
        command = world.program(world.path("~/hookwright"));
        command.uid(NOBODY).gid(NOBODY);
    }
    command.args(["undo", "--turn"]);
    common::finish(command, b"").ok();
    assert_eq!(world.sh("ls -A locked; cat locked/a"), "a\nmine\n");
    assert_eq!(fs::metadata(world.path("locked")).unwrap().mode() & 0o777, 0o555);
    world.sh("chmod 755 locked");
}

#[test]
fn a_restore_keeps_owners() {
    let world = project();
    let owner = if is_root(&world) { NOBODY } else { fs::metadata(&world.root).unwrap().uid() };
    world.sh(&format!("mkdir theirs; echo a > theirs/a; echo b > b; chown -R {owner} theirs b poem.txt"));
    unforeseen(&world, "rm theirs/a; echo more >> poem.txt");
    world.agent_runs("rm b");
    undo(&world, &[], 0);
    undo(&world, &["--session"], 0);
    assert_eq!(["theirs/a", "b", "poem.txt"].map(|name| fs::metadata(world.path(name)).unwrap().uid()), [owner; 3]);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_killed_rewind_leaves_nothing_behind_and_can_be_run_again() {
    use crate::undo::kill::{at_every_point, killed_at};

    let world = World::bare();
    world.write("poem.txt", POEM);
    world.sh("mkdir locked; echo 1 > locked/a; echo 2 > locked/b; echo 3 > c");
    unforeseen(&world, "sed s/one/1/ poem.txt > new; cat new > poem.txt; rm locked/a locked/b c");
    person_edits(&world, "six", "6");
    world.sh("chmod 555 locked");
    at_every_point(&world, |point| {
        let mut undo = world.program(&world.binary);
        undo.args(["undo", "--session"]);
        let was_killed = killed_at(undo, point);
        world.start("resume");
        assert_eq!(world.sh("find . -name '*.tmp'; stat -c %a locked"), "555\n", "killed at {point}");
        world.run(["undo", "--session"]).ok();
        let expected = POEM.replace("six", "6") + "1\n2\n3\n";
        assert_eq!(world.sh("cat poem.txt locked/* c; chmod 755 locked"), expected, "killed at {point}");
        was_killed
    });
}
