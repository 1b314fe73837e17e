//! The hook process: one event on stdin, one reply or nothing on stdout, and exit status 0 whatever happens.
//!
//! Any other status would be read as a verdict: 2 blocks the call in most clients.

mod crash_reply;
mod input;
mod repair;

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

pub use input::{Payload, read_stdin};

use crate::check::{Decision, Environment};
use crate::clients::{self, Client};
use crate::engine::{self, Delivery, Responder};
use crate::model::Event;
use crate::records::faults;
use crate::sys::signals;

/// The process gives up this long before its client would.
const MARGIN: Duration = Duration::from_secs(5);

/// Serves `hook CLIENT`. `args` is what follows `hook`.
pub fn main(args: &[OsString]) {
    protected(|| {
        let name = args.first().context("`hook` needs the name of a client")?.to_string_lossy();
        let client = clients::named(&name).with_context(|| format!("unknown client `{name}`"))?;
        if let Some(extra) = args.get(1) {
            faults::note("hook", format_args!("ignoring the unknown argument `{}`", extra.display()));
        }
        serve(client, read_stdin()?)
    });
}

/// Runs `work` so that no error, panic or crash in it reaches the client.
pub fn protected(work: impl FnOnce() -> Result<()>) {
    std::panic::set_hook(Box::new(|panic| faults::note("panic", panic)));
    crash_reply::arm();
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
        Ok(result) => drop(faults::noted("hook", result)),
        Err(_) => crash_reply::deliver(),
    }
}

/// Answers one payload on stdout.
pub fn serve(client: &'static Client, payload: Payload) -> Result<()> {
    serve_with(client, payload, |_| ())
}

/// Like [`serve`], for a caller whose arguments `adjust` the settings.
pub fn serve_with(client: &'static Client, payload: Payload, adjust: impl FnOnce(&mut Environment)) -> Result<()> {
    let started = Instant::now();
    let delivery = payload.delivery(client);
    let parsed = payload.parse()?;
    let client = clients::sender(client, &parsed.json);
    let event = parsed.event(client)?;
    signals::set_deadline(crate::check::client_timeout(event.moment()) - MARGIN);
    let mut env = Environment::of(&event, started);
    adjust(&mut env);
    engine::run(&env, &event, delivery, &mut Stdout { client, event: &event, pending: Decision::default() });
    Ok(())
}

impl Payload {
    /// What tells this delivery from another of the same event.
    pub fn delivery(&self, client: &Client) -> Delivery {
        Delivery { payload: xxh3_64(self.bytes.trim_ascii()), registration: registration(client) }
    }
}

/// Tells a plugin's copy of the hook from the one in the settings, and the binary from a script that calls it.
fn registration(client: &Client) -> u64 {
    let marks: Vec<OsString> = std::env::args_os().chain(client.plugin_variable.and_then(std::env::var_os)).collect();
    xxh3_64(marks.join(" ".as_ref()).as_encoded_bytes())
}

struct Stdout<'a> {
    client: &'a Client,
    event: &'a Event,
    pending: Decision,
}

impl Responder for Stdout<'_> {
    fn provisional(&mut self, decision: &Decision) {
        if *decision != self.pending {
            crash_reply::hold(self.client.output(self.event, decision));
            self.pending = decision.clone();
        }
    }

    fn reply(&mut self, decision: &Decision) {
        self.provisional(decision);
        crash_reply::deliver();
    }
}
