//! Credentials in what a tool returns.
//!
//! Where the client lets us replace the result, they are masked. Where it does not, the user is told what to rotate.
//! A mask that comes back in a later call is refused, since it would take the real value's place.

mod known;
pub mod write_back;

use std::cell::LazyCell;
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::catalog::secrets::OUTPUT;
use crate::check::{Context, Report};
use crate::model::{Finding, Moment, Replacing, Verdict};
use crate::secrets::{self, Masked};
use crate::text;

/// The moments at which a tool has returned something.
pub const MOMENTS: &[Moment] =
    &[Moment::AfterShell, Moment::AfterEdit, Moment::AfterRead, Moment::AfterOther, Moment::BackgroundDone];

/// The trace's name for these checks.
const CHECK: &str = "secrets-in-output";
/// A string of nothing but base64 that is this long is an image or a document. A chance match would only spoil it.
const MIN_BINARY: usize = 4096;
/// How many credentials of one result are described.
const MAX_DESCRIBED: usize = 64;
/// How much of a credential's line the user is shown on either side of it.
const AROUND: usize = 60;

/// A credential in a result.
struct Found {
    kind: &'static str,
    mask: String,
    /// The text around it, which tells the user which one it is.
    around: String,
}

/// Replaces the result with one in which the credentials are masked, if the client allows that.
pub fn mask(cx: &Context<'_>) -> Result<Report> {
    let Some((result, found)) = can_replace(cx).then(|| masked(cx)).flatten() else { return Ok(Report::default()) };
    let text = format!(
        "The call ran. hookwright has masked credentials in its result ({}); the real values are unchanged where they \
         are kept. {}",
        kinds(&found),
        OUTPUT.advice
    );
    let finding = Finding { result: Some(Rc::new(result)), ..Finding::new(CHECK, Verdict::Rewrite, text) };
    Ok(finding.rule(OUTPUT.id).into())
}

/// Tells the user, once a session, of each credential in a result that cannot be replaced.
pub fn tell_exposed(cx: &Context<'_>) -> Result<Report> {
    let mut found = (!can_replace(cx)).then(|| masked(cx)).flatten().map(|(_, found)| found).unwrap_or_default();
    found.retain(|credential| cx.session.first_time(&format!("exposed {} {}", credential.kind, credential.mask)));
    if found.is_empty() {
        return Ok(Report::default());
    }
    let subject = cx.event.command().or(cx.event.call().map(|call| call.tool.as_str())).unwrap_or_default();
    let lines = found.iter().map(|Found { kind, around, .. }| format!("{kind}, in: {around}"));
    let notice = format!(
        "hookwright: the result of `{}` showed the model {}, and the client does not let a hook replace this result. \
         Rotate:\n{}",
        text::printable(&text::clip(&secrets::redact(text::head(subject, 4096)), 120)),
        text::counted(found.len(), "credential"),
        text::bullets(lines, found.len(), 1500).trim_end()
    );
    let text = format!(
        "This result holds credentials that could not be masked ({}). Do not repeat or store them, and tell the user \
         that they should be rotated.",
        kinds(&found)
    );
    Ok(Finding::new(CHECK, Verdict::Hint, text).rule(OUTPUT.id).notice(notice).into())
}

/// Of a payload that is past a limit, only a part of the result is here, and that must not stand for the whole.
fn can_replace(cx: &Context<'_>) -> bool {
    cx.event.abilities.replace_result != Replacing::Never && cx.event.over_limit.is_none()
}

/// The result with its credentials masked, and those credentials. `None` if it has none.
fn masked(cx: &Context<'_>) -> Option<(Value, Vec<Found>)> {
    let result = cx.event.result.as_ref().filter(|_| OUTPUT.verdict(cx.settings) != Verdict::Pass)?;
    let known = LazyCell::new(|| known::text(cx));
    let mut found = Vec::new();
    let result = with_strings(result, &mut |text| {
        let masked = (!is_binary(text)).then(|| secrets::mask(text, |value| known.contains(value)))??;
        describe(text, &masked, &mut found);
        Some(masked.text)
    })?;
    Some((result, found))
}

/// `value` with the strings that `change` changes, or `None` if it changes none. Nothing is copied until one does.
fn with_strings(value: &Value, change: &mut dyn FnMut(&str) -> Option<String>) -> Option<Value> {
    let mut all = |items: Vec<&Value>| {
        let changed: Vec<Option<Value>> = items.iter().map(|item| with_strings(item, change)).collect();
        let is_changed = changed.iter().any(Option::is_some);
        let either = |(new, old): (Option<Value>, &Value)| new.unwrap_or_else(|| old.clone());
        is_changed.then(|| changed.into_iter().zip(items).map(either).collect::<Vec<_>>())
    };
    match value {
        Value::Array(items) => all(items.iter().collect()).map(Value::from),
        Value::Object(fields) => Some(fields.keys().cloned().zip(all(fields.values().collect())?).collect()),
        Value::String(text) => change(text).map(Value::from),
        _ => None,
    }
}

fn is_binary(text: &str) -> bool {
    let data = text.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")).map_or(text, |(_, data)| data);
    data.len() >= MIN_BINARY && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

fn describe(original: &str, masked: &Masked, found: &mut Vec<Found>) {
    for secret in masked.secrets.iter().take(MAX_DESCRIBED) {
        let mask = secrets::mask_of(&original[secret.span.clone()]);
        if found.len() < MAX_DESCRIBED && found.iter().all(|earlier| earlier.mask != mask) {
            let (before, after) = masked.text.split_once(&mask).unwrap_or_default();
            let before = text::tail(before, AROUND).rsplit('\n').next().unwrap_or_default();
            let after = text::head(after, AROUND).lines().next().unwrap_or_default();
            let line = [before, secrets::REDACTED, after].concat();
            let around =
                text::printable(&secrets::redact(&text::strip_ansi(line.trim()).replace('\t', " "))).into_owned();
            found.push(Found { kind: secret.kind, mask, around });
        }
    }
}

fn kinds(found: &[Found]) -> String {
    let mut kinds: Vec<&str> = found.iter().map(|credential| credential.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    text::some_of(kinds)
}
