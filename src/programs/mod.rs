//! What is known about programs: one flag parser, and one entry for each program.
//!
//! The entries are static data in `table/`, a file for each family. The guard, the shell walk, rewrites, the memory
//! and the gates all read them, so a program is taught in one place. [`Program`] says what an entry can hold.

pub mod api;
mod args;
mod canonical;
pub mod intent;
pub mod irregular;
mod job;
mod list;
mod lookup;
mod password;
mod phrase;
mod program;
mod readings;
pub mod regex;
mod role;
mod setup;
pub mod sql;
mod subcommand;
pub mod table;
#[cfg(test)]
mod tests;
pub mod word;
mod wrapper;

pub use args::{Arg, Args, Flag, Syntax, is_flag};
pub use canonical::{Canonical, canonical};
pub use job::Job;
pub use list::is_in;
pub use lookup::{Known, all, file_name, find, is, name_of};
pub use password::{Password, Passwords};
pub use phrase::{Respelling, canonical_forms, respelling};
pub use program::{Example, Language, Program, Scripts};
pub use role::{Role, Roles, roles};
pub use setup::{Aim, Setup, Toolchain};
pub use subcommand::{Consequence, Destruction, ParsedCall, Subcommand, is_one_of, is_rehearsal, url_host};
pub use word::{Source, Word};
pub use wrapper::{Change, Form, Wrapped, Wrapper, is_assignment, layers, module};
