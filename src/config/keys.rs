//! The names of settings: the schema that lists them, and help for one that is misspelt.

use serde_ignored::Path;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::Settings;
use crate::text;

/// Each unknown key costs a suggestion, and a file that is not ours at all has nothing else.
pub const MAX_REPORTED: usize = 5;

/// The JSON schema of a settings file.
pub fn schema() -> Value {
    let options = schemars::generate::SchemaSettings::draft07().with(|options| options.inline_subschemas = true);
    options.into_generator().into_root_schema_for::<Settings>().to_value()
}

/// A key's path as it is written in messages, without list positions.
pub fn dotted(path: &Path<'_>) -> String {
    match path {
        Path::Root => String::new(),
        Path::Map { parent, key } => format!("{}.{key}", dotted(parent)).trim_start_matches('.').to_owned(),
        Path::Seq { parent, .. }
        | Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => dotted(parent),
    }
}

/// The message for a key that is no setting.
pub fn unknown(key: &str) -> String {
    let mut known = Vec::new();
    collect(&schema(), "", &mut known);
    let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_lowercase();
    // The commonest slip in TOML is a good key under the wrong heading.
    let misplaced = || known.iter().map(String::as_str).find(|other| name(other) == name(key));
    match text::suggest(key, known.iter().map(String::as_str)).or_else(misplaced) {
        Some(meant) => format!("unknown setting `{key}`; did you mean `{meant}`?"),
        None => format!("unknown setting `{key}`"),
    }
}

fn collect(schema: &Value, prefix: &str, keys: &mut Vec<String>) {
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        keys.push(format!("{prefix}{name}"));
        collect(inner.get("items").unwrap_or(inner), &format!("{prefix}{name}."), keys);
    }
}

/// Where in `text` the dotted `key` is written.
pub fn offset_of(text: &str, key: &str) -> Option<usize> {
    find(DeTable::parse(text).ok()?.get_ref(), key)
}

fn find(table: &DeTable<'_>, key: &str) -> Option<usize> {
    table.iter().find_map(|(name, value)| match key.strip_prefix(name.get_ref().as_ref())? {
        "" => Some(name.span().start),
        rest => find_inside(value.get_ref(), rest.strip_prefix('.')?),
    })
}

fn find_inside(value: &DeValue<'_>, key: &str) -> Option<usize> {
    match value {
        DeValue::Table(table) => find(table, key),
        DeValue::Array(items) => items.iter().find_map(|item| find_inside(item.get_ref(), key)),
        _ => None,
    }
}
