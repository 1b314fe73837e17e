//! All that undo promises to bring back, read without any of hookwright's code.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::World;

const GIT_STATE: &str = r#"
git ls-files --stage | sed 's/^/index /'
git diff --cached --name-status | sed 's/^/staged /'
git for-each-ref --format='ref %(refname) %(objectname) %(upstream)'
echo "head $(git symbolic-ref -q HEAD || git rev-parse HEAD)"
git stash list --date=raw --format='%H %gd %gs' | nl | sed 's/^/stash /'
"#;

/// One line for each file, index entry, ref and stash.
#[derive(Debug, Clone, PartialEq)]
pub struct State(BTreeMap<String, Vec<u8>>);

impl State {
    pub fn of(world: &World) -> Self {
        let mut state = Self::of_files(world);
        state.0.extend(world.sh(GIT_STATE).lines().map(|line| (line.to_owned(), Vec::new())));
        state
    }

    pub fn of_files(world: &World) -> Self {
        let walk = walkdir::WalkDir::new(&world.project).min_depth(1).into_iter();
        let entries = walk.filter_entry(|entry| entry.file_name() != ".git").map(|entry| {
            let entry = entry.unwrap();
            let mode = entry.path().symlink_metadata().unwrap().permissions().mode();
            let content = match entry.file_type() {
                kind if kind.is_file() => fs::read(entry.path()).unwrap(),
                kind if kind.is_symlink() => fs::read_link(entry.path()).unwrap().into_os_string().into_encoded_bytes(),
                _ => Vec::new(),
            };
            (format!("file {:?} {mode:o}", entry.path().strip_prefix(&world.project).unwrap()), content)
        });
        Self(entries.collect())
    }

    /// The lines of this state that `other` lacks, or has with other content.
    pub fn missing_from(&self, other: &Self) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(line, content)| other.0.get(*line) != Some(content))
            .map(|(line, _)| line.as_str())
            .collect()
    }

    #[track_caller]
    pub fn assert_same(&self, expected: &Self, case: &str) {
        let (lost, extra) = (expected.missing_from(self), self.missing_from(expected));
        assert!(self == expected, "{case}\nlost: {lost:#?}\nextra: {extra:#?}");
    }
}
