//! Problems in hookwright's own settings and files, which concern every client.

use std::env;

use super::{Problem, self_test};
use crate::check::{self, Environment, SELF_TEST_VARIABLE, Suspension};
use crate::config::{self, GateOff, PROJECT_FILE, Saves, trust};
use crate::install::Site;
use crate::memory::{Store, correction};
use crate::records::{faults, pause};
use crate::sys::clock;
use crate::{clients, engine, journal, text, user_checks};

/// Internal errors older than this many days are not reported.
const RECENT_DAYS: u32 = 7;

const MEMORY: &str = "the memory";

type Check = fn(&Environment, &Site<'_>) -> Vec<Problem>;

const CHECKS: &[Check] =
    &[enforcement, settings, untrusted, gate, storage, coverage, memory, failed_checks, internal_errors];

/// Runs every check.
pub fn problems(env: &Environment, site: &Site<'_>) -> Vec<Problem> {
    CHECKS.iter().flat_map(|check| check(env, site)).collect()
}

fn enforcement(env: &Environment, site: &Site<'_>) -> Vec<Problem> {
    let suspension = check::suspended(&env.context(&env.before_command(String::new()))).map(|why| match why {
        Suspension::Observing => {
            let file = env.config.origin("mode").map_or_else(|| "your settings".into(), |layer| site.show(&layer.file));
            let fix = format!("remove `mode` from {file}");
            Problem::off("observe-mode", "verdicts are recorded, and none is enforced", fix)
        }
        Suspension::Paused => {
            let until = pause::until(&env.dirs).map(|until| clock::local(&until, " until %F %R")).unwrap_or_default();
            Problem::off("paused", format!("enforcement is paused{until}"), "run `hookwright pause --end`")
        }
    });
    let rules_off = self_test::refused_command(env).is_none().then(|| {
        let message = "the settings let even `rm -rf /usr` through";
        Problem::off("rules-off", message, "see which rules are off with `hookwright config`")
    });
    let self_test_on = env::var_os(SELF_TEST_VARIABLE).map(|_| {
        Problem::off("self-test-left-on", format!("{SELF_TEST_VARIABLE} is set, so only the guard runs"), "unset it")
    });
    [suspension, rules_off, self_test_on].into_iter().flatten().collect()
}

fn settings(env: &Environment, _: &Site<'_>) -> Vec<Problem> {
    let problem = |mistake: &config::Problem| match mistake {
        config::Problem { fatal: true, .. } => {
            Problem::off("broken-settings", format!("only built-in protection is on: {mistake}"), "mend that file")
        }
        config::Problem { too_old: true, .. } => Problem::off("too-old", mistake.to_string(), "upgrade hookwright"),
        _ => Problem::warning("unknown-setting", mistake.to_string(), "correct or remove it"),
    };
    let misplaced = config::misplaced(&env.dirs, &env.workspace, &env.workspace.cwd).into_iter();
    let misplaced =
        misplaced.map(|it| Problem::warning("misplaced-settings", it.to_string(), "move its settings there"));
    engine::settings_problems(&env.config).iter().map(problem).chain(misplaced).collect()
}

fn untrusted(env: &Environment, _: &Site<'_>) -> Vec<Problem> {
    let items = engine::TRUST_FINDERS.iter().flat_map(|find| find(env).unwrap_or_default());
    // A settings file that only tightens needs no trust, so it is reported only if part of it has no effect.
    let waiting = items.filter(|item| item.kind != trust::SETTINGS && !item.is_trusted(&env.dirs, &env.workspace));
    let settings = env.config.lapse.iter().map(|lapse| format!("{PROJECT_FILE} {}", lapse.describe()));
    let others = waiting.map(|item| format!("{} is not trusted as it now stands, so it can only tighten", item.name));
    let problem = |message| Problem::warning("untrusted-settings", message, "review it with `hookwright trust`");
    settings.chain(others).map(problem).collect()
}

fn gate(env: &Environment, site: &Site<'_>) -> Vec<Problem> {
    let problem = |why| {
        let (cause, fix) = match why {
            GateOff::Untrusted => ("it is not trusted", "review it with `hookwright trust`".to_owned()),
            GateOff::Disabled => {
                let file = env.config.origin("stop.enabled").map(|layer| site.show(&layer.file)).unwrap_or_default();
                ("`stop.enabled` is false", format!("remove `stop.enabled` from {file}"))
            }
        };
        let message = format!("the stop gate in {PROJECT_FILE} is not in force, because {cause}");
        Problem::off("gate-off", message, fix).only("the stop gate")
    };
    env.config.why_gate_is_off().map(problem).into_iter().collect()
}

fn storage(env: &Environment, site: &Site<'_>) -> Vec<Problem> {
    let folders = [(&env.dirs.data, "lessons and snapshots"), (&env.dirs.state, "traces and session state")];
    let problem = |(folder, holds): (&std::path::PathBuf, &str)| {
        let existing = folder.ancestors().find(|folder| folder.exists())?;
        let error =
            tempfile::tempfile_in(existing).and_then(|mut file| std::io::Write::write_all(&mut file, b"\n")).err()?;
        let error = anyhow::Error::from(error);
        if let Some(client) = clients::sandbox_behind(&error) {
            let (sandbox, folder) = (client.title, site.show(folder));
            let message = format!("{sandbox}'s sandbox keeps this command, though not the hooks, out of {folder}");
            return Some(Problem::warning(
                "sandboxed",
                message,
                "to check that folder, run doctor in your own terminal",
            ));
        }
        let message = format!("{holds} cannot be kept in {}: {error}", site.show(folder));
        Some(Problem::off("cannot-store", message, "make that folder writable, or free some space"))
    };
    folders.into_iter().filter_map(problem).collect()
}

/// What the journal did not cover here when it last looked.
fn coverage(env: &Environment, _: &Site<'_>) -> Vec<Problem> {
    let settings = &env.config.settings;
    let switches = [(settings.journal.saves == Saves::Off, "journal.saves"), (!settings.undo.enabled, "undo.enabled")];
    if let Some((_, key)) = switches.into_iter().find(|(is_off, _)| *is_off) {
        let message = "the journal saves nothing, so a loss that the guard does not foresee cannot be undone";
        return vec![Problem::warning("journal-off", message, format!("remove `{key}` from your settings"))];
    }
    let store = journal::store::Store::new(&env.dirs);
    let Ok(tree) = journal::last_seen(&store, &env.workspace.worktree_key()) else { return Vec::new() };
    let mut gaps = journal::uncovered(&tree).unwrap_or_default();
    // The next look saves these, now that copies are on again.
    gaps.retain(|(_, gap)| *gap != journal::Gap::CopiesOff);
    let not_covered = journal::describe_gaps(&env.workspace, gaps).into_iter().map(|line| {
        let fix = "remove the cause or, if no copy is wanted, add the paths to `journal.exclude`";
        Problem::warning("not-covered", format!("changes cannot be undone in {line}"), fix)
    });
    let is_large = settings.journal.saves == Saves::EachCall && tree.summary.totals.entries > journal::ONE_WALK_UP_TO;
    let fix = "add the folders that need no copies to `journal.exclude`";
    not_covered
        .chain(is_large.then(|| Problem::warning("walked-once-a-turn", journal::WALKED_ONCE_A_TURN, fix)))
        .collect()
}

fn memory(env: &Environment, site: &Site<'_>) -> Vec<Problem> {
    let health = Store::for_command(&env.dirs).health();
    let unusable = health.problem.map(|problem| {
        let message = format!("the lessons in {} cannot be used: {problem}", site.show(&health.path));
        let fix = "upgrade hookwright if a newer one wrote it; else move it aside and run `hookwright learn import`";
        Problem::off("store-damaged", message, fix).only(MEMORY)
    });
    let corrections = correction::all(&env.dirs).err().map(|error| {
        Problem::off("store-damaged", format!("your corrections cannot be used: {error:#}"), "mend or remove that file")
            .only(MEMORY)
    });
    let set_aside = health.set_aside.iter().map(|file| {
        let message = format!("a damaged store of lessons was set aside as {}", site.show(file));
        Problem::warning("store-set-aside", message, "learn them again with `hookwright learn import`, then delete it")
    });
    unusable.into_iter().chain(corrections).chain(set_aside).collect()
}

/// The faults of the last few days that are, or are not, those of the user's own commands.
fn recent_faults(env: &Environment, are_users: bool) -> Vec<faults::Fault> {
    let since = clock::stamp(clock::now_ms().saturating_sub((clock::DAY * RECENT_DAYS).as_millis() as u64));
    let mut all = faults::all(&env.dirs);
    all.retain(|fault| fault.timestamp >= since && (fault.place == user_checks::CHECK) == are_users);
    all
}

fn failed_checks(env: &Environment, _: &Site<'_>) -> Vec<Problem> {
    let recent = recent_faults(env, true);
    let problem = |last: &faults::Fault| {
        let (count, when) = (text::counted(recent.len(), "time"), clock::local(&last.timestamp, "%F %R"));
        let what = text::clip(&last.error, 200);
        let message =
            format!("a check or notifier of yours failed {count} in {RECENT_DAYS} days, last at {when}: {what}");
        Problem::warning("check-failed", message, "mend it; `hookwright rules --check` runs each check")
    };
    recent.last().map(problem).into_iter().collect()
}

fn internal_errors(env: &Environment, site: &Site<'_>) -> Vec<Problem> {
    let recent = recent_faults(env, false);
    let Some(last) = recent.last() else { return Vec::new() };
    let message = format!(
        "{} in {RECENT_DAYS} days, the last at {} in {}: {}",
        text::counted(recent.len(), "internal error"),
        clock::local(&last.timestamp, "%F %R"),
        last.place,
        text::clip(&last.error, 200)
    );
    let fix = format!(
        "read {}, and report any that is not this machine's doing",
        site.show(&env.dirs.state.join("faults.jsonl"))
    );
    vec![Problem::warning("internal-errors", message, fix)]
}
