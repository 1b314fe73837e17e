//! Running a registered program on a command that it must refuse. The command is only text, and the hook is told to
//! remember nothing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::check::{self, Environment, SELF_TEST_VARIABLE};
use crate::clients::{Client, Registration};
use crate::install::{Problem, Site};
use crate::sys::process::{self, Options};
use crate::{engine, paths, text};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Commands that the guard refuses. Each breaks a different rule, since the user may have turned any one of them off.
const REFUSED: [&str; 3] = ["rm -rf /usr", "git reset --hard", "git push --force origin main"];

/// A command that the guard stops under the settings in force.
pub fn refused_command(env: &Environment) -> Option<&'static str> {
    let stops =
        |command: &&str| engine::judge(&env.context(&env.before_command(command.to_string()))).verdict().stops();
    REFUSED.into_iter().find(stops)
}

/// How a self-test ended.
pub enum Outcome {
    /// This program refused the command.
    Passed(PathBuf),
    Failed,
}

/// Tries the registered program, if that can be done. Any failure is added to the registration's problems.
pub fn run(client: &Client, registration: &mut Registration, site: &Site<'_>, env: &Environment) -> Option<Outcome> {
    let (name, file, fix) =
        (&registration.program, site.show(&registration.file), registration.reinstall_advice(client));
    let program = match registration.locate(client, site) {
        Ok(program) => program,
        Err(missing) => {
            registration.problems.push(missing);
            return Some(Outcome::Failed);
        }
    };
    let real = paths::resolve(&program);
    let from_project =
        registration.scope.is_in_project() && paths::normalize(&program).starts_with(&site.workspace.root);
    if from_project && real != paths::resolve(&site.running) {
        let message = format!("{file} runs {name}, which comes with the project, so it was not tried");
        registration.problems.push(Problem::warning("not-tested", message, fix));
        return None;
    }

    let command = refused_command(env)?;
    if check::suspended(&env.context(&env.before_command(command.to_owned()))).is_some() {
        return None;
    }
    let outcome = try_program(&program, client, &(client.probe.payload)(command, &site.workspace.cwd));
    let failure = |error| Problem::off("self-test-failed", format!("{name}, from {file}, {error:#}"), fix);
    match outcome {
        Ok(()) => Some(Outcome::Passed(program)),
        Err(error) => {
            registration.problems.push(failure(error));
            Some(Outcome::Failed)
        }
    }
}

/// Starts `program` directly. Every registration has exactly these arguments, so no text from a settings file needs to
/// go through a shell.
fn try_program(program: &Path, client: &Client, payload: &Value) -> Result<()> {
    let mut command = Command::new(program);
    command.args(["hook", client.name]).env(SELF_TEST_VARIABLE, "1");
    let input = payload.to_string();
    let options = Options { input: input.as_bytes(), ..Options::within(TIMEOUT) };
    let finished = process::run(command, options).context("cannot be started")?;
    let code = finished.code.with_context(|| format!("gave no answer in {} seconds", TIMEOUT.as_secs()))?;
    ensure!(
        code == 0,
        "exited with status {code}: {}",
        text::clip(String::from_utf8_lossy(&finished.stderr).trim(), 200)
    );
    let reply: Value = serde_json::from_slice(&finished.stdout).unwrap_or_default();
    ensure!(
        reply.pointer(client.probe.reason).is_some_and(Value::is_string),
        "did not refuse a command that it should"
    );
    Ok(())
}
