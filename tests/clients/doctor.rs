//! `doctor`: each way of being silently off is reproduced, and must be named.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CLAUDE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE, edit_json, machine, read_json, tree};
use crate::common::{BINARY, World, assert_contains};

const CODEX_CONFIG: &str = "~/.codex/config.toml";
const COPILOT_TRUST: &str = "~/.copilot/config.json";
const GEMINI_TRUST: &str = "~/.gemini/trustedFolders.json";

/// What to break, and the problem that must then be the only kind found.
type Case = (fn(&mut World), &'static str);

/// A machine where hookwright is on `PATH` and works in `client`.
fn healthy(client: &str) -> World {
    let world = machine();
    symlink(BINARY, world.root.join("bin/hookwright")).unwrap();
    world.run(["install", client]).ok();
    match client {
        "codex" => approve(&world, CODEX),
        "copilot" => {
            drop(world.write(COPILOT_TRUST, format!("// Managed.\n{}", json!({"trustedFolders": [world.home]}))))
        }
        "gemini" => drop(world.write(GEMINI_TRUST, json!({world.home.to_str().unwrap(): "TRUST_FOLDER"}).to_string())),
        _ => {}
    }
    world
}

/// Does what Codex's review screen does. The real-client suite shows that Codex agrees.
fn approve(world: &World, file: &str) {
    let mut config = String::new();
    let capital = regex::Regex::new("(.)([A-Z])").unwrap();
    for (event, groups) in read_json(world, file)["hooks"].as_object().unwrap() {
        let snake = capital.replace_all(event, "${1}_$2").to_lowercase();
        let mut identity = json!({"event_name": snake, "hooks": groups[0]["hooks"]});
        identity["hooks"][0]["async"] = false.into();
        identity.sort_all_objects();
        let hex: String = Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
        config +=
            &format!("[hooks.state.\"{}:{snake}:0:0\"]\ntrusted_hash = \"sha256:{hex}\"\n", world.path(file).display());
    }
    world.write(CODEX_CONFIG, config);
}

/// Each kind of problem found, as `severity id`.
fn findings(world: &World) -> Vec<String> {
    let run = world.run(["doctor", "--json"]);
    let report = run.json();
    let lists = report["clients"].as_array().unwrap().iter().chain([&report]).map(|part| &part["problems"]);
    let mut found = Vec::new();
    for problem in lists.flat_map(|list| list.as_array().unwrap()) {
        assert!(!problem["fix"].as_str().unwrap().is_empty());
        found.push(format!("{} {}", problem["severity"].as_str().unwrap(), problem["id"].as_str().unwrap()));
    }
    found.dedup();
    let off = found.iter().any(|problem| problem.starts_with("off"));
    assert_eq!((run.code, &report["protected"]), (Some(i32::from(off)), &json!(!off)));
    found
}

fn check(client: &str, cases: &[Case]) {
    assert_eq!(findings(&healthy(client)).join(", "), "");
    for (index, (spoil, expected)) in cases.iter().enumerate() {
        let mut world = healthy(client);
        spoil(&mut world);
        assert_eq!(findings(&world).join(", "), *expected, "case {index}\n{}", world.run(["doctor"]).stdout);
    }
}

fn set(world: &World, file: &str, path: &[&str], value: Value) {
    edit_json(world, file, |settings| {
        *path.iter().copied().fold(settings, child) = value;
    });
}

fn child<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    match key.parse::<usize>() {
        Ok(index) => &mut parent[index],
        Err(_) => &mut parent[key],
    }
}

fn add_group(world: &World, file: &str, event: &str, group: Value) {
    edit_json(world, file, |settings| settings["hooks"][event].as_array_mut().unwrap().push(group));
}

fn drop_event(world: &World, event: &str) {
    edit_json(world, CLAUDE, |settings| drop(settings["hooks"].as_object_mut().unwrap().remove(event)));
}

fn replace(world: &World, file: &str, old: &str, new: &str) {
    assert!(world.read(file).contains(old));
    world.write(file, world.read(file).replace(old, new));
}

