//! All that the rest of the program knows about a client.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Inspection;
use super::fields::Fields;
use crate::check::Decision;
use crate::install::skills::Skill;
use crate::install::switches::Switches;
use crate::install::{Plan, Scope, Site, Target};
use crate::model::{Abilities, Action, Event, Kind, Past};
use crate::programs;
use crate::shell::Dialect;
use crate::sys::{Platform, dirs};

/// One coding agent: how it speaks, where hookwright is registered with it, and what can switch that off.
pub struct Client {
    /// What the command line calls it, which is also the name of its program.
    pub name: &'static str,
    /// What its makers call it.
    pub title: &'static str,

    pub(super) abilities: Abilities,
    /// The shell in which it runs commands, as far as the environment that it gives a hook tells.
    pub(super) shell: fn() -> Dialect,
    /// Turns a payload into an event. An event that is not for us is [`Kind::Other`], not an error.
    pub(super) read: fn(Fields) -> Result<Event>,
    /// Puts a decision in the client's words. An empty object means that there is nothing to say, and a list is printed
    /// an item a line.
    pub(super) reply: fn(&Event, &Decision) -> Value,
    /// For a client that also runs the hooks registered with [`PRIMARY`](super::PRIMARY): whether a payload that comes
    /// that way is its own. It runs on each of that client's calls, so it only looks at keys.
    pub(super) is_sender: Option<fn(&Value) -> bool>,
    /// Its tools that write files, by which a trace alone shows what a run edited. Spaces separate the names.
    pub(super) editing_tools: &'static str,
    /// Its own tools that change no file in the project, besides those that read and search. Nothing is saved for them.
    /// The one that starts a subagent belongs here: the subagent's calls arrive one by one, and it would overlap them.
    pub(super) tools_that_write_nothing: &'static str,
    pub probe: Probe,
    /// The variables in which it gives a hook the project's folder, its own first.
    pub(super) project_variables: &'static [&'static str],
    /// A variable that tells one registration from another, such as one that it sets only for a plugin's hooks.
    pub plugin_variable: Option<&'static str>,
    /// A variable that it sets for the agent's commands, if it can run those in a sandbox that its hooks are outside.
    pub sandbox_variable: Option<&'static str>,

    /// The folder of the user's own settings.
    pub user_dir: UserFolder,
    /// The folder of its settings in a project.
    pub project_dir: &'static str,
    /// The file that holds the registration, by its path from either folder.
    pub(super) file: &'static str,
    /// The file in the project's folder that holds one person's settings, if the client has one.
    pub(super) local_file: Option<&'static str>,
    /// Where an administrator's settings for it are.
    pub(super) managed: Managed,
    /// The file in which a project gives it instructions.
    pub instructions: &'static str,
    /// The skills that `install` gives it.
    pub(super) skills: &'static [Skill],
    /// Adds to the plan what registers hookwright at the target.
    pub(super) install: fn(&Target<'_>, &mut Plan) -> Result<()>,
    /// Adds to the plan what takes that back.
    pub(super) uninstall: fn(&Target<'_>, &mut Plan) -> Result<()>,
    /// The wrapper scripts that `install --scripts` registers, in words for its help, if there are any.
    pub scripts: Option<&'static str>,

    /// Reads the client's files as the client would, for `doctor`.
    pub inspect: fn(&Site<'_>) -> Inspection,
    /// What could be changed to make the client skip us, for the guard.
    pub switches: Switches,
    /// How to read its past sessions, for `learn import`.
    pub transcripts: Option<TranscriptReader>,
}

/// How to ask the hook about a shell command in one client's words.
pub struct Probe {
    /// Makes the payload from the command and its folder.
    pub payload: fn(&str, &Path) -> Value,
    /// A JSON pointer to the reason in a refusal.
    pub reason: &'static str,
}

/// A folder that a variable can move: `${variable:-$HOME/default}/below`.
pub struct UserFolder {
    /// Empty if the folder cannot be moved.
    pub(super) variable: &'static str,
    pub(super) default: &'static str,
    pub(super) below: &'static str,
}

/// The settings that hold for every user of a machine.
pub struct Managed {
    /// Their folder on each system.
    pub(super) linux: &'static str,
    pub(super) macos: &'static str,
    /// The file that holds the registration, by its path from that folder.
    pub(super) file: &'static str,
    /// The same for the folder of skills, if the client looks for any there.
    pub(super) skills: Option<&'static str>,
}

/// How to find and read one client's records of past sessions, which are `.jsonl` files.
pub struct TranscriptReader {
    /// The folder that holds those of every project.
    pub folder: fn() -> PathBuf,
    /// When the session in a file began, in milliseconds since the epoch.
    pub start_time: fn(&Path) -> Option<u64>,
    pub read: fn(&Path) -> io::Result<Transcript>,
}

/// One past session, or one subagent's part in it.
#[derive(Default)]
pub struct Transcript {
    pub events: Vec<Past>,
    /// How many lines could not be understood.
    pub bad_lines: usize,
}

impl UserFolder {
    /// Where the folder is for this user. It need not exist.
    pub fn path(&self) -> PathBuf {
        dirs::var_or_in_home(self.variable, self.default).join(self.below)
    }
}

impl Client {
    /// The event that `payload` reports.
    pub fn read(&self, payload: Value) -> Result<Event> {
        let mut event = (self.read)(Fields::of(payload))?;
        if let Kind::BeforeTool(call) | Kind::AfterTool(call, _) = &mut event.kind
            && matches!(call.action, Action::Other)
            && programs::is_in(&call.tool, self.tools_that_write_nothing)
        {
            call.action = Action::WritesNothing;
        }
        Ok(event)
    }

    /// Whether `tool` is one of its tools for writing files.
    pub fn edits_with(&self, tool: &str) -> bool {
        programs::is_in(tool, self.editing_tools)
    }

    /// What to print for `decision`, if anything.
    pub fn output(&self, event: &Event, decision: &Decision) -> Option<String> {
        let reply = self.reply(event, decision)?;
        let lines = reply.as_array().map_or(std::slice::from_ref(&reply), Vec::as_slice);
        Some(lines.iter().map(|line| line.to_string() + "\n").collect())
    }

    /// The same as JSON.
    pub fn reply(&self, event: &Event, decision: &Decision) -> Option<Value> {
        Some((self.reply)(event, decision)).filter(|reply| *reply != json!({}))
    }

    /// An event from this client, for its `read` to fill in.
    pub(super) fn event(&self, name: &str, cwd: PathBuf, kind: Kind) -> Event {
        let mut event = Event::new(self.name, name, cwd, kind);
        event.abilities = self.abilities;
        event.shell = (self.shell)();
        event.launch_dir = self.project_variables.first().and_then(|variable| dirs::absolute_var(variable));
        event
    }

    /// Whether the client seems to be installed.
    pub fn is_present(&self, site: &Site<'_>) -> bool {
        self.user_dir.path().is_dir() || site.find_program(self.name).is_some()
    }

    /// The file that holds the registration, if the client has this scope.
    pub fn file(&self, site: &Site<'_>, scope: Scope) -> Option<PathBuf> {
        let project_dir = site.workspace.root.join(self.project_dir);
        Some(match scope {
            Scope::User => self.user_dir.path().join(self.file),
            Scope::Project => project_dir.join(self.file),
            Scope::Local => project_dir.join(self.local_file?),
            Scope::Managed => self.managed_dir().join(self.managed.file),
        })
    }

    /// The folder of the settings that hold for every user of the machine.
    pub fn managed_dir(&self) -> PathBuf {
        dirs::in_system_root(match Platform::current() {
            Platform::Linux => self.managed.linux,
            Platform::MacOs => self.managed.macos,
        })
    }

    /// Adds to the plan what registers hookwright at the target, and the skills that go with it.
    pub fn plan_install(&self, target: &Target<'_>, plan: &mut Plan) -> Result<()> {
        (self.install)(target, plan)?;
        let Some(folder) = self.skills_dir(target) else { return Ok(()) };
        self.skills.iter().try_for_each(|skill| skill.add(&folder, target, plan))
    }

    /// Adds to the plan what takes all that back.
    pub fn plan_uninstall(&self, target: &Target<'_>, plan: &mut Plan) -> Result<()> {
        (self.uninstall)(target, plan)?;
        if let Some(folder) = self.skills_dir(target) {
            self.skills.iter().for_each(|skill| plan.remove_file(&skill.file(&folder)));
        }
        Ok(())
    }

    /// Where it looks for the skills of the target's scope, if that has any.
    fn skills_dir(&self, target: &Target<'_>) -> Option<PathBuf> {
        match target.scope {
            Scope::User => Some(self.user_dir.path().join("skills")),
            Scope::Project => Some(target.site.workspace.root.join(self.project_dir).join("skills")),
            Scope::Local => None,
            Scope::Managed => Some(self.managed_dir().join(self.managed.skills?)),
        }
    }

    /// The files in which it looks for hooks here. A later one overrides an earlier.
    pub fn files(&self, site: &Site<'_>) -> Vec<(Scope, PathBuf)> {
        let scopes = Scope::ALL.into_iter().filter(|scope| !scope.is_in_project() || site.has_project());
        scopes.filter_map(|scope| Some((scope, self.file(site, scope)?))).collect()
    }

    /// The registration to make or remove. Fails if the client has no such scope here.
    pub fn target<'a>(&self, site: &'a Site<'a>, scope: Scope, scripts: bool) -> Result<Target<'a>> {
        let word = scope.name();
        let applies = !scope.is_in_project() || site.has_project();
        ensure!(applies, "--scope {word} needs a project, and this is the home folder");
        let file = self.file(site, scope).with_context(|| format!("it has no {word} scope; use user or project"))?;
        Ok(Target { site, scope, file, scripts })
    }

    /// The fix for anything that installing again mends.
    pub fn reinstall_advice(&self, scope: Scope) -> String {
        let option = if scope == Scope::User { String::new() } else { format!(" --scope {}", scope.name()) };
        let sudo = if scope == Scope::Managed { "sudo -H " } else { "" };
        format!("run `{sudo}hookwright install {}{option}`", self.name)
    }
}
