//! The `[secrets]` section of the settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where credentials that are not real may be kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SecretsSettings {
    /// Globs of test data, which is not scanned and may be read whatever its name. One without a slash matches a name
    /// anywhere in the project; any other starts at the project's root, at `~/` or at `/`.
    pub fixtures: Vec<String>,
}
