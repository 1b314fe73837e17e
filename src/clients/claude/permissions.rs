//! Whether Claude Code would ask the same about a line once quotes are added to it.
//!
//! It judges only the new line. Besides the user's rules it has a list of commands that only read, and for many of
//! those an unquoted wildcard is the reason to ask. `tests/real-clients/mend.test.js` holds this file against the client.

use serde_json::Value;

use super::setup::FORMAT;
use super::{CLIENT, session};
use crate::clients::requoting::{Requoted, requoted};
use crate::model::{Event, Requoting};
use crate::programs::{self, Job, Role};
use crate::workspace::Workspace;

/// It takes these to only read, with wildcards or without.
const READERS: &str = "cat cd cut diff du echo egrep fgrep grep head ls nl stat tail test wc";

/// It asks about these with wildcards or without, as it does about downloads, package managers and test runners.
const ALWAYS_ASKED: &[&[&str]] = &[&["gh"], &["git", "add"], &["mkdir"], &["touch"]];

/// It asks about a wildcard in these even where a rule allows the program.
const INSPECTED: &str = "find sed";

/// The rules of all the settings, as they are written: `Bash(git diff:*)`.
#[derive(Default)]
struct Rules {
    /// The allow rules that are certainly in force.
    allowing: Vec<String>,
    /// Those that ask or deny.
    stopping: Vec<String>,
    /// The allow rules that may or may not be in force.
    doubtful: Vec<String>,
    /// Whether some paths are asked about. A path with wildcards may not be seen to be one of them.
    asks_by_path: bool,
}

/// The test for a session in this permission mode.
pub fn in_mode(mode: Option<&str>) -> fn(&Event, &Workspace, Requoting<'_>) -> bool {
    match mode {
        Some("bypassPermissions") => |event, workspace, lines| are_kept(event, workspace, lines, true),
        _ => |event, workspace, lines| are_kept(event, workspace, lines, false),
    }
}

fn are_kept(event: &Event, workspace: &Workspace, lines: Requoting<'_>, is_bypassed: bool) -> bool {
    let rules = Rules::read(event, workspace);
    let allows_all = is_bypassed || patterns(&rules.allowing).any(|pattern| pattern == "*");
    let Some(commands) = requoted(event.shell, lines) else {
        return allows_all && patterns(&rules.stopping).next().is_none();
    };
    let is_kept = |command: &Requoted| {
        let mut all = [&rules.allowing, &rules.stopping, &rules.doubtful].into_iter().flat_map(|list| patterns(list));
        // A prefix may or may not have to end where a word does.
        !all.any(|pattern| command.is_told_apart_by(&pattern) || command.is_told_apart_by(&pattern.replace(" *", "*")))
            && (allows_all || is_judged_alike(command, &rules))
    };
    !rules.asks_by_path && commands.iter().all(is_kept)
}

/// Whether the client's own reading of the command comes to the same for both spellings.
fn is_judged_alike(command: &Requoted, rules: &Rules) -> bool {
    let files = command.old.redirects.iter().map(|redirect| &redirect.target);
    // It asks about a parenthesis in any word, and reads a variable differently between quotes.
    if command.old.words.iter().chain(files).any(|word| word.wild && (word.text.contains('(') || !word.literal)) {
        return false;
    }
    let words = command.old.launched();
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    let (name, roles) = (texts.first().copied().unwrap_or_default(), programs::roles(words));
    let does_work = [Role::Downloader, Role::PackageManager, Role::ProjectRunner].into_iter().any(|it| roles.has(it));
    programs::is_in(name, READERS)
        || ALWAYS_ASKED.iter().any(|start| texts.starts_with(start))
        || does_work
        || Job::of(words).is_some()
        || !programs::is_in(name, INSPECTED) && patterns(&rules.allowing).any(|pattern| command.fits(&pattern))
}

/// The patterns of those `rules` that are about commands.
fn patterns(rules: &[String]) -> impl Iterator<Item = String> {
    rules.iter().filter_map(|rule| {
        let pattern = match rule.trim().strip_prefix("Bash")? {
            "" => "*",
            rest => rest.strip_prefix('(')?.strip_suffix(')')?,
        };
        Some(pattern.strip_suffix(":*").map_or_else(|| pattern.to_owned(), |prefix| format!("{prefix} *")))
    })
}

impl Rules {
    fn read(event: &Event, workspace: &Workspace) -> Self {
        let line = session::command_line();
        let start = event.launch_dir.as_deref().unwrap_or(&workspace.root);
        let settings = session::settings(&line, start, workspace);
        let shared = FORMAT.read(&start.join(CLIENT.project_dir).join(CLIENT.file)).unwrap_or_default();
        let listed = |settings: &Value, kind: &str| -> Vec<String> {
            let rules = settings["permissions"][kind].as_array().into_iter().flatten();
            rules.filter_map(Value::as_str).map(str::to_owned).collect()
        };
        let all = |kind| settings.iter().chain([&shared]).flat_map(|it| listed(it, kind)).collect::<Vec<_>>();
        let given = |flags: &[&str]| {
            let joined = line.lists(flags).join(",");
            let lists = joined.split_inclusive(')').flat_map(|part| {
                // Commas and spaces separate rules, except between parentheses.
                let head = part.find('(').unwrap_or(part.len());
                let (names, last) = part.split_at(part[..head].rfind([',', ' ']).map_or(0, |at| at + 1));
                names.split([',', ' ']).chain([last])
            });
            lists.map(str::to_owned).collect::<Vec<_>>()
        };

        let mut rules = Self { doubtful: all("allow"), ..Self::default() };
        let allowed_by_flag = given(&["--allowedTools", "--allowed-tools"]);
        rules.doubtful.extend(allowed_by_flag.clone());
        let is_narrowed =
            line.has(&["--setting-sources"]) || settings.iter().any(|it| it["allowManagedPermissionRulesOnly"] == true);
        if !is_narrowed {
            let trusted = settings.iter().chain(session::is_trusted(start).then_some(&shared));
            rules.allowing = trusted.flat_map(|it| listed(it, "allow")).chain(allowed_by_flag).collect();
        }
        rules.asks_by_path = all("ask").iter().any(|rule| rule.starts_with("Read(") || rule.starts_with("Edit("));
        rules.stopping = [all("ask"), all("deny"), given(&["--disallowedTools", "--disallowed-tools"])].concat();
        rules
    }
}
