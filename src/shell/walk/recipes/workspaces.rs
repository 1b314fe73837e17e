//! The packages of a JavaScript monorepo, in each of which `pnpm -r exec` and its like run their command.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::working_dir;
use crate::glob;
use crate::programs::{Known, Word};
use crate::shell::Invocation;
use crate::shell::walk::Walker;
use crate::shell::walk::children::Child;
use crate::shell::walk::variables::dir_word;

const MANIFEST: &str = "package.json";

impl Walker<'_> {
    /// `child` once for each package that `call` picks. Where those cannot be told, it runs in an unknown folder.
    pub(in crate::shell::walk) fn in_each_package(
        &mut self,
        call: &Invocation,
        known: Known,
        child: Child,
    ) -> Vec<Child> {
        let Some(args) = known.scripts.and_then(|_| known.wrapped(call.args())).map(|wrapped| wrapped.args) else {
            return vec![child];
        };
        let filters: Vec<&str> = args.values("--filter").chain(args.values("--workspace")).map(Word::as_str).collect();
        if filters.is_empty() && !args.has_any(&["--recursive", "--workspaces"]) {
            return vec![child];
        }
        let start = working_dir(call, args.value("--dir"));
        let folders = match start.and_then(|start| self.packages(&start, &filters)) {
            Some(packages) => packages.iter().map(|package| dir_word(Some(package))).collect(),
            None => vec![Word::unknown()],
        };
        folders.into_iter().map(|dir| Child { dir: Some(dir), ..child.clone() }).collect()
    }

    /// The folders of the packages around `start` that fit one of `filters`, or of all if there are none.
    fn packages(&mut self, start: &Path, filters: &[&str]) -> Option<Vec<PathBuf>> {
        let (root, globs) =
            start.ancestors().find_map(|dir| Some((dir, package_globs(|file| self.recipe_file(dir, &[file]))?)))?;
        let manifests =
            globs.iter().flat_map(|it| self.expand_glob(&Word::glob(&format!("{it}/{MANIFEST}")), Some(root)));
        let mut folders: Vec<PathBuf> =
            manifests.filter_map(|file| Some(root.join(file.known()?).parent()?.into())).collect();
        folders.retain(|folder| {
            let is_installed = folder.strip_prefix(root).is_ok_and(|it| it.iter().any(|name| name == "node_modules"));
            let Some(manifest) = (!is_installed).then(|| self.manifest(folder)).flatten() else { return false };
            let name = manifest["name"].as_str().unwrap_or_default();
            filters.is_empty() || filters.iter().any(|filter| picks(filter, name, folder))
        });
        Some(folders).filter(|folders| !folders.is_empty())
    }

    fn manifest(&mut self, dir: &Path) -> Option<Value> {
        serde_json::from_str(&self.recipe_file(dir, &[MANIFEST])?).ok()
    }
}

/// The globs of a folder's packages, if it is the root of a monorepo. `read` gives the text of one of its files.
pub fn package_globs(mut read: impl FnMut(&str) -> Option<String>) -> Option<Vec<String>> {
    if let Some(yaml) = read("pnpm-workspace.yaml") {
        // The file may hold nothing but settings.
        let mut list = yaml.lines().skip_while(|line| !line.starts_with("packages:"));
        let inline = list.next()?.split_once('[').and_then(|(_, rest)| rest.rsplit_once(']'));
        let list = list.take_while(|line| !line.starts_with(char::is_alphabetic));
        let items = list.filter_map(|line| line.split(" #").next()?.trim().strip_prefix("- "));
        let items = items.chain(inline.into_iter().flat_map(|(items, _)| items.split(',')));
        return Some(items.map(|item| item.trim().trim_matches(['"', '\'']).to_owned()).collect());
    }
    let listed = serde_json::from_str::<Value>(&read(MANIFEST)?).ok()?.get("workspaces")?.clone();
    serde_json::from_value(listed.get("packages").cloned().unwrap_or(listed)).ok()
}

/// A filter names a package, with or without its scope, or a folder. One that goes by dependencies, by changes or by
/// exclusion may pick any.
fn picks(filter: &str, name: &str, folder: &Path) -> bool {
    filter.contains("...")
        || filter.contains(['!', '[', '{'])
        || [name, name.rsplit('/').next().unwrap_or(name)].iter().any(|name| glob::matches_text(filter, name))
        || glob::matches_end(filter.trim_start_matches("./").trim_end_matches('/'), folder)
}
