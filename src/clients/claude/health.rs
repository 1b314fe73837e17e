//! What silently turns hooks off in Claude Code. It drops a whole settings file, or a whole event, over one mistake.

use serde_json::Value;

use super::CLIENT;
use super::setup::{AFTER_SCRIPT, BEFORE_SCRIPT, FORMAT};
use crate::check::SELF_TEST_VARIABLE;
use crate::clients::copilot;
use crate::clients::registration::{self, Inspection, Layers, Registration};
use crate::install::hooks_file::groups;
use crate::install::switches::{FileKind, HookState, Switches};
use crate::install::{Problem, Scope, Site, command, usage};
use crate::sys::dirs::SYSTEM_ROOT_VARIABLE;

pub const SWITCHES: Switches = Switches {
    files: &[
        ("settings.json", FileKind::Settings(hook_state)),
        ("settings.local.json", FileKind::Settings(hook_state)),
        ("managed-settings.json", FileKind::Settings(hook_state)),
        (BEFORE_SCRIPT, FileKind::Ours),
        (AFTER_SCRIPT, FileKind::Ours),
    ],
    arguments: &[
        "--bare",
        "--safe-mode",
        "--restricted",
        "disableAllHooks true",
        "\"disableAllHooks\":true",
        "\"disableAllHooks\": true",
    ],
    // These have the effect of `--bare` and of `--safe-mode`.
    variables: &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
    scopes_option: Some("--setting-sources"),
    grants: &["/permissions/additionalDirectories", "/autoMemoryDirectory"],
    assignments: &[
        r"(disableAllHooks|allowManagedHooksOnly)~[:=,]~true",
        r"CLAUDE_CODE_(SIMPLE|SAFE_MODE)~[:=,]~(1|true|yes|on)",
        r"disableAllHooks~:~false[/|#].*true",
        r"hookwright@[^\s]*~[:=]~false",
    ],
};

/// Variables that the `env` setting could give the hook, to hold it back or to point it at other settings.
const VARIABLES: &[&str] =
    &["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", SELF_TEST_VARIABLE, SYSTEM_ROOT_VARIABLE];

