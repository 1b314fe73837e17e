//! Running one check, and reading how it ended.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::check::Context;
use crate::clients::common_shape::{self, BLOCKING_STATUS, PROJECT_VARIABLE, ScriptReply};
use crate::config::{Occasion, UserCheck};
use crate::diagnose::{self, MAX_OUTPUT};
use crate::journal::results::{Ending, Status};
use crate::model::Verdict;
use crate::sys::process::{self, Options};

/// How much of a check's output is passed on.
const MAX_REASON_BYTES: usize = 3_000;
const MAX_FAULT_BYTES: usize = 400;

/// More files than this are given to the command in several runs, since a command line has a limit.
const MAX_FILES_A_RUN: usize = 1_000;

/// A shell's status for a program that it cannot start. Higher ones are for one that is missing, or that a signal ends.
const CANNOT_RUN: i32 = 126;
const LAST_SIGNAL: i32 = 128 + 64;

/// What a check is run on, besides the event.
pub struct Subject<'a> {
    pub files: &'a [PathBuf],
    /// Whether a check has refused the stop before this one.
    pub was_sent_back: bool,
}

/// How a check ended.
#[derive(Debug, Default)]
pub struct Answer {
    pub reply: ScriptReply,
    /// Why it came to no result, as the rest of a sentence that starts with its name.
    pub fault: Option<String>,
    pub duration: Duration,
    /// At a stop, how it ended, unless it gave a reply in JSON or was run on only some of its files.
    pub ending: Option<Ending>,
}

/// Runs `check` on the event, until it first objects or fails. A tool's check runs once for each file of a patch.
pub fn run(cx: &Context<'_>, check: &UserCheck, subject: &Subject<'_>) -> Answer {
    let mut payloads = common_shape::payloads(cx.event, subject.was_sent_back);
    let takes_files = check.run.contains(UserCheck::FILES);
    if takes_files || check.on.counts_any_failure() {
        payloads.truncate(1);
    }
    // Before a tool, a file may have yet to be made. Otherwise one that is not there has been deleted.
    let present =
        subject.files.iter().filter(|file| takes_files && (check.on == Occasion::BeforeTool || file.exists()));
    let arguments: Vec<PathBuf> = present.map(|file| argument(file, &cx.workspace.root)).collect();
    let batches: Vec<&[PathBuf]> = if takes_files { arguments.chunks(MAX_FILES_A_RUN).collect() } else { vec![&[]] };

    let (started, mut answer) = (Instant::now(), Answer::default());
    let limit = time_limit(cx, check);
    for (payload, files) in payloads.iter().flat_map(|payload| batches.iter().map(move |files| (payload, files))) {
        let time_left = limit.saturating_sub(started.elapsed());
        match run_once(cx, check, &format!("{payload}\n"), files, time_left, &mut answer.ending) {
            Ok(mut reply) => {
                for (earlier, now) in
                    [(&answer.reply.context, &mut reply.context), (&answer.reply.notice, &mut reply.notice)]
                {
                    if earlier != now {
                        *now = format!("{earlier}\n{now}").trim().to_owned();
                    }
                }
                answer.reply = reply;
            }
            Err(fault) => answer.fault = Some(fault),
        }
        if answer.reply.verdict.stops() || answer.fault.is_some() {
            break;
        }
    }
    Answer { duration: started.elapsed(), ending: answer.ending.filter(|_| batches.len() == 1), ..answer }
}

/// How long `check` may take.
pub fn time_limit(cx: &Context<'_>, check: &UserCheck) -> Duration {
    check.timeout.map_or(Duration::MAX, Duration::from_secs).min(cx.time_left())
}

impl Answer {
    /// The answer that a check on `stop` gave when it ended like this.
    pub fn repeated(check: &UserCheck, ending: Ending) -> Self {
        let (reply, fault) = match ending.status {
            Status::Exit(0) | Status::NotStarted => (ScriptReply::default(), None),
            Status::Exit(code) => (failure(check, code, &ending.last_lines), None),
            Status::TimedOut(seconds) => (ScriptReply::default(), Some(too_slow(Duration::from_secs(seconds)))),
        };
        Self { reply, fault, duration: Duration::ZERO, ending: Some(ending) }
    }
}

/// The reply of a check for which any failure counts.
fn failure(check: &UserCheck, code: i32, output: &str) -> ScriptReply {
    let reason = format!("`{}` exited with status {code}.\n{output}", check.run).trim_end().to_owned();
    ScriptReply { verdict: Verdict::Deny, reason, ..ScriptReply::default() }
}

