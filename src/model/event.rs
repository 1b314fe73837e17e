//! What happened, in terms that no client owns. Adapters build an [`Event`]; checks read it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Map, Value};

use super::Setup;
use crate::shell::{self, Dialect, Outline};
use crate::workspace::Workspace;

/// One call of the hook.
#[derive(Debug, Clone)]
pub struct Event {
    /// The client's name, for the record. Checks decide by `abilities`, never by this.
    pub client: &'static str,
    pub abilities: Abilities,
    /// The client's own name for the event.
    pub name: String,
    /// The same across resume, compaction and subagents.
    pub session_id: String,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    /// The agent's current directory; absolute.
    pub cwd: PathBuf,
    /// Where the client was started, if it says.
    pub launch_dir: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Places outside the project where the client keeps the agent's plans and notes, and the user's instructions.
    pub client_dirs: Vec<PathBuf>,
    /// Works out [`Event::setup()`].
    pub read_setup: fn(&Event, &Workspace) -> Setup,
    setup: OnceCell<Setup>,
    /// Whether the client is certain to allow, ask about or refuse a line with quotes added just as it would without.
    pub keeps_permissions: fn(&Event, &Workspace, Requoting<'_>) -> bool,
    /// Whether the payload holds something, such as a timestamp, that no other event shares. A call id implies it.
    pub unique: bool,
    /// What two deliveries of this event share, for a client that may send each registration a different payload. It
    /// need not cover a shell command, which a hook may rewrite.
    pub identity: Option<u64>,
    /// The client's name for a command in the background, if it gives calls no ids. It is first known after the call.
    pub job: Option<String>,
    /// Set if the payload was past a limit, so that some of its fields are missing here.
    pub over_limit: Option<PayloadLimit>,
    /// How long the tool ran, not counting any wait for permission, if the client says.
    pub duration: Option<Duration>,
    /// The shell in which the client runs commands.
    pub shell: Dialect,
    pub kind: Kind,
    /// After a tool, what the model is about to be shown. The adapter chooses its shape, and gets the same shape back
    /// if it is replaced.
    pub result: Option<Value>,
    /// At a stop, what its message holds.
    pub said: Said,
    outline: OnceCell<Outline>,
}

/// How much of the agent's words a client passes on at a stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Said {
    FinalMessage,
    /// All of the turn's messages, joined by newlines.
    WholeTurn,
    Nothing,
}

/// A command line, and the same line with some words quoted.
#[derive(Debug, Clone, Copy)]
pub struct Requoting<'a> {
    pub old: &'a str,
    pub new: &'a str,
}

/// Something that happened: a prompt, or a tool call with its result.
pub struct Past {
    /// In milliseconds since the epoch.
    pub at: u64,
    pub event: Event,
}

/// Why only part of a payload could be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PayloadLimit {
    Size,
    Depth,
}

impl PayloadLimit {
    /// Names the limit, in words that follow "the call" or "the payload".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Size => "is larger than the 64 MiB limit on a payload",
            Self::Depth => "is nested deeper than the limit of 127 levels in a payload",
        }
    }
}

/// What a client can do with a reply. The engine degrades from this.
#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    /// It can put a question to the user. Otherwise an ask becomes a deny.
    pub ask: bool,
    /// It will run a changed command for this call.
    pub rewrite: bool,
    /// It passes on a hint that is given before a tool. Otherwise the hint is held until after the tool.
    pub hint_before_tool: bool,
    /// It passes on a hint that is given with a prompt. Otherwise the hint is held until after the next tool.
    pub hint_at_prompt: bool,
    /// It starts the session anew after a compaction, so that the agent can be briefed again. Otherwise the briefing is
    /// made before the compaction, and held until the next prompt or the end of the next tool.
    pub start_after_compact: bool,
    /// It makes one answer of those that several hooks give. Otherwise it acts on each in turn, so a second delivery of
    /// an event must not ask or tell the same again.
    pub merges_replies: bool,
    pub replace_result: Replacing,
}

