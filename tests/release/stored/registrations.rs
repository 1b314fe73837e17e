//! Registrations with the clients, with their receipts and backups.

use serde_json::Value;

use super::Scene;
use crate::common::World;
use crate::release::{repository, words};

/// A client, a scope, and the file that holds the registration.
const REGISTRATIONS: &[[&str; 3]] = &[
    ["claude", "user", "~/.claude/settings.json"],
    ["claude", "project", ".claude/settings.json"],
    ["claude", "local", ".claude/settings.local.json"],
    ["opencode", "user", "~/.config/opencode/plugins/hookwright.js"],
    ["opencode", "project", ".opencode/plugins/hookwright.js"],
    ["codex", "user", "~/.codex/hooks.json"],
    ["codex", "project", ".codex/hooks.json"],
    ["gemini", "user", "~/.gemini/settings.json"],
    ["gemini", "project", ".gemini/settings.json"],
];

/// The user's own files from before. Only a receipt can say that the empty `hooks` was theirs.
const ORIGINALS: &[[&str; 2]] = &[
    ["~/.claude/settings.json", "{\"model\": \"opus\", \"hooks\": {}}"],
    ["~/.gemini/settings.json", "// mine\n{\n\t\"theme\": \"dark\"\n}\n"],
];

/// What only the person can mend, in the client.
const AWAITING_THE_USER: [&str; 2] = ["unapproved", "untrusted-folder"];

pub const CLIENTS: Scene = Scene {
    name: "registrations",
    play: || {
        let world = repository();
        for [file, text] in ORIGINALS {
            world.write(file, text);
        }
        run_for_each(&world, "install", REGISTRATIONS.iter());
        world
    },
    placeholders: &[],
    listings: &[],
};

pub const SCRIPTS: Scene = Scene {
    name: "registered-scripts",
    play: || {
        let world = repository();
        world.run(["install", "claude", "--scripts"]).ok();
        world
    },
    placeholders: &[],
    listings: &[],
};

fn run_for_each<'a>(world: &World, subcommand: &str, registrations: impl Iterator<Item = &'a [&'a str; 3]>) {
    for [client, scope, _] in registrations {
        world.run(words(&format!("{subcommand} {client} --scope {scope}"))).ok();
    }
}

/// Asserts that `doctor` finds each registration once, that it refuses what it should, and that nothing turns it off.
#[track_caller]
fn assert_working(world: &World, registrations: &[[&str; 3]]) {
    let report = world.run(["doctor", "--json"]).json();
    for [client, scope, file] in registrations {
        let client = items(&report["clients"]).find(|it| it["name"] == *client).unwrap();
        let found: Vec<_> = items(&client["registrations"]).filter(|it| it["scope"] == *scope).collect();
        let [only] = found[..] else { panic!("{file}: {client:#}") };
        assert_eq!((only["file"].as_str(), only["self_test"].as_bool()), (world.path(file).to_str(), Some(true)));
        for problem in items(&client["problems"]).filter(|problem| problem["severity"] == "off") {
            assert!(AWAITING_THE_USER.iter().any(|id| problem["id"] == *id), "{problem:#}");
        }
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

#[track_caller]
fn assert_uninstall_gives_all_back(world: &World) {
    // A folder goes with the registration that made it, so that one must be the last in it.
    run_for_each(world, "uninstall", REGISTRATIONS.iter().rev());
    for [file, text] in ORIGINALS {
        assert_eq!(world.read(file), *text);
    }
    for made in [".claude", ".codex", ".gemini", ".opencode", "~/.claude/skills", "~/.codex", "~/.config/opencode"] {
        assert!(!world.path(made).exists(), "{made}");
    }
}

#[test]
fn registrations_still_work_and_uninstall_gives_every_file_back() {
    CLIENTS.check(|world| {
        assert_working(world, REGISTRATIONS);
        assert_uninstall_gives_all_back(world);
    });
}

#[test]
fn install_mends_old_registrations_in_place() {
    CLIENTS.check(|world| {
        run_for_each(world, "install", REGISTRATIONS.iter());
        assert_working(world, REGISTRATIONS);
        assert!(!world.run(["doctor", "--json"]).stdout.contains("fails-closed"));
        for [client, _, file] in REGISTRATIONS.iter().filter(|[.., file]| file.ends_with(".json")) {
            let text = world.read(file);
            let settings: Value = serde_json::from_str(&text[text.find('{').unwrap()..]).unwrap();
            for (event, groups) in settings["hooks"].as_object().unwrap() {
                assert_eq!(groups.to_string().matches(&format!(" hook {client}")).count(), 1, "{file}: {event}");
            }
        }
        assert_uninstall_gives_all_back(world);
    });
}

#[test]
fn an_old_receipt_shows_that_a_registration_was_lost() {
    CLIENTS.check(|world| {
        world.sh("rm ~/.codex/hooks.json .codex/hooks.json");
        assert!(world.run(["doctor", "--json"]).stdout.contains("\"registration-lost\""));
    });
}

#[test]
fn registered_scripts_still_work_and_are_replaced_and_removed() {
    SCRIPTS.check(|world| {
        assert_working(world, &REGISTRATIONS[..1]);
        world.run(["install", "claude", "--scripts"]).ok();
        assert_working(world, &REGISTRATIONS[..1]);
        world.run(["uninstall", "claude"]).ok();
        assert!(!world.path("~/.claude").exists());
    });
}
