//! Looking into an ordinary file before it is shown, where a credential in the result could not be masked.

use super::leak::Leak;
use super::lines::Lines;
use super::secret_files;
use crate::guard::catalog::secrets::OUTPUT;
use crate::guard::{Judge, Objection, ShellCall, Step};
use crate::model::effect::Source;
use crate::model::{Replacing, Verdict};
use crate::programs::{self, Role, Word};
use crate::secrets;
use crate::shell::{Input, Invocation};
use crate::text::some_of;

const ON_FAILURE: &str = "The credential cannot be masked in the output of a line that fails. Show the file with the \
                          file tool or by a command of its own, and it will be.";
const WHILE_RUNNING: &str = "The credential cannot be masked in the output of a line that is still running. Show the \
                             file by a command of its own that ends at once, and it will be.";
const NEVER: &str = "The credential cannot be masked in the result of this call. Show only the lines that you need, \
                     with `grep`, or ask the user.";

/// How many later invocations are examined. Each step of a long line would otherwise examine all the rest.
const MAX_LATER: usize = 32;

/// For one call: how many files and bytes are looked into. A search can be handed thousands of files.
const MAX_FILES: usize = 500;
const MAX_BYTES: usize = 1 << 20;

/// How much has been looked into so far.
#[derive(Debug, Default, Clone, Copy)]
pub struct Looked {
    files: usize,
    bytes: usize,
    /// Whether a file has been passed over because of the limits.
    has_skipped: bool,
}

/// Tells the model if [`leaks`] has passed over any file. Every level of the rule but `off` does the same.
pub fn mention_limit(judge: &mut Judge<'_>) {
    if std::mem::take(&mut judge.secrets.looked.get_mut().has_skipped) {
        let objection =
            OUTPUT.objection(judge.cx.settings, "reads too many files to look into them all for credentials");
        let advice = "A credential in the rest might not be masked.".to_owned();
        judge.object_with(Objection { verdict: Verdict::Hint, advice, ..objection });
    }
}

/// The credentials in those of `sources` that are not secret files. No file is read if the result can be masked.
pub fn leaks(judge: &Judge<'_>, step: &Step<'_>, sources: &[Source]) -> Vec<Leak> {
    let ability = judge.cx.event.abilities.replace_result;
    if ability == Replacing::Always || judge.in_script() || !judge.is_on(&OUTPUT) {
        return Vec::new();
    }
    let files: Vec<&Word> = sources.iter().filter_map(|source| file_of(step, source)).collect();
    let advice = match (ability, step.shell()) {
        _ if files.is_empty() => return Vec::new(),
        (Replacing::Never, _) => NEVER,
        (Replacing::OnSuccess, Some(call)) if may_fail(judge, call, &files) => ON_FAILURE,
        (Replacing::AtEnd, Some(call)) if may_run_on(call) => WHILE_RUNNING,
        _ => return Vec::new(),
    };
    let look = |file: &&Word| {
        let looked = judge.secrets.looked.get();
        if looked.files >= MAX_FILES || looked.bytes >= MAX_BYTES {
            judge.secrets.looked.set(Looked { has_skipped: true, ..looked });
            return None;
        }
        let path = judge.origin(&judge.locate(step.location, file)?);
        let is_exempt = secrets::is_secret_file(&path) || secret_files::is_fixture(judge, &path);
        // The files of /proc call themselves empty, and some take seconds to read.
        let has_text = || path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let content = (!is_exempt && has_text()).then(|| secret_files::read(&path))??;
        judge.secrets.looked.set(Looked { files: looked.files + 1, bytes: looked.bytes + content.len(), ..looked });
        let found = Some(secrets::scan(&content)).filter(|found| !found.is_empty())?;
        let places = some_of(found.iter().map(|secret| format!("{} at line {}", secret.kind, secret.line)));
        let name = format!("{}, which holds a credential ({places})", judge.show(&path));
        Some(Leak { advice, only_if_shown: true, ..Leak::store(name, Lines::scanned(&content, &found)) })
    };
    files.iter().filter_map(look).collect()
}

/// The file on disk that `source` reads, if it is one.
pub fn file_of<'a>(step: &Step<'a>, source: &'a Source) -> Option<&'a Word> {
    match (source, step.shell().map(|call| &call.invocation.stdin)) {
        (Source::File(file) | Source::Tree(file, _), _) | (Source::Stdin, Some(Input::File(file))) => Some(file),
        _ => None,
    }
}

/// Whether the line may end in failure once this invocation has shown `files`.
fn may_fail(judge: &Judge<'_>, call: ShellCall<'_>, files: &[&Word]) -> bool {
    let is_missing = |invocation: &Invocation, file: &Word| {
        judge.locate(invocation, file).is_none_or(|path| judge.forecast.find(&path).is_nothing())
    };
    // The client does not take a search that finds nothing for a failure, and anything but a viewer may well fail.
    let is_sure = |later: &Invocation| {
        let roles = programs::roles(&later.words);
        let opens_all =
            || !roles.has(Role::Opens) || later.parse().operands.iter().all(|file| !is_missing(later, file));
        let is_plain = roles.has(Role::Viewer) && roles.has(Role::ReadOnly) && opens_all();
        is_plain && (!roles.has(Role::Question) || later.name() == "grep")
    };
    files.len() > 1 && files.iter().any(|file| is_missing(call.invocation, file)) || !later(call).all(is_sure)
}

/// Whether the line may still be running some time after this invocation has printed.
fn may_run_on(call: ShellCall<'_>) -> bool {
    let is_quick = |invocation: &Invocation| {
        let roles = programs::roles(&invocation.words);
        let is_light = invocation.words.is_empty() || roles.has(Role::ReadOnly) || roles.has(Role::Housekeeping);
        is_light && !roles.has(Role::Waits)
    };
    programs::roles(&call.invocation.words).has(Role::Waits) || !later(call).all(is_quick)
}

fn later<'a>(call: ShellCall<'a>) -> impl Iterator<Item = &'a Invocation> {
    call.walk.invocations[call.index + 1..].iter().take(MAX_LATER)
}