/// Whether a client will show the model another result in place of this call's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replacing {
    Always,
    /// Only if the call succeeds. After the call, that is known.
    OnSuccess,
    /// Only what the model has not been shown while the call was running.
    AtEnd,
    Never,
}

impl Abilities {
    /// A client that can do everything.
    pub const ALL: Self = Self {
        ask: true,
        rewrite: true,
        hint_before_tool: true,
        hint_at_prompt: true,
        start_after_compact: true,
        merges_replies: true,
        replace_result: Replacing::Always,
    };
}

/// The kinds of event, with what belongs to each.
#[derive(Debug, Clone)]
pub enum Kind {
    SessionStart(Start),
    /// The user's own words.
    Prompt(String),
    BeforeTool(Call),
    AfterTool(Call, Outcome),
    /// A command that was sent to the background has ended.
    BackgroundDone {
        call_id: String,
        outcome: Outcome,
    },
    /// The agent wants to end its turn.
    Stop {
        subagent: bool,
        /// A subagent, or a workflow of them, is still at work. A shell command, which may be a server that never
        /// ends, does not count.
        background_work: bool,
        /// What the agent said last, if the client passes that on.
        message: String,
    },
    /// `trigger` is `auto` or `manual`.
    BeforeCompact {
        trigger: String,
    },
    SessionEnd,
    /// The agent waits for the person. `why` is one word, such as `permission_prompt`.
    Waiting {
        why: String,
        message: String,
    },
    /// Recorded, and otherwise not for us.
    Other,
}

impl Kind {
    /// The agent waits for leave to use a tool.
    pub fn permission_prompt(message: String) -> Self {
        Self::Waiting { why: "permission_prompt".to_owned(), message }
    }
}

/// Why a session is starting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// The model's context is empty.
    Fresh,
    Resume,
    /// The context has just been replaced by a summary.
    Compact,
}

/// One use of a tool.
#[derive(Debug, Clone)]
pub struct Call {
    /// Joins the events before and after the tool, where the client has ids.
    pub id: Option<String>,
    /// The client's name for the tool. [`Call::tool_name`] is the same under every client.
    pub tool: String,
    pub action: Action,
    /// The input fields that `action` did not consume. The adapter keeps them in a rewrite.
    pub other_input: Map<String, Value>,
}

/// What a tool does. Paths are absolute but not resolved.
#[derive(Debug, Clone)]
pub enum Action {
    /// `dir` is where the command starts, if that is not the event's `cwd`.
    Shell {
        command: String,
        dir: Option<PathBuf>,
        background: bool,
    },
    /// A command that the guard judges, and that is not learned from or rewritten, since it is no bash.
    PowerShell {
        command: String,
    },
    Edit(Vec<FileEdit>),
    Read {
        path: PathBuf,
    },
    /// A search of the files under `path` and `more_paths` that match `glob`. Unless `shows_content`, it gives only
    /// names or counts.
    Search {
        pattern: String,
        path: PathBuf,
        more_paths: Vec<PathBuf>,
        glob: Option<String>,
        shows_content: bool,
    },
    /// Deletes the linked worktree that the agent is in, and the branch that the client made for it. Unless `force`,
    /// the client refuses if there is uncommitted or unmerged work.
    RemoveWorktree {
        /// The branch's name is this and then the folder's.
        branch_prefix: &'static str,
        force: bool,
    },
    /// A tool of the client's own that changes no file in the project, such as its to-do list.
    WritesNothing,
    /// Any other tool, an MCP server's included. It may do anything.
    Other,
}

/// A change to one file by a file tool.
#[derive(Debug, Clone)]
pub struct FileEdit {
    pub path: PathBuf,
    pub change: Change,
}

