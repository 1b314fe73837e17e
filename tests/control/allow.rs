//! `allow` and `pause`.

use serde_json::json;

use crate::common::{Reply, World, assert_contains};

const PUSH: &str = "git push origin main";

#[track_caller]
fn id_in(reply: &Reply) -> String {
    let text = reply.text();
    text.split_once("`hookwright allow ").unwrap_or_else(|| panic!("no ID in {text:?}")).1[..8].to_owned()
}

#[test]
fn an_id_lets_that_call_through_once() {
    let world = World::new();
    let id = id_in(&world.bash(PUSH).reply);
    assert_contains(&world.run(["allow"]).ok(), &["Refused", &id, "git.push-protected", PUSH]);
    assert_contains(&world.run(["allow", &id]).ok(), &["Allowed once", PUSH]);

    assert_eq!(world.bash("git push origin main --tags").reply.decision(), "deny");
    assert_eq!(world.run(["explain", "--json", PUSH]).json()["findings"][0]["allowed"], "once");
    assert!(world.bash(PUSH).reply.is_silent());
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
    assert!(world.trace().iter().any(|line| line["_meta"]["allowed"] == "once"));
}

#[test]
fn a_hook_that_is_registered_twice_uses_one_grant() {
    let world = World::new();
    world.run(["allow", &id_in(&world.bash(PUSH).reply)]).ok();
    let call = world.bash(PUSH);
    assert!(call.reply.is_silent() && world.send("PreToolUse", call.fields).is_silent());
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
}

#[test]
fn a_script_may_follow_guard_with_the_hook() {
    let world = World::new();
    let decision = || world.run(["guard", "--json", PUSH]).json();
    world.run(["allow", decision()["allow_id"].as_str().unwrap()]).ok();
    assert_eq!(decision()["decision"], "allow");
    assert!(world.bash(PUSH).reply.is_silent());
    assert_eq!(decision()["decision"], "block");
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
}

#[test]
fn a_grant_holds_only_in_the_directory_of_the_refusal() {
    let mut world = World::new();
    world.run(["allow", &id_in(&world.bash(PUSH).reply)]).ok();
    world.cwd = world.path("src");
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
}

#[test]
fn someone_alone_on_main_may_push_and_still_may_not_force() {
    let mut world = World::new();
    let id = id_in(&world.bash(PUSH).reply);
    assert_contains(&world.run(["allow", &id, "--always"]).ok(), &["git.push-protected"]);
    assert!(world.bash(PUSH).reply.is_silent() && world.bash("git push origin HEAD").reply.is_silent());
    assert_eq!(world.bash("git push --force origin main").reply.decision(), "deny");
    assert_eq!(world.run(["allow", "--json"]).json()["always"][0]["rule"], "git.push-protected");

    world.sh("git worktree add -q ~/second && git init -q ~/other");
    for (dir, expected) in [("~/second", "pass"), ("~/other", "deny")] {
        world.cwd = world.path(dir);
        assert_eq!(world.bash(PUSH).reply.decision(), expected, "{dir}");
    }

    world.cwd = world.project.clone();
    world.run(["allow", "--revoke", "git.push-protected"]).ok();
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
}

#[test]
fn an_allowed_loss_can_be_undone() {
    let world = World::new();
    world.write("drafts/a.txt", "only copy");
    world.run(["allow", &id_in(&world.bash("rm -rf drafts").reply)]).ok();
    assert_eq!(world.bash("rm -rf drafts").reply.decision(), "pass");
    std::fs::remove_dir_all(world.path("drafts")).unwrap();
    world.run(["undo"]).ok();
    assert_eq!(world.read("drafts/a.txt"), "only copy");
}

#[test]
fn a_file_tools_call_is_allowed_with_its_content() {
    let world = World::new();
    world.settings("[[guard.rules]]\nid = 'lock'\npaths = ['*.lock']");
    let write =
        |content: &str| world.before("Write", json!({"file_path": world.path("a.lock"), "content": content})).reply;
    world.run(["allow", &id_in(&write("one"))]).ok();
    assert_eq!((write("two").decision(), write("one").decision()), ("deny", "pass"));
}

#[test]
fn a_grant_can_be_taken_back_and_lapses() {
    let world = World::new();
    let id = id_in(&world.bash(PUSH).reply);
    world.run(["allow", &id]).ok();
    world.run(["allow", "--revoke", &id]).ok();
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
    assert_contains(&world.run(["allow", "--revoke", &id]).error(), &["is not allowed here"]);
    assert_contains(&world.run(["allow", "../../x"]).error(), &["no refused call has the ID"]);

    world.run(["allow", &id]).ok();
    let file = format!("~/.local/state/hookwright/allow/once/{id}.json");
    let mut grant: serde_json::Value = serde_json::from_str(&world.read(&file)).unwrap();
    grant["granted_ms"] = (grant["granted_ms"].as_u64().unwrap() - 25 * 3_600_000).into();
    world.write(&file, grant.to_string());
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
}

#[test]
fn a_refusal_is_stored_redacted_and_an_ordinary_call_stores_nothing() {
    let world = World::new();
    world.bash("ls");
    assert!(!world.path("~/.local/state/hookwright/allow").exists());
    let password = ["k9Xq", "27Lm", "Zr41"].concat();
    let id = id_in(&world.bash(&format!("psql postgres://app:{password}@db/shop -c 'DROP TABLE a'")).reply);
    let stored = world.read(format!("~/.local/state/hookwright/allow/refused/{id}.json"));
    assert!(stored.contains("DROP TABLE a") && !stored.contains(&password));
}

#[test]
fn a_pause_suspends_enforcement_until_it_ends() {
    let world = World::new();
    assert_contains(&world.run(["pause", "15m"]).ok(), &["Paused in every project until"]);
    assert!(world.bash(PUSH).reply.is_silent());
    assert_eq!(world.run(["guard", "--json", PUSH]).json()["decision"], "allow");
    assert_eq!(world.run(["explain", "--json", PUSH]).json()["suspended"], "pause");
    assert_eq!(world.run(["pause", "--end"]).ok(), "The pause has ended.\n");
    assert_eq!(world.bash(PUSH).reply.decision(), "deny");
    assert_eq!(world.run(["pause"]).ok(), "Not paused.\n");
    assert_contains(&world.run(["pause", "2d"]).error(), &["a day at most"]);
    assert_contains(&world.run(["pause", "soon"]).error(), &["not a duration"]);
}

#[test]
fn a_pause_that_is_over_damaged_or_newer_suspends_nothing() {
    let world = World::new();
    let file = "~/.local/state/hookwright/allow/pause.json";
    let newer = r#"{"version":2,"until_ms":99999999999999}"#;
    for content in [r#"{"version":1,"until_ms":1}"#, "", "{", newer] {
        world.write(file, content);
        assert_eq!(world.bash(PUSH).reply.decision(), "deny", "{content}");
    }
    assert_contains(&world.run(["pause", "1m"]).error(), &["newer version"]);
    assert_eq!(world.read(file), newer);
}
