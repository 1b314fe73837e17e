//! The project's hooks for a commit, run on what a turn changed: pre-commit, prek and lefthook.

use super::folder::{Folder, mentions, on_path};
use super::stacks::{Node, Python};
use super::{StopCheck, setups};
use crate::programs::{Aim, Program, Setup, Toolchain};

/// A hook of pre-commit's that objects to the branch, whatever is in the files.
const BRANCH_HOOK: &str = "no-commit-to-branch";

/// The check for the hooks that the project has, if a program that runs them is at hand.
pub fn check(root: &Folder<'_>, notes: &mut Vec<String>) -> Option<StopCheck> {
    let settings = |program: &Program| {
        let texts = root.files_in(".", program.settings).into_iter().filter_map(|file| root.text(&file));
        texts.collect::<Vec<_>>()
    };
    // lefthook names each git hook, and may have none for a commit. The others list repositories of hooks.
    let is_configured = |(program, _): &(&Program, _)| mentions(&settings(program), "pre-commit repos");
    let configured: Vec<_> = setups(Toolchain::Any, |aim| aim == Aim::Hooks).filter(is_configured).collect();
    let (node, python) = (Node::at(root).ok().flatten(), Python::at(root));
    let as_dependency = |setup: &Setup| {
        let by_node = node.as_ref().and_then(|node| node.launcher(setup.packages));
        by_node.or_else(|| mentions(&python.manifests, setup.packages).then(|| python.launcher.clone()))
    };
    let declared = configured.iter().find_map(|&(program, setup)| Some((program, setup, as_dependency(setup)?)));
    let installed = || configured.iter().find(|(program, _)| on_path(program.name()));
    let Some((program, setup, launcher)) = declared.or_else(|| installed().map(|it| (it.0, it.1, String::new())))
    else {
        let name = configured.first()?.0.name();
        notes.push(format!("The project has hooks for {name}, which is not installed, so they were left out."));
        return None;
    };
    let skip = if mentions(&settings(program), BRANCH_HOOK) { format!("SKIP={BRANCH_HOOK} ") } else { String::new() };
    let run = setup.command.replacen(program.name(), &format!("{skip}{launcher}{}", program.name()), 1);
    Some(StopCheck {
        id: program.name().to_owned(),
        about: "The project's commit hooks, on the files that a turn changed. A hook that mends a file fails once.",
        run: format!("{run} >/dev/null 2>&1 || {run}"),
        paths: None,
    })
}
