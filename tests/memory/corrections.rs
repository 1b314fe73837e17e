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

#[test]
fn a_preferred_library_is_hinted_where_the_other_is_imported_or_added() {
    let mut world = World::new();
    world.prompt(
        "Use httpx instead of requests. Use dayjs, not Moment. Prefer slog over logrus. Use jiff, not chrono-tz",
    );
    let mut writing = |content: &str| {
        world.next_session();
        world.before("Write", json!({"file_path": world.path("src/new"), "content": content})).reply.text()
    };
    for (code, library) in [
        ("import requests\r\n", "httpx"),
        ("import os, requests as r", "httpx"),
        ("def f():\n    from requests.adapters import Retry", "httpx"),
        ("import moment from 'moment';", "dayjs"),
        ("import {\n  utc,\n} from \"moment/min\"", "dayjs"),
        ("const m = require('moment')", "dayjs"),
        ("import (\n\t\"fmt\"\n\tlog \"github.com/sirupsen/logrus\"\n)", "slog"),
        ("use chrono_tz::Tz;", "jiff"),
    ] {
        assert_contains(&writing(code), &[&format!("use `{library}` instead of")]);
    }
    for code in [
        "count = stats['requests']  # requests a second",
        "# import requests",
        "from .requests import parse\nfrom shop import requests\nimport requests_mock",
        "import { requests } from './api'",
        "import requests from './requests'",
    ] {
        assert_eq!(writing(code), "", "{code}");
    }
    for (line, is_hinted) in [
        ("uv add 'requests>=2'", true),
        ("python3 -c 'import requests'", true),
        ("cat > a.py <<EOF\nimport requests\nEOF", true),
        ("pip uninstall requests", false),
        ("grep -rn 'import requests' src", false),
    ] {
        world.next_session();
        assert_eq!(world.told(line).contains("`httpx`"), is_hinted, "{line}");
    }
    let edit =
        json!({"file_path": world.path("a.py"), "old_string": "import requests", "new_string": "import requests, os"});
    assert_eq!(world.before("Edit", edit).reply.text(), "");
}

#[test]
fn a_swap_of_a_class_or_a_value_is_not_kept() {
    let world = World::new();
    world.write("src/card.tsx", "import moment from 'moment';\nconst Card = <p className=\"grid\">{moment()}</p>;\n");
    world.write("package.json", r#"{"dependencies": {"react-router": "7"}}"#);
    world.sh("git add .");
    for prompt in [
        "Use text-sm instead of text-xs",
        "use `mt-4` instead of `pt-2`",
        "Use rounded-lg, not rounded",
        "Use .card instead of .panel",
        "Use #fff instead of #eee",
        "Use userId instead of user_id",
        "Use flex instead of grid",
        "Use blue instead of red for the button",
        "Use primary instead of ghost as its variant",
    ] {
        assert_eq!(world.prompt(prompt).notice(), "", "{prompt}");
    }
    assert_eq!(world.entries().len(), 0);
    for prompt in [
        "Use dayjs instead of moment",
        "Use react-router instead of react-location",
        "Use vitest instead of jest for the tests",
        "Always use gap-2 instead of space-x-2",
    ] {
        assert_contains(world.prompt(prompt).notice(), &["will remember"]);
    }
}

#[test]
fn only_a_person_turns_a_correction_into_a_rewrite() {
    let world = World::new();
    let plain = "learn correction --original npm --corrected bun";
    for line in [
        format!("hookwright {plain} --apply"),
        "~/.cargo/bin/hookwright learn correction --apply --global --original=a --corrected=b".to_owned(),
        format!("hookwright {plain} --context --help --apply"),
        format!("flag=--apply; env A=1 hookwright {plain} $flag"),
        format!("bash -c 'hookwright {plain} --apply'"),
    ] {
        let reply = world.bash(&line).reply;
        assert_eq!(reply.decision(), "deny", "{line}");
        assert_contains(&reply.text(), &["learn correction --apply", "Only the user"]);
    }
    for line in [plain, "learn correction --original --apply --corrected b", "learn correction --apply --help"] {
        assert_eq!(world.bash(&format!("hookwright {line}")).reply.decision(), "pass", "{line}");
    }
}

#[test]
fn new_text_for_a_rewrite_needs_the_person_too() {
    let world = World::new();
    let made = world.run(["learn", "correction", "--original", "npm", "--corrected", "bun", "--apply"]).ok();
    let id = made.trim().rsplit(' ').next().unwrap();
    let correct = ["learn", "correct", id, "--correction", "pnpm"];
    let line = format!("hookwright {}", correct.join(" "));
    assert_eq!(world.bash(&line).reply.decision(), "pass");
    assert_eq!(world.bash(&format!("{line} --apply")).reply.decision(), "deny");

    assert_contains(&world.run(correct).ok(), &["only hints", "--apply"]);
    assert_eq!(world.bash("npm ls").reply.rewritten(), None);
    world.run(correct.into_iter().chain(["--apply"])).ok();
    assert_eq!(world.bash("npm ls").reply.rewritten(), Some("pnpm ls"));
}
