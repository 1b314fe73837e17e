//! Which program a registration really starts: its version, and whether it will last and start quickly.

use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::clients::{Client, Registration};
use crate::install::command::PROGRAM;
use crate::install::{Problem, Site, binary};
use crate::sys::files;
use crate::sys::process::{self, Options};

const OUR_VERSION: &str = env!("CARGO_PKG_VERSION");

const TIMEOUT: Duration = Duration::from_secs(10);

/// Gives the version of `program`, which has passed its self-test, and adds its flaws to the registration's problems.
pub fn examine(program: &Path, client: &Client, registration: &mut Registration, site: &Site<'_>) -> Option<String> {
    let (file, shown) = (site.show(&registration.file), site.show(program));
    let fix = registration.reinstall_advice(client);
    let mut warn = |id, flaw: String, fix: &str| {
        registration.problems.push(Problem::warning(id, format!("{file} runs {shown}, {flaw}"), fix));
    };
    if is_script(program) {
        // The scripts of `install --scripts` have other names. They were asked for, and take no arguments.
        if !program.ends_with(PROGRAM) {
            return None;
        }
        warn("launcher", "a script that adds its own start-up time to every call".to_owned(), &fix);
    } else if let Some(place) = binary::passing_place(program, site.home) {
        warn("passing-binary", format!("which is in {place}, so protection ends when that is cleared"), &fix);
    }

    let is_this_one = binary::is_same(program, &site.running);
    let version = if is_this_one { OUR_VERSION.to_owned() } else { version_of(program)? };
    let upgrade = format!("to have the hooks use this one, {fix}");
    if version != OUR_VERSION {
        warn("other-version", format!("which is version {version}, and this is {OUR_VERSION}"), &upgrade);
    } else if !is_this_one && !is_script(program) {
        warn("other-version", format!("which is another build of version {version} than this one"), &upgrade);
    }
    Some(version)
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    files::open_regular(program).and_then(|(mut file, _)| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

fn version_of(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    command.arg("--version");
    let printed = process::run(command, Options::within(TIMEOUT)).ok()?.stdout;
    Some(String::from_utf8_lossy(&printed).strip_prefix(PROGRAM)?.split_whitespace().next()?.to_owned())
}
