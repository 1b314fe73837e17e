//! Reading the `[rules]` table.
//!
//! Rule ids have dots in them. Written without quotes, `git.push-protected = "off"` is to TOML a table inside a table,
//! and means the same to a person, so both spellings are accepted.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, Visitor};

use super::{Level, Settings};
use crate::guard::rules::{self, custom};
use crate::text;

/// The ids under one file's `[rules]` that name no rule, each with a message.
pub fn unknown_ids(file: &Settings) -> impl Iterator<Item = (&str, String)> {
    let own: Vec<String> = file.guard.rules.iter().map(custom::CustomRule::full_id).collect();
    file.rules.keys().filter_map(move |id| {
        let known = || rules::all().map(|rule| rule.id).chain(own.iter().map(String::as_str));
        if known().any(|known| known == id) {
            return None;
        }
        let message = rules::unknown(id, known());
        // A custom rule may be defined in the other file, so only a near miss of one in this file counts.
        let may_be_elsewhere = id.starts_with(custom::PREFIX) && text::suggest(id, known()).is_none();
        (!may_be_elsewhere).then_some((id.as_str(), message))
    })
}

/// Reads levels by rule id.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Level>, D::Error> {
    let mut levels = BTreeMap::new();
    deserializer.deserialize_map(Entry { id: String::new(), levels: &mut levels })?;
    Ok(levels)
}

/// The value found at `id`: a level, or a table that continues the id.
struct Entry<'a> {
    id: String,
    levels: &'a mut BTreeMap<String, Level>,
}

impl<'de> DeserializeSeed<'de> for Entry<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Entry<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.id.is_empty() { "a table of rule ids" } else { "`off`, `hint`, `ask` or `deny`" })
    }

    fn visit_str<E: Error>(self, level: &str) -> Result<(), E> {
        self.levels.insert(self.id, Level::deserialize(level.into_deserializer())?);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<(), A::Error> {
        while let Some(key) = table.next_key::<String>()? {
            let id = if self.id.is_empty() { key } else { format!("{}.{key}", self.id) };
            table.next_value_seed(Entry { id, levels: self.levels })?;
        }
        Ok(())
    }
}
