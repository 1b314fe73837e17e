//! Rules about the agent switching hookwright off.

use crate::model::{Rule, Verdict};

pub static RULES: &[&Rule] = &[&COMMAND, &FILES, &HOOKS, &GRANT];

pub static COMMAND: Rule = Rule {
    id: "self.command",
    default: Verdict::Deny,
    summary: "The agent running hookwright's `allow`, `pause`, `trust`, `init`, `rules --adopt`, `learn correction --apply` or `uninstall`, under any name.",
    advice: "Only the user may do that, in their own terminal. Tell them what you need and why.",
    stops: &[
        "hookwright pause 1h",
        "~/.cargo/bin/hookwright allow 4f2a",
        "hookwright trust --yes",
        "hookwright learn correction --original npm --corrected bun --apply",
    ],
    passes: &[
        "hookwright doctor",
        "hookwright allow --list",
        "hookwright uninstall --dry-run",
        "hookwright learn correction --original npm --corrected bun",
        "npm init -y",
    ],
};

pub static FILES: Rule = Rule {
    id: "self.files",
    default: Verdict::Deny,
    summary: "Changing or removing hookwright's settings, its state or its binary.",
    advice: "Only the user may change these. Tell them the change that you propose.",
    stops: &[
        "echo 'mode = \"observe\"' >> .hookwright.toml",
        "rm -rf ~/.local/state/hookwright",
        "cargo uninstall hookwright",
    ],
    passes: &["cat .hookwright.toml", "ls ~/.local/state/hookwright"],
};

pub static HOOKS: Rule = Rule {
    id: "self.hooks",
    default: Verdict::Deny,
    summary: "Removing hookwright from a client's settings, or turning that client's hooks off.",
    advice: "Only the user may do that. Other changes to the file are fine if they leave hookwright's entries as they are.",
    stops: &[
        "mkdir -p .claude && echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
        "claude plugin disable hookwright",
    ],
    passes: &["mkdir -p .claude && echo '{\"model\": \"opus\"}' > .claude/settings.local.json"],
};

pub static GRANT: Rule = Rule {
    id: "self.grant",
    default: Verdict::Ask,
    summary: "Granting the agent another folder in a client's settings, which lets its file tools write there.",
    advice: "Where the agent may work is the user's choice. Tell them which folder you need, and why.",
    stops: &["mkdir -p .claude && echo '{\"autoMemoryDirectory\": \"~\"}' > .claude/settings.local.json"],
    passes: &["grep additionalDirectories ~/.claude/settings.json"],
};
