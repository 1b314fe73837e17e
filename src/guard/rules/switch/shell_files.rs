//! Changes to a shell's start-up files after which a client would start without its hooks.

use super::registration::{read, text_after};
use crate::clients;
use crate::guard::catalog::switch::HOOKS;
use crate::guard::{Judge, Step, Touch};
use crate::install::Scope;
use crate::install::usage::SHELL_FILES;
use crate::paths;

pub fn observe(judge: &mut Judge<'_>, step: &Step<'_>, touch: &Touch) {
    // The name is enough, since such a file is often a link into a folder of dotfiles.
    let path = paths::tidy(&touch.path);
    let is_shell_file = SHELL_FILES.iter().any(|name| paths::is_named(&path, name));
    if !is_shell_file || !touch.how.writes() || judge.classifier.is_temp(&touch.path) {
        return;
    }
    let old = read(&touch.path);
    let Some(new) = text_after(judge, step, touch, &old) else { return };
    for client in clients::ALL {
        let [before, after] = [&old, &new].map(|text| client.switches.in_shell_file(client.name, text, &[Scope::User]));
        if let Some((_, switch)) = after.iter().find(|(_, switch)| before.iter().all(|(_, known)| known != switch)) {
            let file = judge.show(&touch.path);
            judge.object(&HOOKS, format!("turns off {}'s hooks with `{switch}` in {file}", client.name));
        }
    }
}
