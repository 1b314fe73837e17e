//! Lenient access to a payload. Clients add and change fields often, and one of the wrong type must not cost the
//! guard the rest of the event, so a field that is not what we expect is simply absent.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

/// A JSON object whose strings are moved out as they are read: they may be megabytes long.
#[derive(Debug, Default)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    /// The fields of `value`; none if it is not an object.
    pub fn of(value: Value) -> Self {
        match value {
            Value::Object(map) => Self(map),
            _ => Self::default(),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn take(&mut self, key: &str) -> Value {
        self.0.shift_remove(key).unwrap_or_default()
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        match self.take(key) {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// Text that is not empty.
    pub fn word(&mut self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty())
    }

    /// Text that stays in place.
    pub fn peek(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    /// A path, made absolute from `base`.
    pub fn path(&mut self, key: &str, base: &Path) -> Option<PathBuf> {
        self.word(key).map(|path| base.join(path))
    }

    pub fn object(&mut self, key: &str) -> Self {
        Self::of(self.take(key))
    }

    pub fn list(&mut self, key: &str) -> Vec<Value> {
        match self.take(key) {
            Value::Array(items) => items,
            _ => Vec::new(),
        }
    }

    /// Whether the field is `true`. It stays in place.
    pub fn flag(&self, key: &str) -> bool {
        self.0.get(key) == Some(&Value::Bool(true))
    }

    /// The payload's `cwd`. Without one it is this process's own folder, since clients start hooks in the agent's.
    pub fn cwd(&mut self) -> PathBuf {
        match self.word("cwd").map(PathBuf::from) {
            Some(cwd) if cwd.is_absolute() => cwd,
            other => std::env::current_dir().unwrap_or_else(|_| "/".into()).join(other.unwrap_or_default()),
        }
    }
}

/// The number at the start of `text`, such as an exit status in a client's sentence.
pub fn leading_number(text: &str) -> Option<i32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// An object of the fields that have something in them. To some clients a `null` makes the whole reply invalid.
pub fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let empty = |value: &Value| value.is_null() || value == "" || value.as_object().is_some_and(Map::is_empty);
    fields.into_iter().filter(|(_, value)| !empty(value)).collect()
}