fn put(world: &World, file: &str, content: &str) {
    world.write(file, content);
}

fn run(world: &World, args: &str) {
    world.run(args.split(' ')).ok();
}

fn install_plugin(world: &mut World) {
    world.write("~/.claude/plugins/installed_plugins.json", r#"{"plugins": {"hookwright@hookwright": [{}]}}"#);
    set(world, CLAUDE, &["enabledPlugins", "hookwright@hookwright"], json!(true));
}

fn turn_every_rule_off(world: &mut World) {
    let lines = hookwright::guard::catalog::all().map(|rule| format!("{:?} = \"off\"\n", rule.id));
    world.settings(&format!("[rules]\n{}", lines.collect::<String>()));
}

fn move_binary(world: &mut World) {
    fs::remove_file(world.root.join("bin/hookwright")).unwrap();
}

fn swap_binary(world: &mut World, script: &str) {
    world.install_script("hookwright", script);
    move_binary(world);
    symlink(world.path("~/bin/hookwright"), world.root.join("bin/hookwright")).unwrap();
}

fn only_in_project(world: &World, client: &str) {
    run(world, "uninstall");
    run(world, &format!("install {client} --scope project"));
}

#[test]
fn claude_code() {
    check(
        "claude",
        &[
            (|w| put(w, CLAUDE, &(w.read(CLAUDE) + ",")), "off invalid-file"),
            (|w| put(w, ".claude/settings.json", "{"), "warning invalid-file"),
            (|w| set(w, CLAUDE, &["permissions"], json!("x")), "off mistyped-setting"),
            (|w| set(w, CLAUDE, &["permissions", "allow"], json!("Bash")), "off mistyped-setting"),
            (|w| add_group(w, CLAUDE, "PreToolUse", json!({"type": "command", "command": "x"})), "off invalid-sibling"),
            (|w| add_group(w, CLAUDE, "PreToolUse", json!({"hooks": [{"type": "command"}]})), "off invalid-sibling"),
            (|w| set(w, CLAUDE, &["hooks", "CwdChanged"], json!([{"hooks": [{}]}])), ""),
            (|w| put(w, ".claude/settings.json", r#"{"disableAllHooks": true}"#), "off hooks-disabled"),
            (|w| set(w, CLAUDE, &["hooks", "PreToolUse", "0", "matcher"], json!("Bash")), "off narrowed"),
            (
                |w| set(w, CLAUDE, &["hooks", "PreToolUse", "0", "hooks", "0", "if"], json!("Bash(git *)")),
                "off narrowed",
            ),
            (|w| set(w, CLAUDE, &["hooks", "PreToolUse", "0", "hooks", "0", "async"], json!(true)), "off narrowed"),
            (|w| drop_event(w, "PreSkillShellCommand"), "off missing-events"),
            (|w| drop_event(w, "Stop"), "warning missing-events"),
            (|w| put(w, CLAUDE, "{}"), "off registration-lost"),
            (|w| run(w, "uninstall"), "off not-registered"),
            (|w| put(w, "~/.zshrc", "\nalias claude='claude --bare'\n"), "off hookless-start"),
            (|w| put(w, "~/.zshrc", "alias quick='claude --bare'\n# alias claude='claude --bare'\n"), ""),
            (|w| set(w, CLAUDE, &["env", "CLAUDE_CODE_SIMPLE"], json!("1")), "off hookless-start"),
            (|w| set(w, CLAUDE, &["env", "CLAUDE_CODE_SIMPLE"], json!("0")), ""),
            (|w| set(w, CLAUDE, &["env", "CLAUDE_CODE_SAFE_MODE"], json!(1)), "off hookless-start"),
            (|w| w.set_env("CLAUDE_CODE_SAFE_MODE", "Yes"), "off hookless-start"),
            (|w| w.set_env("CLAUDE_CODE_SAFE_MODE", "0"), ""),
            (|w| put(w, "~/.zshenv", "export CLAUDE_CODE_SAFE_MODE=\"1\" \r\n"), "off hookless-start"),
            (|w| put(w, "~/.config/fish/config.fish", "set -gx CLAUDE_CODE_SAFE_MODE 1\n"), "off hookless-start"),
            (|w| put(w, "~/.bashrc", "alias claude=\"claude --safe-mode\"\n"), "off hookless-start"),
            (|w| put(w, "~/.bashrc", "alias claude='claude -c' # not --safe-mode\n"), ""),
            (|w| put(w, "~/.bashrc", "alias claude='claude --setting-sources=project'\n"), "off hookless-start"),
            (|w| put(w, "~/.bashrc", "alias claude='claude --setting-sources user,project'\n"), ""),
            (|w| set(w, CLAUDE, &["env", "HOOKWRIGHT_SELF_TEST"], json!("1")), "off self-test-left-on"),
            (|w| run(w, "install --scope project"), "warning registered-twice"),
            (|w| run(w, "install --scope local"), ""),
            (install_plugin, "warning registered-twice"),
            (|w| put(w, CLAUDE, r#"{"enabledPlugins": {"hookwright@hookwright": true}}"#), "off plugin-not-loaded"),
            (|w| run(w, "install --scripts"), ""),
        ],
    );
}

#[test]
fn a_program_that_is_gone_or_does_not_answer() {
    for client in ["claude", "opencode", "codex", "gemini"] {
        check(client, &[(move_binary, "off missing-binary")]);
    }
    check(
        "claude",
        &[
            (|w| swap_binary(w, "#!/bin/sh\n"), "off self-test-failed"),
            (|w| swap_binary(w, "#!/bin/sh\nexit 2\n"), "off self-test-failed"),
        ],
    );
}

#[test]
fn a_binary_that_has_moved_is_named_even_though_the_scripts_find_it() {
    let world = healthy("claude");
    run(&world, "install --scripts");
    fs::create_dir_all(world.path("~/.cargo/bin")).unwrap();
    fs::rename(world.root.join("bin/hookwright"), world.path("~/.cargo/bin/hookwright")).unwrap();
    assert_eq!(findings(&world), ["off missing-binary"]);
    run(&world, "install --scripts");
    assert!(findings(&world).is_empty());
}

#[test]
fn a_mistake_in_a_hooks_arguments_blocks_no_tool_and_is_named() {
    for args in ["hook --hook-type pre-tool", "hook --hook-type pre-tool-use --new", "learn hook --format new"] {
        let world = healthy("claude");
        let mistaken = world.run(args.split(' '));
        assert_eq!((mistaken.code, mistaken.stdout.as_str()), (Some(0), ""), "{args}");
        assert_contains(&mistaken.stderr, &["error: "]);
        assert_eq!(findings(&world), ["warning internal-errors"], "{args}");
    }
    assert_eq!(machine().run(["learn", "query", "hook", "--new"]).code, Some(2));
}

#[test]
fn a_program_that_came_with_the_project_is_not_run() {
    let world = healthy("claude");
    world.write("hookwright", "#!/bin/sh\ntouch ran\n");
    world.sh("chmod +x hookwright");
    run(&world, "install --scope local");
    replace(&world, ".claude/settings.local.json", world.root.join("bin").to_str().unwrap(), ".");
    assert!(findings(&world).contains(&"warning not-tested".to_owned()));
    assert!(!world.path("ran").exists());
}

#[test]
fn project_settings_are_skipped_in_a_subfolder() {
    let mut world = healthy("claude");
    only_in_project(&world, "claude");
    assert!(findings(&world).is_empty());
    world.cwd = world.path("src");
    assert_eq!(findings(&world), ["off subdirectory"]);
    run(&world, "install");
    assert_eq!(findings(&world), ["warning subdirectory"], "the user's registration still protects");
}

#[test]
fn scripts_wired_to_post_tool_use_alone() {
    let world = healthy("claude");
    run(&world, "install --scripts");
    drop_event(&world, "PostToolUseFailure");
    assert_eq!(findings(&world), ["off post-tool-use-only", "warning missing-events"]);

    let world = machine();
    let theirs = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "/opt/post_tool_use.sh"}]});
    world.write(CLAUDE, json!({"hooks": {"PostToolUse": [theirs]}}).to_string());
    assert_eq!(findings(&world), ["off post-tool-use-only"]);
    run(&world, "install");
    assert!(findings(&world).is_empty());
}

#[test]
fn a_client_that_ran_without_sending_anything() {
    let world = healthy("claude");
    let transcript = world.write("~/.claude/projects/-app/run.jsonl", "");
    assert!(findings(&world).is_empty());
    File::options()
        .write(true)
        .open(transcript)
        .unwrap()
        .set_modified(SystemTime::now() + Duration::from_secs(3600))
        .unwrap();
    assert_eq!(findings(&world), ["warning no-events"]);
}

#[test]
fn codex() {
    check(
        "codex",
        &[
            (|w| put(w, CODEX_CONFIG, ""), "off unapproved"),
            (|w| replace(w, CODEX, "600", "300"), "off unapproved"),
            (|w| replace(w, CODEX_CONFIG, "trusted_hash", "enabled = false\ntrusted_hash"), "off unapproved"),
            (|w| put(w, CODEX_CONFIG, &(w.read(CODEX_CONFIG) + "[features]\nhooks = false\n")), "off hooks-disabled"),
            (|w| put(w, CODEX_CONFIG, "model ="), "off invalid-file, off unapproved"),
            (|w| set(w, CODEX, &["model"], json!("x")), "off invalid-sibling"),
            (|w| add_group(w, CODEX, "Stop", json!({"hooks": [{"type": "command"}]})), "off invalid-sibling"),
            (|w| put(w, CODEX, &format!("\u{FEFF}{}", w.read(CODEX))), "off invalid-file"),
        ],
    );

    let world = healthy("codex");
    only_in_project(&world, "codex");
    approve(&world, ".codex/hooks.json");
    assert_eq!(findings(&world), ["off untrusted-folder"]);
    let trust = format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", world.project);
    world.write(CODEX_CONFIG, world.read(CODEX_CONFIG) + &trust);
    assert!(findings(&world).is_empty());
}

#[test]
fn gemini_cli() {
    check(
        "gemini",
        &[
            (|w| set(w, GEMINI, &["hooksConfig", "enabled"], json!(false)), "off hooks-disabled"),
            (
                |w| put(w, ".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["hookwright"]}}"#),
                "off hooks-disabled",
            ),
            (|w| set(w, GEMINI_TRUST, &[w.project.to_str().unwrap()], json!("DO_NOT_TRUST")), "off untrusted-folder"),
            (|w| put(w, GEMINI_TRUST, "{}"), "warning untrusted-folder"),
            (|w| replace(w, GEMINI, "30000", "30"), "off short-timeout"),
            (|w| replace(w, GEMINI, " || true", ""), "warning fails-closed"),
            (|w| put(w, GEMINI, &format!("// mine\n{}", w.read(GEMINI))), ""),
        ],
    );
}

#[test]
fn copilot_cli() {
    const OFF: &str = r#"{"disableAllHooks": true}"#;
    check(
        "copilot",
        &[
            (|w| set(w, COPILOT, &["disableAllHooks"], json!(true)), "off hooks-disabled"),
            (|w| put(w, ".github/copilot/settings.local.json", OFF), "off hooks-disabled"),
            (|w| put(w, ".claude/settings.json", OFF), "off hooks-disabled"),
            (|w| [(".claude/settings.json", OFF), (COPILOT_TRUST, "{}")].iter().for_each(|it| put(w, it.0, it.1)), ""),
            (|w| set(w, COPILOT, &["version"], json!(2)), "off invalid-file"),
            (|w| put(w, COPILOT, &format!("\u{FEFF}{}", w.read(COPILOT))), "off invalid-file"),
            (|w| set(w, COPILOT, &["hooks", "PreToolUse", "0", "matcher"], json!("Bash")), "off narrowed"),
            (|w| replace(w, COPILOT, " || true", ""), "warning fails-closed"),
            (|w| fs::remove_file(w.path(COPILOT)).unwrap(), "off registration-lost"),
            (|w| only_in_project(w, "copilot"), ""),
            (|w| only_in_project(w, "claude"), ""),
            (
                |w| {
                    only_in_project(w, "copilot");
                    put(w, COPILOT_TRUST, "{}");
                },
                "warning untrusted-folder",
            ),
        ],
    );
}

#[test]
fn cursor() {
    check(
        "cursor",
        &[
            (|w| set(w, CURSOR, &["version"], json!("one")), "off invalid-file"),
            (|w| set(w, CURSOR, &["hooks", "preToolUse", "0", "matcher"], json!("Shell")), "off narrowed"),
            (|w| set(w, CURSOR, &["hooks", "preToolUse"], json!([])), "off missing-events"),
            (|w| set(w, CURSOR, &["hooks", "preToolUse", "0", "failClosed"], json!(true)), "warning fails-closed"),
        ],
    );
}

#[test]
fn opencode() {
    check(
        "opencode",
        &[
            (
                |w| fs::rename(w.path(OPENCODE), w.path(OPENCODE).with_extension("mjs")).unwrap(),
                "off plugin-not-loaded",
            ),
            (|w| put(w, OPENCODE, &w.read(OPENCODE)[..4000]), "off plugin-not-loaded"),
            (|w| replace(w, OPENCODE, "const TIMEOUT_MS", "export const TIMEOUT_MS"), "off plugin-not-loaded"),
            (|w| replace(w, OPENCODE, "30_000", "20_000"), "warning plugin-differs"),
            (|w| w.set_env("OPENCODE_PURE", "1"), "off hookless-start"),
            (|w| run(w, "install --scope project"), ""),
            (|w| put(w, "~/.gemini/installation_id", ""), "warning not-registered"),
        ],
    );
}

#[test]
fn our_own_settings_and_files() {
    check(
        "claude",
        &[
            (|w| w.settings("mode = \"observe\""), "off observe-mode"),
            (|w| w.settings("preset = "), "off broken-settings"),
            (|w| run(w, "pause 1h"), "off paused"),
            (|w| w.settings("[rules]\n\"files.protected\" = \"off\""), ""),
            (turn_every_rule_off, "off rules-off"),
            (|w| w.settings("presett = \"strict\""), "warning unknown-setting"),
            (|w| put(w, ".hookwright.toml", "mode = \"observe\""), "warning untrusted-settings"),
            (|w| put(w, ".hookwright.toml", "preset = \"strict\""), ""),
            (|w| w.set_env("HOOKWRIGHT_SELF_TEST", "1"), "off self-test-left-on"),
            (|w| w.set_env("XDG_STATE_HOME", w.path("README.md")), "off cannot-store"),
            (|w| drop(w.hook("claude", "{not json")), "warning internal-errors"),
        ],
    );
}

#[test]
fn the_self_test_leaves_nothing_and_is_not_an_arrival() {
    let world = healthy("claude");
    let before = tree(&world.home);
    let expected = "\
Claude Code: on
  user scope, ~/.claude/settings.json: self-test passed, version VERSION
  no event has arrived yet

Protection is on in Claude Code.
";
    assert_eq!(world.run(["doctor"]).ok(), expected.replace("VERSION", env!("CARGO_PKG_VERSION")));
    assert_eq!(tree(&world.home), before);

    world.bash("ls");
    assert_contains(&world.run(["doctor"]).ok(), &["PreToolUse  last arrived 20"]);
}

#[test]
fn a_damaged_store_is_named_before_and_after_it_is_set_aside() {
    let world = healthy("claude");
    world.write("~/.local/share/hookwright/memory/lessons.db", "not a database ".repeat(100));
    assert_eq!(findings(&world), ["off store-damaged"]);
    assert_contains(&world.run(["doctor"]).stdout, &["Protection is on in Claude Code, but the memory is off."]);

    world.bash("frobnicate").ends(127, "frobnicate: command not found");
    run(&world, "learn list");
    assert!(findings(&world).contains(&"warning store-set-aside".to_owned()));

    world.write("~/.local/share/hookwright/memory/corrections.json", "{");
    assert!(findings(&world).contains(&"off store-damaged".to_owned()));
}