/// The ways in which a file tool changes a file.
#[derive(Debug, Clone)]
pub enum Change {
    /// The whole file is written. It may be large, so the effect that the guard makes of it shares the text.
    Write {
        content: Rc<String>,
    },
    /// `old`, which is empty where the client does not give it, becomes `new`: once, or everywhere if `all`.
    Replace {
        old: String,
        new: String,
        all: bool,
    },
    Delete,
    Move {
        to: PathBuf,
    },
}

impl Change {
    /// The text that it puts into the file.
    pub fn new_text(&self) -> Option<&str> {
        match self {
            Self::Write { content } => Some(content),
            Self::Replace { new, .. } => Some(new),
            Self::Delete | Self::Move { .. } => None,
        }
    }
}

/// How a tool ended.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub status: Status,
    /// A command's stdout and stderr, or a tool's error. It may hold escape codes and secrets.
    pub output: String,
}

/// What the client reports. For a shell command that is the status of the whole line, which a pipe can hide.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// An exit status; 0 also for any other tool that worked.
    Exit(i32),
    /// Status 1, which the client excuses because the line ends in `grep`, `diff`, `test` or the like. That program
    /// may never have run.
    Benign,
    /// Still running.
    Background,
    /// Ended by the user or by a timeout.
    Interrupted,
    /// The tool itself failed.
    ToolError,
    /// The client did not say. This is not success.
    Unknown,
}

/// An event's kind and its tool's kind in one word, by which checks are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    Prompt,
    BeforeShell,
    BeforeEdit,
    /// Before a read or a search.
    BeforeRead,
    BeforeOther,
    AfterShell,
    AfterEdit,
    AfterRead,
    AfterOther,
    BackgroundDone,
    Stop,
    BeforeCompact,
    SessionEnd,
    Waiting,
    Other,
}

impl Event {
    /// An event with only the essentials, for an adapter or a subcommand to fill in.
    pub fn new(client: &'static str, name: &str, cwd: PathBuf, kind: Kind) -> Self {
        Self {
            client,
            abilities: Abilities::ALL,
            name: name.to_owned(),
            session_id: "default".to_owned(),
            agent_id: None,
            cwd,
            launch_dir: None,
            transcript: None,
            client_dirs: Vec::new(),
            read_setup: |_, _| Setup::default(),
            setup: OnceCell::new(),
            keeps_permissions: |_, _, _| false,
            unique: false,
            identity: None,
            job: None,
            over_limit: None,
            duration: None,
            shell: Dialect::of_user(),
            kind,
            result: None,
            said: Said::FinalMessage,
            outline: OnceCell::new(),
        }
    }

    /// How the client was set up, read once for all checks.
    pub fn setup(&self, workspace: &Workspace) -> &Setup {
        self.setup.get_or_init(|| (self.read_setup)(self, workspace))
    }