fn too_slow(limit: Duration) -> String {
    format!("did not end within {:.0} s, and was stopped.", limit.as_secs_f64())
}

/// A file as a command in `root` is given it. It never looks like a flag.
fn argument(file: &Path, root: &Path) -> PathBuf {
    let relative = file.strip_prefix(root).unwrap_or(file);
    if relative.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(relative)
    } else {
        relative.into()
    }
}

fn run_once(
    cx: &Context<'_>,
    check: &UserCheck,
    payload: &str,
    files: &[PathBuf],
    timeout: Duration,
    ended: &mut Option<Ending>,
) -> Result<ScriptReply, String> {
    // The names reach the command as the shell's own arguments, so none is ever read as code.
    let spellings = ["'{files}'", "\"{files}\"", UserCheck::FILES];
    let script = spellings.iter().fold(check.run.clone(), |script, files| script.replace(files, "\"$@\""));
    let mut shell = process::shell(&script);
    shell.arg(&check.id).args(files).current_dir(&cx.workspace.root).env(PROJECT_VARIABLE, &cx.workspace.root);
    let options = Options { input: payload.as_bytes(), max_output: MAX_OUTPUT, ..Options::within(timeout) };
    let done = process::run(shell, options).map_err(|error| format!("could not be started: {error}"))?;
    let [stdout, stderr] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let ending = |text: &str, limit| diagnose::last_lines(text.trim(), limit).trim_end().to_owned();
    let objects = |reason: String| Ok(ScriptReply { verdict: Verdict::Deny, reason, ..ScriptReply::default() });
    let json = ScriptReply::read(&stdout);
    let all_output = || format!("{}\n{stderr}", stdout.trim_end());
    let status = match done.code {
        None => Some(Status::timed_out(timeout)),
        Some(BLOCKING_STATUS) if script_did_not_start(&check.run, &stderr) => None,
        Some(code) => {
            Some(Status::Exit(code)).filter(|_| json.is_none() && !(CANNOT_RUN..=LAST_SIGNAL).contains(&code))
        }
    };
    *ended = status.filter(|_| check.on == Occasion::Stop).map(|status| Ending::new(status, &all_output()));
    match done.code {
        None => Err(too_slow(timeout)),
        Some(0) => Ok(match json {
            // At a stop, halting is what the agent wants too.
            Some(reply) if reply.halts && check.on == Occasion::Stop => ScriptReply { verdict: Verdict::Pass, ..reply },
            Some(reply) if reply.halts => ScriptReply { verdict: Verdict::Deny, ..reply },
            Some(reply) => reply,
            None if matches!(check.on, Occasion::SessionStart | Occasion::Prompt) => {
                ScriptReply { context: stdout.trim().to_owned(), ..ScriptReply::default() }
            }
            None => ScriptReply::default(),
        }),
        Some(BLOCKING_STATUS) if script_did_not_start(&check.run, &stderr) => {
            Err(format!("could not be started: {}", ending(&stderr, MAX_FAULT_BYTES)))
        }
        Some(code) if check.on.counts_any_failure() && !(CANNOT_RUN..=LAST_SIGNAL).contains(&code) => {
            Ok(failure(check, code, &ending(&all_output(), MAX_REASON_BYTES)))
        }
        Some(BLOCKING_STATUS) => {
            let said = [ending(&stderr, MAX_REASON_BYTES), json.unwrap_or_default().reason];
            objects(said.into_iter().find(|text| !text.is_empty()).unwrap_or_else(|| "it gave no reason.".to_owned()))
        }
        Some(code) => {
            Err(format!("failed with status {code}. {}", ending(&stderr, MAX_FAULT_BYTES)).trim_end().to_owned())
        }
    }
}

/// Whether an interpreter says that a script which `run` names is missing or is no valid code. Shells and Python then
/// end with the very status by which a script blocks.
fn script_did_not_start(run: &str, stderr: &str) -> bool {
    const COMPLAINTS: [&str; 5] =
        ["can't open", "cannot open", "syntax error", "unexpected eof", "unexpected end of file"];
    let first = stderr.lines().next().unwrap_or_default();
    let paths =
        run.split_whitespace().map(|word| word.trim_matches(['"', '\''])).filter(|word| word.contains(['/', '.']));
    let mut names = paths.filter_map(|path| Path::new(path).file_name()?.to_str());
    COMPLAINTS.iter().any(|complaint| first.to_lowercase().contains(complaint))
        && names.any(|name| first.contains(name))
}
