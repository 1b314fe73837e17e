//! Switching hookwright off: by its own subcommands, through its files, or through a client's settings.
//!
//! Each of these is the person's decision. An agent that is stuck reaches for them in good faith, often because a
//! refusal has just named one.

mod commands;
mod own_files;
mod registration;
mod shell_files;
mod spelling;

use std::cell::{LazyCell, OnceCell};
use std::path::PathBuf;

pub(super) use own_files::protects;
pub(super) use registration::is_client_settings;

use crate::guard::{Judge, Step, Touched};
use crate::programs::Word;

/// The places that these rules and their neighbours watch. They are worked out once, and only for a call that changes a file.
#[derive(Debug, Default)]
pub struct OwnPlaces {
    /// Resolved, each with what it holds.
    ours: OnceCell<Vec<(PathBuf, &'static str)>>,
    clients: OnceCell<Vec<registration::ClientFile>>,
    pub(super) ssh: OnceCell<Option<PathBuf>>,
}

pub(super) fn observe(judge: &mut Judge<'_>, step: &Step<'_>) {
    if let Some(call) = step.shell().filter(|_| step.location.remote.is_none()) {
        commands::observe(judge, call);
    }
    let is_runnable = |mode: &Word| mode.as_str().ends_with("+x") || *mode == "755";
    let makes_runnable =
        LazyCell::new(|| step.shell().is_some_and(|call| call.invocation.args().iter().any(is_runnable)));
    for touch in step.touches.iter().filter(|touch| touch.how != Touched::Permissions || !*makes_runnable) {
        own_files::check(judge, &touch.path, touch.how.removes());
        registration::observe(judge, step, touch);
        shell_files::observe(judge, step, touch);
    }
}
