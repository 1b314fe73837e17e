//! Bash and zsh, read without running them.
//!
//! There are two views of a command line. [`outline()`] is what is written: simple commands, their
//! byte spans and how they are joined. [`walk()`] is what would happen: each program that may run,
//! with its words expanded and its directory worked out, seen through wrappers and scripts.
//!
//! Neither runs any of the command, panics, or takes more than linear time. What they cannot
//! follow they report as a [`Problem`].

mod dialect;
mod escapes;
mod git;
mod host;
mod invocation;
mod outline;
mod paths;
pub mod powershell;
mod problem;
mod quote;
mod sameness;
mod syntax;
mod walk;

pub use dialect::Dialect;
pub use git::GitCall;
pub use host::{FileKind, GitQuery, Host};
pub use invocation::{Access, Gap, Input, Invocation, Output, Redirect, Remote, Walk};
pub use outline::{Join, Nesting, Outline, Redirection, Simple, Token, outline, outline_in};
pub use paths::resolve;
pub use problem::{Limit, MAX_BYTES, MAX_NESTING, Problem};
pub use quote::quote;
pub use walk::{RECIPE_RUNNERS, expand_glob, package_globs, recipe_names, walk, walk_in, walk_words};
