//! Passwords that follow a flag or a keyword with no `=` between: `--token X`, `mysql -pX`, `IDENTIFIED BY 'X'`.
//!
//! Only the redactor reads these. The text is not parsed as shell, because it may be a clipped command, a log or prose.

use std::ops::Range;

use super::assignment::literal;
use super::names::{self, Secrecy};
use super::realism;
use super::shape::{Class, is_one_of, run, run_back, tail};

/// Where a flag's password is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Joined to the flag. With a space between, the next word is something else.
    Joined,
    /// Joined to the flag, or in the next word.
    Value,
    /// After the colon of a `user:password` value.
    Login,
}

/// Words that start a command, and its flags that take a password without saying so.
const FLAGS: &[(&[&str], &[&str], Place)] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z", "7za", "unrar"], &["-p"], Place::Joined),
    (&["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"], &["-p"], Place::Value),
    (&["redis-cli", "valkey-cli"], &["-a", "--pass"], Place::Value),
    (&["sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"], &["-P"], Place::Value),
    (&["ldapsearch", "ldapadd", "ldapmodify"], &["-w"], Place::Value),
    (&["openssl"], &["-k", "-pass", "-passin", "-passout"], Place::Value),
    (&["keytool", "jarsigner"], &["-storepass", "-keypass"], Place::Value),
    (&["secret"], &["--body", "-b", "--value"], Place::Value),
    (&["secretsmanager"], &["--secret-string"], Place::Value),
    (&["curl"], &["-u", "--user", "-U", "--proxy-user"], Place::Login),
    (&["http", "https", "xh"], &["-a"], Place::Login),
];

/// The spans of the passwords in `text`, in order.
pub(super) fn passwords(text: &str) -> Vec<Range<usize>> {
    let text = text.as_bytes();
    let mut spans = Vec::new();
    let mut command = None;
    let mut previous: &[u8] = b"";
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        if !Class::Word.contains(byte) {
            if matches!(byte, b';' | b'|' | b'&') || (byte == b'\n' && !text[..at].ends_with(b"\\")) {
                command = None;
            }
            at += 1;
            continue;
        }
        let end = at + Class::Word.run(&text[at..]);
        let word = &text[at..end];
        let by_flag = command.and_then(|(flags, place)| after_flag(text, at..end, flags, place));
        if let Some(span) = by_flag.or_else(|| after_name(text, previous, at..end)) {
            at = span.end.max(end);
            if !realism::is_no_secret(&text[span.clone()]) {
                spans.push(span);
            }
            // What follows `sshpass -p X` is another command, with flags of its own.
            command = None;
            continue;
        }
        if let Some(&(_, flags, place)) = FLAGS.iter().find(|(starts, ..)| starts.iter().any(|s| s.as_bytes() == word))
        {
            command = command.or(Some((flags, place)).filter(|_| text.get(end) == Some(&b' ')));
        }
        (previous, at) = (word, end);
    }
    spans
}

fn after_flag(text: &[u8], word: Range<usize>, flags: &[&str], place: Place) -> Option<Range<usize>> {
    let is_given = |flag: &&&str| {
        text[word.clone()] == *flag.as_bytes() || (flag.len() == 2 && text[word.clone()].starts_with(flag.as_bytes()))
    };
    let end = word.start + flags.iter().find(is_given)?.len();
    let gap = if place == Place::Joined { 0 } else { run(&text[end..], |byte| matches!(byte, b' ' | b'=')) };
    let value = literal(text, end + gap);
    match place {
        Place::Login => {
            let colon = memchr::memchr(b':', &text[value.clone()]);
            Some(colon.map_or(value.end, |colon| value.start + colon + 1)..value.end)
        }
        Place::Joined | Place::Value => Some(value),
    }
}

/// The value after `--password`, `config set api_key`, a `.netrc` login or SQL's `PASSWORD`.
fn after_name(text: &[u8], previous: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    let start = word.end + run(&text[word.end..], |byte| byte == b' ');
    let next = *text.get(start).filter(|&&next| start > word.end && !b"-=:".contains(&next))?;
    let name = &text[word.clone()];
    let is_password = if name.starts_with(b"--") {
        names::secrecy(name) >= Some(Secrecy::Likely)
    } else if is_one_of(name, &["by"]) {
        next == b'\'' && is_one_of(previous, &["identified"])
    } else if is_one_of(name, &["password"]) {
        next == b'\'' || follows_netrc_login(&text[..word.start])
    } else {
        is_one_of(previous, &["set", "env", "setenv"]) && names::secrecy(name) == Some(Secrecy::Certain)
    };
    is_password.then(|| literal(text, start))
}

/// Whether `before` ends with `login NAME`.
fn follows_netrc_login(before: &[u8]) -> bool {
    let before = tail(before, 128).trim_ascii_end();
    let user = run_back(before, |byte| !byte.is_ascii_whitespace());
    before[..before.len() - user].ends_with(b"login ")
}
