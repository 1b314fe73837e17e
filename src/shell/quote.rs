//! Writing text so that a shell reads it back as one word.

use std::borrow::Cow;

/// Quotes `text` as one shell word, leaving it alone when that is safe.
pub fn quote(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-+./:,@%".contains(c);
    // `a=b` would be an assignment in command position, which `--a=b` cannot be.
    let flag = text.starts_with('-');
    if !text.is_empty() && text.chars().all(|c| plain(c) || (flag && c == '=')) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
    }
}
