//! Lessons that a team commits.

use super::RUNNER;
use crate::common::{World, assert_contains};

const FILE: &str = ".hookwright/lessons.toml";

/// The file that one person exports after a fix has worked twice.
fn exported() -> String {
    let mut world = World::new();
    world.find_the_runner();
    assert_contains(&world.run(["learn", "export"]).ok(), &["Nothing to export"]);
    world.find_the_runner();
    world.run(["learn", "correction", "--original", "npm", "--corrected", "bun", "--apply"]).ok();
    assert_contains(
        &world.run(["learn", "export"]).ok(),
        &["Wrote 1 lesson and 1 correction to .hookwright/lessons.toml."],
    );
    let text = world.read(FILE);
    assert_eq!(world.run(["learn", "export", "--output", "-"]).ok(), text);
    assert!(!text.contains(world.home.to_str().unwrap()));
    text
}

#[test]
fn shared_lessons_hint_once_their_exact_content_is_trusted() {
    let mut world = World::new();
    let text = exported();
    world.write(FILE, format!("\u{FEFF}{}", text.replace('\n', "\r\n")));
    let command = format!("{RUNNER} b.py");
    assert_eq!([world.told(&command), world.told("npm test")], ["", ""]);

    assert_contains(&world.run(["trust", "--yes"]).ok(), &[FILE, "use `bin/test` instead of `pytezt`"]);
    let reply = world.bash(&command).reply;
    assert_eq!(reply.decision(), "pass");
    assert_contains(&reply.text(), &["LEARNED: ", "`bin/test b.py`"]);
    let reply = world.bash("npm test").reply;
    assert!(reply.rewritten().is_none() && reply.text().contains("`bun`"));

    world.write(FILE, text.replace("bin/test", "bin/other"));
    world.next_session();
    assert_eq!(world.told(&command), "");
}

#[test]
fn an_export_keeps_what_colleagues_wrote_and_refuses_what_it_cannot_read() {
    let world = World::new();
    world.write(FILE, exported());
    world.run(["learn", "correction", "--original", "pip", "--corrected", "uv"]).ok();
    assert_contains(&world.run(["learn", "export"]).ok(), &["1 lesson and 2 corrections"]);

    for (text, complaint) in [("version = 2\n", "newer version"), ("[[lesson]\n", "line 1")] {
        world.write(FILE, text);
        assert_contains(&world.run(["learn", "export"]).error(), &[complaint]);
        assert_eq!(world.read(FILE), text);
    }
}

#[test]
fn a_shared_fix_brings_its_evidence_and_is_held_to_the_rule() {
    let mut author = World::new();
    for _ in 0..2 {
        author.ran("make db", 2, "error: no database\nhint: set DATABASE_URL to its address");
        author.ran("DATABASE_URL=x.db make db", 0, "ok");
        author.next_session();
    }
    let text = author.run(["learn", "export", "--output", "-"]).ok();
    for (text, is_told) in [(text.clone(), true), (text.replace("DATABASE_URL=x.db", "SKIP_CHECKS=1"), false)] {
        let world = World::new();
        world.write(FILE, text);
        world.run(["trust", "--yes"]).ok();
        let hint = world.told("make db");
        assert_eq!((hint.contains("`DATABASE_URL=x.db make db`"), hint.is_empty()), (is_told, !is_told), "{hint}");
    }
}
