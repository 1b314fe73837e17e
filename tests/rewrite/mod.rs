//! Rewrites, through the hook and through the commands that terraphim's scripts call.

mod commands;
mod graphs;
mod hook;
mod mend;
mod scripts;

/// A concept file that has `bun` replace two other package managers.
const BUN: &str = "# bun\n\nThe package manager.\n\nsynonyms:: npm, yarn\n";

/// A concept file whose name is not a command's.
const AGENT: &str = "# Acme Agent\n\nsynonyms:: Claude Code, claude\n";

/// A world whose user keeps both concepts where terraphim's built-in role looks.
fn with_user_graph() -> crate::common::World {
    let world = crate::common::World::new();
    world.write("~/.terraphim/kg/bun.md", BUN);
    world.write("~/.terraphim/kg/names/acme-agent.md", AGENT);
    world
}
