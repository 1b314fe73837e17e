//! `replace`, `graph` and `hook --hook-type`: terraphim's flags, fields and statuses.

use serde_json::json;

use super::with_user_graph;
use crate::common::{World, assert_contains};

#[test]
fn replace_prints_terraphims_fields() {
    let world = with_user_graph();
    let run = world.run_with(["--robot", "replace", "--role", "Terraphim Engineer", "--json"], "npm i && yarn x\n");
    let expected = r#"{"result":"bun i && bun x\n","original":"npm i && yarn x\n","replacements":2,"changed":true}"#;
    assert_eq!(run.ok(), format!("{expected}\n"));
    assert_eq!(world.run(["replace", "ls", "--json"]).json()["changed"], false);
}

#[test]
fn replace_tells_commands_from_text() {
    let world = with_user_graph();
    for (args, expected) in [
        (&["grep npm .npmrc"][..], "grep npm .npmrc"),
        (&["Generated with Claude Code"], "Generated with Acme Agent"),
        (&["use npm to install"], "use bun to install"),
        (&["--as", "text", "grep npm .npmrc"], "grep bun .npmrc"),
        (&["--as", "command", "Use npm"], "Use npm"),
        (&["--boundary", "none", "Edit .npmrc"], "Edit .bunrc"),
        (&["--format", "wiki", "npm, bun"], "[[bun]], [[bun]]"),
        (&[""], ""),
    ] {
        assert_eq!(world.run(["replace"].iter().chain(args)).ok(), expected);
    }
}

#[test]
fn links_use_the_address_in_a_thesaurus() {
    let world = World::new();
    world.write("~/t.json", r#"{"data":{"rnd":{"nterm":"R&D","url":"https://example.org/rd"}}}"#);
    world.settings("rewrite.graphs = ['~/t.json']");
    let linked = |format| world.run(["replace", "--format", format, "ask rnd"]).ok();
    assert_eq!(linked("markdown"), "ask [R&D](https://example.org/rd)");
    assert_eq!(linked("html"), r#"ask <a href="https://example.org/rd">R&amp;D</a>"#);
}

#[test]
fn a_missing_graph_is_status_3_unless_failing_open_and_an_unknown_role_is_always_1() {
    let world = World::new();
    let role = json!({"kg": {"knowledge_graph_local": {"path": "~/gone"}}});
    let config = world.write("~/roles.json", json!({"roles": {"Ops": role}, "selected_role": "Ops"}).to_string());
    let replace =
        |args: &[&str]| world.run(["--config", config.to_str().unwrap(), "replace", "npm i"].iter().chain(args));
    assert_eq!(replace(&[]).code, Some(3));
    let open = replace(&["--fail-open"]);
    assert!(open.stderr.starts_with("Warning: "));
    assert_eq!(open.ok(), "npm i");
    assert_contains(replace(&["--fail-open", "--json"]).json()["error"].as_str().unwrap(), &["gone"]);
    assert_contains(&replace(&["--fail-open", "--role", "Chef"]).error(), &["Error: ", "Chef", "Ops"]);
    assert_eq!(replace(&["--role", "Terraphim Engineer"]).ok(), "npm i");
}

#[test]
fn graph_says_when_there_is_none() {
    let run = World::new().run(["graph"]);
    assert_eq!((run.code, run.stdout.as_str()), (Some(0), ""));
    assert_contains(&run.stderr, &["no knowledge graph"]);
}

#[test]
fn graph_lists_concepts() {
    let world = with_user_graph();
    assert_eq!(world.run(["graph", "--role", "Terraphim Engineer"]).ok(), "Acme Agent\nbun\n");
    let concepts = world.run(["graph", "--json"]).json();
    assert_eq!(concepts[1], json!({"name": "bun", "terms": ["npm", "yarn", "bun"], "in_commands": true}));
    assert_eq!(world.run(["graph", "--top-k", "1"]).ok().lines().count(), 1);
}

#[test]
fn the_hook_before_a_tool_answers_as_a_real_hook() {
    let world = with_user_graph();
    let hook =
        |input: &str| world.run(["hook", "--hook-type", "pre-tool-use", "--with-guard", "--json", "--input", input]);
    let output =
        hook(r#"{"tool_name":"Bash","tool_input":{"command":"npm test"}}"#).json()["hookSpecificOutput"].clone();
    assert_eq!((&output["updatedInput"]["command"], output.get("permissionDecision")), (&json!("bun test"), None));
    for input in [r#"{"tool_name":"Bash","tool_input":{"command":"ls"}}"#, "{", "", "[]"] {
        assert_eq!(hook(input).ok(), "");
    }
}

#[test]
fn the_other_hook_types_name_the_concepts_mentioned() {
    let world = with_user_graph();
    let hook =
        |kind, input: &serde_json::Value| world.run_with(["hook", "--hook-type", kind], input.to_string()).json();
    let result = json!({"tool_name": "Bash", "tool_result": "npm and yarn"});
    let validation = json!({"connected": true, "matched_terms": ["bun"]});
    assert_eq!(hook("post-tool-use", &result), json!({"original": result, "validation": validation}));
    for (kind, input) in
        [("pre-commit", json!({"diff": "+yarn, claude"})), ("prepare-commit-msg", json!({"message": "npm by Claude"}))]
    {
        assert_eq!(
            hook(kind, &input),
            json!({"original": input, "concepts": ["bun", "Acme Agent"], "concept_count": 2})
        );
    }
    world.run_with(["hook", "--hook-type", "pre-commit"], "{").error();
}
