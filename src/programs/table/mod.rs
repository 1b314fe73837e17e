//! The entries, a file for each family. A program has one entry, in the family that it is best known for.

mod cloud;
pub mod containers;
pub mod conventions;
mod databases;
mod disks;
mod files;
mod forge;
pub mod git;
mod hosting;
mod infrastructure;
mod interpreters;
mod kubernetes;
mod macos;
mod migrations;
mod packages;
mod passwords;
mod processes;
mod readers;
mod runners;
mod services;
mod shell;
pub mod subcommand_flags;
mod wrappers;

use super::Program;

pub(super) static FAMILIES: &[&[Program]] = &[
    cloud::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    disks::PROGRAMS,
    files::PROGRAMS,
    forge::PROGRAMS,
    git::PROGRAMS,
    hosting::PROGRAMS,
    infrastructure::PROGRAMS,
    interpreters::PROGRAMS,
    kubernetes::PROGRAMS,
    macos::PROGRAMS,
    migrations::PROGRAMS,
    packages::PROGRAMS,
    passwords::PROGRAMS,
    processes::PROGRAMS,
    readers::PROGRAMS,
    runners::PROGRAMS,
    services::PROGRAMS,
    shell::PROGRAMS,
    wrappers::PROGRAMS,
];

/// The vocabulary in which entries are written.
mod prelude {
    pub(super) use crate::programs::Consequence::*;
    pub(super) use crate::programs::Example::*;
    pub(super) use crate::programs::Role::*;
    pub(super) use crate::programs::program::program;
    pub(super) use crate::programs::sql::SqlClient;
    pub(super) use crate::programs::subcommand::points_here;
    pub(super) use crate::programs::{
        Aim, Args, Change, Form, Job, Language, ParsedCall, Password, Program, Scripts, Subcommand, Syntax, Toolchain,
        Wrapper, is_one_of,
    };
}
