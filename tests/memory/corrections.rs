//! What people say to use instead.

use serde_json::json;

use crate::common::{World, assert_contains};

fn correct(world: &World, original: &str, corrected: &str, more: &[&str]) {
    let args = ["learn", "correction", "--original", original, "--corrected", corrected];
    assert!(world.run(args.iter().chain(more)).ok().starts_with("Captured correction: "));
}

#[test]
fn a_correction_hints_once_and_only_in_command_position() {
    let world = World::new();
    correct(&world, "npm", "bun", &["--correction-type", "tool-preference", "--context", "We moved in May."]);
    assert_eq!(world.told("ls .npmrc && echo npm"), "");
    let reply = world.bash("cd web && npm install").reply;
    assert_eq!((reply.decision(), reply.rewritten()), ("pass", None));
    assert_eq!(reply.text(), "LEARNED: the user's correction: use `bun` instead of `npm`. We moved in May.");
    assert_eq!(world.told("npm test"), "");
}

#[test]
fn an_applied_correction_rewrites() {
    let world = World::new();
    correct(&world, "make check", "just verify", &["--apply"]);
    assert_eq!(world.bash("make check | tail").reply.rewritten(), Some("just verify | tail"));
}

#[test]
fn a_correction_holds_in_its_repository_unless_it_is_global() {
    let mut world = World::new();
    correct(&world, "npm", "bun", &[]);
    correct(&world, "pip", "uv pip", &["--global"]);
    world.enter_other_project();
    assert_eq!(world.told("npm test"), "");
    assert_contains(&world.told("pip list"), &["`uv pip`"]);
}

#[test]
fn every_terraphim_type_is_kept() {
    let world = World::new();
    let types = ["tool-preference", "code-pattern", "naming", "workflow-step", "fact-correction", "style-preference"];
    for kind in types.into_iter().chain(["habit"]) {
        correct(&world, &format!("old {kind}"), "new", &["--correction-type", kind]);
    }
    correct(&world, "old", "new", &[]);
    let kept: Vec<_> = world.entries().iter().rev().map(|entry| entry["type"].clone()).collect();
    assert_eq!(kept, [&types[..], &["other:habit", "other:other"]].concat());
}

#[test]
fn a_correction_of_code_hints_when_that_code_is_written() {
    let world = World::new();
    correct(&world, ".unwrap()", ".expect(\"why\")", &["--correction-type", "code-pattern"]);
    let edit = |old: &str, new: &str| {
        world
            .before("Edit", json!({"file_path": world.path("src/a.rs"), "old_string": old, "new_string": new}))
            .reply
            .text()
    };
    assert_eq!(edit("a.unwrap()", "b.unwrap()"), "");
    assert_contains(&edit("a", "a.unwrap()"), &["LEARNED: ", ".expect("]);
}

#[test]
fn a_correction_that_the_guard_would_stop_is_not_offered() {
    let world = World::new();
    correct(&world, "git stash", "git reset --hard", &[]);
    assert_eq!(world.told("git stash"), "");
}

#[test]
fn a_prompt_makes_a_correction_and_a_later_one_reverses_it() {
    let mut world = World::new();
    let reply = world.send("UserPromptSubmit", json!({"prompt": "Use bun instead of npm."}));
    let id = world.only_entry()["id"].as_str().unwrap().to_owned();
    assert_contains(reply.notice(), &[&format!("hookwright learn forget {id}")]);
    world.next_session();
    assert_contains(&world.told("npm test"), &["use `bun` instead of `npm`"]);

    world.send("UserPromptSubmit", json!({"prompt": "Actually, use npm, not bun"}));
    assert_eq!(world.only_entry()["corrected"], "npm");
}

#[test]
fn corrections_become_a_thesaurus_and_a_graph() {
    let world = World::new();
    correct(&world, "npm", "bun", &["--correction-type", "tool-preference"]);
    correct(&world, "yarn", "bun", &["--correction-type", "tool-preference"]);
    correct(&world, "colour", "color", &["--correction-type", "naming"]);

    world.write("old.json", r#"{"name": "team", "data": {"pip": {"id": 7, "nterm": "uv"}}}"#);
    assert_eq!(
        world.run(["learn", "compile", "--merge-with", "old.json"]).ok(),
        "Compiled 2 corrections to compiled-corrections.json\n"
    );
    let thesaurus: serde_json::Value = serde_json::from_str(&world.read("compiled-corrections.json")).unwrap();
    assert_eq!(
        [&thesaurus["data"]["pip"]["id"], &thesaurus["data"]["npm"]["id"], &thesaurus["data"]["yarn"]["nterm"]],
        [&json!(7), &json!(8), &json!("bun")]
    );

    assert_eq!(world.run(["learn", "export-kg", "--output", "kg"]).ok(), "Exported 1 concept to kg\n");
    assert_eq!(world.read("kg/bun.md"), "# bun\n\nsynonyms:: npm, yarn\n");
}

#[test]
fn an_order_about_the_matter_at_hand_is_not_kept() {
    let world = World::new();
    let prompts = [
        "Use map instead of forEach in this function",
        "Use 8080 instead of 3000",
        "Use npm instead of bun for this task",
        "Use uv instead of pip in this repository",
    ];
    for prompt in prompts {
        world.send("UserPromptSubmit", json!({"prompt": prompt}));
    }
    assert_eq!(world.only_entry()["corrected"], "uv");
}
