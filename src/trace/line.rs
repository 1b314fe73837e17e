//! One line of a trace, ours or tx's, read without copying it.

use std::borrow::Cow;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

/// A field of any type, decoded only when it is looked at. Most lines are filtered out on one or two fields.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    /// A string's text, another value's JSON, or nothing. tx ends many of its strings with a stray newline.
    pub fn text(self) -> Cow<'a, str> {
        let json = self.0.map_or("", RawValue::get);
        match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => plain.into(),
            Some(_) => {
                serde_json::from_str::<String>(json).unwrap_or_default().trim_end_matches('\n').to_owned().into()
            }
            None => json.into(),
        }
    }

    pub fn number(self) -> Option<f64> {
        self.0?.get().parse().ok()
    }

    pub fn flag(self) -> Option<bool> {
        self.0?.get().parse().ok()
    }

    /// The value, if it has the shape of a `T`.
    pub fn parsed<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// Whether it is there, and not the empty string.
    pub fn is_set(self) -> bool {
        self.0.is_some_and(|value| value.get() != "\"\"")
    }
}

/// The fields under `_meta` that a view uses.
#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Meta<'a> {
    pub hook: Field<'a>,
    pub timestamp: Field<'a>,
    decision: Field<'a>,
    pub rule: Field<'a>,
    pub not_enforced: Field<'a>,
    pub allow_id: Field<'a>,
    allowed: Field<'a>,
    fixed: Field<'a>,
    pub followed: Field<'a>,
    pub worked: Field<'a>,
    pub client: Field<'a>,
    pub event: Field<'a>,
    pub tool: Field<'a>,
    pub exit_code: Field<'a>,
    pub call_id: Field<'a>,
    pub agent_id: Field<'a>,
    pub project: Field<'a>,
    pub duration_ms: Field<'a>,
    part: Field<'a>,
    duplicate: Field<'a>,
    file: Field<'a>,
}

/// A record that has at least a `_meta`.
#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    #[serde(rename = "_meta")]
    pub meta: Meta<'a>,
    #[serde(default)]
    command: Field<'a>,
    #[serde(default)]
    path: Field<'a>,
    #[serde(default)]
    arguments: Field<'a>,
    #[serde(default)]
    pub rewritten: Field<'a>,
    #[serde(default)]
    reason: Field<'a>,
    #[serde(default)]
    context: Field<'a>,
    #[serde(default)]
    learnings: Field<'a>,
    #[serde(default)]
    notice: Field<'a>,
    #[serde(default)]
    pub failures: Field<'a>,
    #[serde(default)]
    pub snapshot: Field<'a>,
    #[serde(default)]
    pub failure: Field<'a>,
    #[serde(default)]
    passed: Field<'a>,
    #[serde(default)]
    pub loss: Field<'a>,
    #[serde(default)]
    pub loss_count: Field<'a>,
    #[serde(default)]
    pub not_restorable: Field<'a>,
    #[serde(default)]
    pub unsure: Field<'a>,
    #[serde(default)]
    pub tests: Field<'a>,
    #[serde(default)]
    pub known_failures: Field<'a>,
    #[serde(default)]
    pub tests_passed: Field<'a>,
    #[serde(default)]
    pub not_done: Field<'a>,
    #[serde(default)]
    pub caveats: Field<'a>,
    #[serde(default)]
    pub test_run: Field<'a>,
    #[serde(default)]
    pub prompt: Field<'a>,
    #[serde(default)]
    pub message: Field<'a>,
}

/// `_meta.decision`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decided {
    Allow,
    Warn,
    Ask,
    Deny,
}

impl Decided {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// The check that gates the end of a turn.
pub const STOP_CHECK: &str = "stop-ensure-completion";

impl<'a> Line<'a> {
    /// The decision. tx calls one kind of deny `block`, and on many lines leaves the decision to be inferred.
    pub fn decision(&self) -> Decided {
        match &*self.meta.decision.text() {
            "allow" => Decided::Allow,
            "warn" => Decided::Warn,
            "ask" => Decided::Ask,
            "deny" | "block" => Decided::Deny,
            _ if self.passed.flag() == Some(false) => Decided::Deny,
            _ if self.gave_context() => Decided::Warn,
            _ => Decided::Allow,
        }
    }