    /// The tool call, before or after it.
    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            Kind::BeforeTool(call) | Kind::AfterTool(call, _) => Some(call),
            _ => None,
        }
    }

    /// The id of the tool call that this event is about.
    pub fn call_id(&self) -> Option<&str> {
        match &self.kind {
            Kind::BackgroundDone { call_id, .. } => Some(call_id),
            _ => self.call()?.id.as_deref(),
        }
    }

    /// A hash that is the same before and after a call, with or without an id.
    pub fn call_key(&self) -> u64 {
        let subject = self.call_id().or(self.command()).or_else(|| self.path()?.to_str());
        let subject = subject.or_else(|| Some(&self.call()?.tool));
        xxhash_rust::xxh3::xxh3_64(subject.unwrap_or_default().as_bytes())
    }

    /// The id that [`Kind::BackgroundDone`] will have, if this is the event after a call that goes on.
    pub fn background_id(&self) -> Option<&str> {
        self.job.as_deref().or(self.call_id())
    }

    /// The [`call_key`](Self::call_key) of that later event.
    pub fn background_key(&self) -> u64 {
        self.job.as_ref().map_or_else(|| self.call_key(), |job| xxhash_rust::xxh3::xxh3_64(job.as_bytes()))
    }

    /// The shell command, before or after it.
    pub fn command(&self) -> Option<&str> {
        match &self.call()?.action {
            Action::Shell { command, .. } => Some(command),
            _ => None,
        }
    }

    /// The command in whatever language, for a record or a message.
    pub fn command_text(&self) -> Option<&str> {
        match &self.call()?.action {
            Action::PowerShell { command } => Some(command),
            _ => self.command(),
        }
    }

    /// The syntax of the shell command, parsed once for all checks.
    pub fn outline(&self) -> Option<&Outline> {
        self.command().map(|command| self.outline.get_or_init(|| shell::outline_in(self.shell, command)))
    }

    /// The directory in which the shell command starts. After the command, a client may report where it ended.
    pub fn command_dir(&self) -> &Path {
        match self.call().map(|call| &call.action) {
            Some(Action::Shell { dir: Some(dir), .. }) => dir,
            _ => &self.cwd,
        }
    }

    /// The file that a file tool is about; the first, if there are several.
    pub fn path(&self) -> Option<&Path> {
        match &self.call()?.action {
            Action::Edit(edits) => Some(&edits.first()?.path),
            Action::Read { path } | Action::Search { path, .. } => Some(path),
            Action::Shell { .. }
            | Action::PowerShell { .. }
            | Action::RemoveWorktree { .. }
            | Action::WritesNothing
            | Action::Other => None,
        }
    }

    /// How the tool or the background command ended.
    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.kind {
            Kind::AfterTool(_, outcome) | Kind::BackgroundDone { outcome, .. } => Some(outcome),
            _ => None,
        }
    }

    /// The same event, had the agent sent `command`.
    pub fn with_command(&self, command: &str) -> Self {
        let mut event = self.clone();
        if let Kind::BeforeTool(Call { action: Action::Shell { command: old, .. }, .. }) = &mut event.kind {
            command.clone_into(old);
            event.outline.take();
        }
        event
    }

    pub fn moment(&self) -> Moment {
        let by_tool = |call: &Call, [shell, edit, read, other]: [Moment; 4]| match call.action {
            Action::Shell { .. } => shell,
            Action::Edit(_) => edit,
            Action::Read { .. } | Action::Search { .. } => read,
            Action::PowerShell { .. } | Action::RemoveWorktree { .. } | Action::WritesNothing | Action::Other => other,
        };
        use Moment::*;
        match &self.kind {
            Kind::SessionStart(_) => SessionStart,
            Kind::Prompt(_) => Prompt,
            Kind::BeforeTool(call) => by_tool(call, [BeforeShell, BeforeEdit, BeforeRead, BeforeOther]),
            Kind::AfterTool(call, _) => by_tool(call, [AfterShell, AfterEdit, AfterRead, AfterOther]),
            Kind::BackgroundDone { .. } => BackgroundDone,
            Kind::Stop { .. } => Stop,
            Kind::BeforeCompact { .. } => BeforeCompact,
            Kind::SessionEnd => SessionEnd,
            Kind::Waiting { .. } => Waiting,
            Kind::Other => Other,
        }
    }
}

impl Call {
    /// A shell command with no id.
    pub fn shell(tool: &str, command: String) -> Self {
        let action = Action::Shell { command, dir: None, background: false };
        Self { id: None, tool: tool.to_owned(), action, other_input: Map::new() }
    }
}

impl Change {
    /// A file's `text` after `change`. A replacement of text that is not there is put at the end.
    pub fn apply(text: String, change: &Self) -> String {
        match change {
            Self::Write { content } => content.to_string(),
            Self::Replace { old, new, .. } if old.is_empty() || !text.contains(old) => text + new,
            Self::Replace { old, new, all } => text.replacen(old, new, if *all { usize::MAX } else { 1 }),
            Self::Delete | Self::Move { .. } => String::new(),
        }
    }
}
