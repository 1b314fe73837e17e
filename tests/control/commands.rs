//! `guard`, `explain` and `rules`.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{World, assert_contains};

#[test]
fn guard_answers_in_terraphims_fields() {
    let world = World::new();
    let passed = world.run_with(["guard", "--json"], "git status\n").json();
    assert_eq!(
        (&passed["decision"], &passed["command"], passed.get("reason")),
        (&json!("allow"), &json!("git status"), None)
    );

    let run = world.run(["guard", "--json", "--fail-open", "git reset --hard"]);
    let denied = run.json();
    assert_eq!((run.code, &denied["decision"], &denied["verdict"]), (Some(0), &json!("block"), &json!("deny")));
    assert_eq!(denied["pattern"], denied["rule"]);
    assert!(world.bash("git reset --hard").reply.text().contains(denied["reason"].as_str().unwrap()));
}

#[test]
fn guard_reports_an_ask_as_a_block_with_a_reason_that_can_be_pasted() {
    let world = World::new();
    let answer = world.run(["guard", "--json", "docker volume rm 'a\"b\\c\nd\te'"]).json();
    assert_eq!((&answer["decision"], &answer["verdict"]), (&json!("block"), &json!("ask")));
    let reason = answer["reason"].as_str().unwrap();
    assert!(!reason.contains(['"', '\\', '\n']), "{reason}");
    assert_eq!(serde_json::from_str::<Value>(&format!("\"{reason}\"")).unwrap(), reason);
}

#[test]
fn guard_without_json_answers_with_its_status() {
    let world = World::new();
    assert_eq!(world.run(["guard", "ls"]).ok(), "");
    assert!(world.run(["guard", "rm -rf ~"]).error().starts_with("BLOCKED: this deletes"));
    assert_eq!(world.run(["guard", "--fail-open", "rm -rf ~"]).code, Some(0));
    for stdin in [&b""[..], b"\xff\xfe\0", b"--help\n", b"'"] {
        assert_eq!(world.run_with(["guard", "--json"], stdin).json()["decision"], "allow");
    }
}

#[test]
fn guard_adds_a_thesaurus_and_never_takes_an_allow_list() {
    let world = World::new();
    world.write(
        "list.json",
        r#"{"name":"n","data":{"make deploy":{"id":1,"nterm":"d","url":"Use CI."},"rm -rf":{"id":2,"nterm":"r"}}}"#,
    );
    let ask = |flag, command| world.run(["guard", "--json", flag, "list.json", command]).json();
    assert_contains(ask("--guard-thesaurus", "make deploy")["reason"].as_str().unwrap(), &["Use CI."]);
    assert_eq!(ask("--guard-thesaurus", "echo make deploy")["decision"], "allow");
    assert_eq!(ask("--guard-allowlist", "rm -rf ~")["decision"], "block");
    assert_contains(&world.run(["guard", "--guard-thesaurus", "none.json", "ls"]).error(), &["none.json"]);
}

#[test]
fn explain_shows_each_step_and_changes_nothing() {
    let world = World::new();
    world.write("notes.txt", "only copy");
    let command = "cd src && python3 -c \"import os; os.remove('../notes.txt')\"";
    assert_contains(
        &world.run(["explain", command]).ok(),
        &["rm -- ../notes.txt  (in src)", "Verdict: ask", "Saved first, for undo:\n  notes.txt"],
    );
    let explanation = world.run(["explain", "--json", command]).json();
    assert_eq!(explanation["steps"][2]["rules"][0], explanation["findings"][0]["rule"]);
    assert!(!world.path("~/.local").exists());
}

#[test]
fn rules_shows_the_levels_in_force() {
    let world = World::new();
    world.settings("[rules]\n'package.publish' = 'off'");
    let listed = world.run(["rules", "package", "--json"]).json();
    assert_eq!(
        (&listed[0]["id"], &listed[0]["level"], &listed[0]["default"]),
        (&json!("package.publish"), &json!("off"), &json!("ask"))
    );
    assert_contains(&world.run(["rules"]).ok(), &["git.push-protected", "database.drop"]);
    assert_contains(&world.run(["rules", "database.drop"]).ok(), &["stops   dropdb shop"]);
    assert_contains(&world.run(["rules", "database.dorp"]).error(), &["did you mean `database.drop`?"]);
}

/// `UPDATE_EXPECTED=1` rewrites the page.
#[test]
fn the_rule_reference_is_up_to_date() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    let generated = World::bare().run(["rules", "--markdown"]).ok();
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::write(&page, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(page).unwrap() == generated, "run `hookwright rules --markdown > docs/rules.md`");
}