    /// The tool, or else the event.
    pub fn actor(&self) -> Cow<'a, str> {
        first_set([self.meta.tool, self.meta.event])
    }

    /// The command or the file that the line is about, or a stop's failure codes.
    pub fn subject(&self) -> Cow<'a, str> {
        first_set([self.command, self.path, self.arguments, self.meta.file, self.failures])
    }

    /// Whether the subject is a shell command.
    pub fn has_command(&self) -> bool {
        self.command.is_set()
    }

    /// The subject, with a file under `root` given relative to it.
    pub fn subject_within(&self, root: &Path) -> Cow<'a, str> {
        let subject = self.subject();
        match Path::new(&*subject).strip_prefix(root) {
            Ok(relative) if !self.command.is_set() && relative != "" => relative.display().to_string().into(),
            _ => subject,
        }
    }

    /// What the model was told, how the command failed, what ran instead, and what the user was told.
    pub fn messages(&self) -> impl Iterator<Item = String> {
        let told = first_set([self.reason, self.context, self.learnings]);
        let labelled = [
            ("", told),
            ("Failed: ", self.failure.text()),
            ("Ran instead: ", self.rewritten.text()),
            ("To the user: ", self.notice.text()),
        ];
        labelled.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}{text}"))
    }

    /// Short facts that change what the decision means.
    pub fn notes(&self) -> Vec<String> {
        let labelled = |label: &str, field: Field<'_>| field.is_set().then(|| format!("{label} {}", field.text()));
        let notes = [
            labelled("exit", self.meta.exit_code).filter(|_| self.meta.exit_code.text() != "0"),
            labelled("not enforced:", self.meta.not_enforced),
            labelled("allowed", self.meta.allowed),
            labelled("snapshot", self.snapshot),
            self.meta.fixed.is_set().then(|| "fix learned".to_owned()),
            self.meta.followed.is_set().then(|| "hint followed".to_owned()),
            self.let_go().then(|| "let go".to_owned()),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Whether something was added to the model's context.
    pub fn gave_context(&self) -> bool {
        self.context.is_set() || self.learnings.is_set()
    }

    /// Whether the model was given something from the memory. In the trace format, the label is what says so.
    pub fn taught(&self) -> bool {
        self.decision() > Decided::Allow && first_set([self.reason, self.context]).starts_with(crate::model::LEARNED)
    }

    /// Whether this is the stop gate's record.
    pub fn is_stop(&self) -> bool {
        self.meta.hook.text() == STOP_CHECK
    }

    /// Whether the stop gate let the agent go although the work was not done.
    pub fn let_go(&self) -> bool {
        self.is_stop() && self.passed.flag() == Some(false) && self.decision() != Decided::Deny
    }

    /// Whether a tool call was denied or asked about, or would have been.
    pub fn is_refusal(&self) -> bool {
        self.decision() >= Decided::Ask && !self.is_stop()
    }

    /// Whether a second registration of the hook wrote this line. Views count the first alone.
    pub fn is_duplicate(&self) -> bool {
        self.meta.duplicate.is_set()
    }

    /// Whether this is the first line of its hook call.
    pub fn starts_call(&self) -> bool {
        !self.meta.part.is_set()
    }

    /// Whether the line only says that a tool ended well, or that an event was not for us.
    pub fn is_routine(&self) -> bool {
        matches!(&*self.meta.hook.text(), "post-bash" | "post-tool" | "other-event")
            && self.decision() == Decided::Allow
            && self.notes().is_empty()
            && !self.reason.is_set()
            && !self.failure.is_set()
            && !self.notice.is_set()
    }
}

fn first_set<const N: usize>(fields: [Field<'_>; N]) -> Cow<'_, str> {
    fields.into_iter().find(|field| field.is_set()).unwrap_or_default().text()
}