/// What a setting must be, and the test for it.
type Expected = (&'static str, fn(&Value) -> bool);

const OBJECT: Expected = ("an object", Value::is_object);
const LIST: Expected = ("a list", Value::is_array);
const TEXT: Expected = ("a string", Value::is_string);
const FLAG: Expected = ("true or false", Value::is_boolean);

/// The settings that people write by hand. The client knows more.
const TYPED_SETTINGS: &[(&str, Expected)] = &[
    ("alwaysThinkingEnabled", FLAG),
    ("apiKeyHelper", TEXT),
    ("cleanupPeriodDays", ("a number", Value::is_number)),
    ("disableAllHooks", FLAG),
    ("enabledPlugins", OBJECT),
    ("env", OBJECT),
    ("includeCoAuthoredBy", FLAG),
    ("model", TEXT),
    ("outputStyle", TEXT),
    ("permissions", OBJECT),
    ("permissions.allow", LIST),
    ("permissions.ask", LIST),
    ("permissions.deny", LIST),
    ("permissions.defaultMode", TEXT),
    ("sandbox", OBJECT),
    ("statusLine", OBJECT),
];

/// The kinds of handler, each with the field that it cannot do without.
const HANDLER_TYPES: &[(&str, &str)] =
    &[("command", "command"), ("http", "url"), ("prompt", "prompt"), ("agent", "prompt"), ("mcp_tool", "tool")];

/// Reads every settings file that applies here.
pub fn inspect(site: &Site<'_>) -> Inspection {
    let (mut found, layers) = registration::scan(&CLIENT, &FORMAT, site, |ours, settings| {
        let mut flaws = mistyped_settings(settings, &site.show(&ours.file));
        flaws.extend(invalid_siblings(settings, &site.show(&ours.file), site));
        flaws.extend(registration::skipped_in_subfolder(&CLIENT, ours.scope, site));
        if ours.scope.is_in_project() {
            let fix = CLIENT.reinstall_advice(ours.scope);
            flaws.extend(registration::fails_closed(&FORMAT, ours, settings, site, copilot::CLIENT.title, &fix));
        }
        flaws
    });

    found.registrations.extend(plugin(&layers, site));
    found.problems.extend(switched_off(&layers, site));
    found.problems.extend(switched_off_by_env(&layers, site));
    found.problems.extend(misses_failures(&layers, site));
    let scopes: Vec<Scope> = found.registrations.iter().map(|registration| registration.scope).collect();
    found.problems.extend(usage::hookless_start(site, CLIENT.name, &SWITCHES, &scopes));
    found.last_used = usage::last_write(&CLIENT.user_dir.path().join("projects"), 2);
    found
}

fn hook_state(text: &str, site: &Site<'_>) -> Option<HookState> {
    let settings = FORMAT.parse(text).ok()?;
    let flags = [("/disableAllHooks", true), ("/allowManagedHooksOnly", true)];
    let mut state = HookState::of(&settings, &FORMAT, site, &flags);
    let variables = VARIABLES.iter().filter(|name| !settings["env"][name].is_null()).copied();
    let variables = variables.chain(SWITCHES.in_variables(|name| env_value(&settings, name)));
    state.switches.extend(variables.map(|name| format!("env.{name}")));
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    for (name, enabled) in plugins.filter(|(name, _)| name.starts_with(command::PROGRAM)) {
        match enabled.as_bool() {
            Some(true) => state.supports.push(name.as_str().into()),
            Some(false) => state.switches.push("enabledPlugins".to_owned()),
            None => {}
        }
    }
    state.granted = SWITCHES.granted_in(&settings);
    state.rejected = !mistyped_settings(&settings, "").is_empty() || !invalid_siblings(&settings, "", site).is_empty();
    Some(state)
}

fn mistyped_settings(settings: &Value, file: &str) -> Vec<Problem> {
    let mistyped = TYPED_SETTINGS.iter().filter(|(key, (_, fits))| {
        settings.pointer(&format!("/{}", key.replace('.', "/"))).is_some_and(|value| !fits(value))
    });
    let problem = |(key, (expected, _)): &(&str, Expected)| {
        let message = format!("`{key}` in {file} has the wrong type, so Claude Code ignores the whole file");
        Problem::off("mistyped-setting", message, format!("make `{key}` {expected}"))
    };
    mistyped.map(problem).collect()
}

fn invalid_siblings(settings: &Value, file: &str, site: &Site<'_>) -> Vec<Problem> {
    let has_ours = |event| FORMAT.our_hooks(settings, site).any(|hook| hook.event == event);
    let problem = |(event, index, group)| {
        let flaw = flaw(group).filter(|_| has_ours(event))?;
        let message = format!("`hooks.{event}[{index}]` in {file} {flaw}, which can turn off every {event} hook there");
        Some(Problem::off("invalid-sibling", message, "mend or remove that entry"))
    };
    groups(settings).filter_map(problem).collect()
}

fn flaw(group: &Value) -> Option<String> {
    let Some(handlers) = group["hooks"].as_array() else { return Some("has no `hooks` list".into()) };
    if group.get("matcher").is_some_and(|matcher| !matcher.is_string()) {
        return Some("has a `matcher` that is not a string".into());
    }
    handlers.iter().find_map(|handler| {
        let Some((_, field)) = HANDLER_TYPES.iter().find(|(name, _)| handler["type"] == *name) else {
            return Some("has a hook without a known `type`".into());
        };
        if !handler[field].is_string() {
            return Some(format!("has a hook without a `{field}`"));
        }
        let positive =
            handler.get("timeout").is_none_or(|timeout| timeout.as_f64().is_some_and(|seconds| seconds > 0.0));
        (!positive).then(|| "has a `timeout` that is not a positive number".into())
    })
}

/// The last layer to name our plugin decides whether it is on.
fn plugin(layers: &Layers, site: &Site<'_>) -> Option<Registration> {
    let (file, settings, (name, enabled)) = layers.iter().rev().find_map(|(file, settings)| {
        let plugins = settings["enabledPlugins"].as_object()?;
        Some((file, settings, plugins.iter().find(|(name, _)| name.starts_with("hookwright@"))?))
    })?;
    let mut problems = mistyped_settings(settings, &site.show(file));
    let installed = FORMAT.read(&CLIENT.user_dir.path().join("plugins/installed_plugins.json")).unwrap_or_default();
    if installed["plugins"][name].is_null() {
        let message = format!("{} enables the plugin, but it is not installed", site.show(file));
        problems.push(Problem::off("plugin-not-loaded", message, "install it with `/plugin` in Claude Code"));
    }
    let scope = CLIENT.files(site).into_iter().find(|(_, known)| known == file);
    let plugin = Registration::new(scope.map_or(Scope::User, |(scope, _)| scope), file, command::PROGRAM.to_owned());
    (*enabled == true).then(|| Registration { identity: "plugin".into(), problems, ..plugin })
}

fn switched_off(layers: &Layers, site: &Site<'_>) -> Vec<Problem> {
    let problem = |key: &str, layers: &Layers| {
        let (file, is_set) = registration::flag(layers, &format!("/{key}"))?;
        let message = format!("`{key}` in {} turns off your hooks from every file", site.show(file));
        is_set.then(|| Problem::off("hooks-disabled", message, format!("remove `{key}` from that file")))
    };
    let managed_file = CLIENT.file(site, Scope::Managed);
    let managed = &layers[layers.partition_point(|(file, _)| Some(file) != managed_file.as_ref())..];
    // Only the administrator's own file can turn off the hooks in it.
    if managed.iter().any(|(_, settings)| FORMAT.our_hooks(settings, site).next().is_some()) {
        return problem("disableAllHooks", managed).into_iter().collect();
    }
    [problem("disableAllHooks", layers), problem("allowManagedHooksOnly", managed)].into_iter().flatten().collect()
}

/// Looks for variables in the `env` setting, which reach the client and its hooks but not the shell that runs `doctor`.
fn switched_off_by_env(layers: &Layers, site: &Site<'_>) -> Vec<Problem> {
    let last = |variable: &str| layers.iter().rev().find_map(|(file, it)| Some((file, env_value(it, variable)?)));
    let problem = |id, variable: &str, effect: &str| {
        let message = format!("`env.{variable}` is set in {}, so {effect}", site.show(last(variable)?.0));
        Some(Problem::off(id, message, "remove it from that file"))
    };
    let switch = SWITCHES.in_variables(|variable| Some(last(variable)?.1));
    let hookless = switch.and_then(|variable| problem("hookless-start", variable, "no hook runs"));
    hookless.into_iter().chain(problem("self-test-left-on", SELF_TEST_VARIABLE, "only the guard runs")).collect()
}

/// The value that the `env` setting gives a variable. The client takes a number or a flag as its text.
fn env_value(settings: &Value, variable: &str) -> Option<String> {
    let value = Some(&settings["env"][variable]).filter(|value| !value.is_null())?;
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

/// terraphim-agent's guide wires its script to `PostToolUse`, which a failed command never fires.
fn misses_failures(layers: &Layers, site: &Site<'_>) -> Option<Problem> {
    let learns = |handler: &Value| {
        let command = handler["command"].as_str().unwrap_or_default();
        command.contains("post_tool_use.sh") || command.contains("learn hook") || FORMAT.is_ours(handler, site)
    };
    let wired = |event| {
        layers
            .iter()
            .find(|(_, settings)| FORMAT.hooks(settings).any(|hook| hook.event == event && learns(hook.handler)))
    };
    let (file, _) =
        wired("PostToolUse").filter(|_| wired("PostToolUseFailure").is_none() && plugin(layers, site).is_none())?;
    let message = format!("{} listens on PostToolUse alone, so no failed command is ever seen", site.show(file));
    Some(Problem::off("post-tool-use-only", message, "run `hookwright install claude`, which adds PostToolUseFailure"))
}
