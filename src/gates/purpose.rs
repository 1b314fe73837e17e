//! The files that decide whether work passes, so that a change to one deserves a second look.

use std::path::Path;

use serde::Serialize;

use crate::programs::{self, Job};
use crate::{config, glob};

/// Folders of tests, fixtures and expected output, at any depth.
const TEST_FOLDERS: &str = "test tests spec specs e2e __tests__ __snapshots__ __mocks__ testdata";
const TEST_FILES: &str =
    "test_*.* tests.* *_test.* *_tests.* *_spec.* *.test.* *.spec.* *Test.* *Tests.* *.snap *.bats";
const CI_FILES: &str = ".github/workflows/** .github/actions/** .gitlab-ci.yml .circleci/** .buildkite/** .ci/** \
    .woodpecker/** .woodpecker.yml .drone.yml .travis.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml \
    .husky/**";

/// What such a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Test,
    TestSettings,
    LintSettings,
    CiSettings,
    /// A manifest or a makefile, which may say how to test and lint too.
    BuildSettings,
}

impl Purpose {
    /// The purpose of a file, by its path from the project's root.
    pub fn of(path: &Path) -> Option<Self> {
        let is_among = |globs: &str| globs.split_ascii_whitespace().any(|glob| glob::matches_path(glob, path));
        let is_test_folder = |name: &std::ffi::OsStr| programs::is_in(&name.to_string_lossy(), TEST_FOLDERS);
        let settings = programs::all().find(|program| is_among(program.settings)).map(|program| match program.job {
            Some(Job::Lint) => Self::LintSettings,
            Some(Job::Build) => Self::BuildSettings,
            Some(Job::Test) | None => Self::TestSettings,
        });
        let is_manifest = || programs::all().flat_map(|program| program.manifests).any(|name| path.ends_with(name));
        settings.or_else(|| match () {
            () if is_among(CI_FILES) => Some(Self::CiSettings),
            () if path.ends_with(config::PROJECT_FILE) => Some(Self::TestSettings),
            () if is_among(TEST_FILES) || path.iter().any(is_test_folder) => Some(Self::Test),
            () => is_manifest().then_some(Self::BuildSettings),
        })
    }

    /// The words for it in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::TestSettings => "test settings",
            Self::LintSettings => "lint settings",
            Self::CiSettings => "CI settings",
            Self::BuildSettings => "build settings",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Purpose::{self, *};

    #[test]
    fn tells_tests_and_settings_from_source() {
        let cases = [
            ("tests/helpers.py", Some(Test)),
            ("web/cart.spec.ts", Some(Test)),
            ("pkg/cart_test.go", Some(Test)),
            ("tests/conftest.py", Some(TestSettings)),
            ("web/vitest.config.ts", Some(TestSettings)),
            (".hookwright.toml", Some(TestSettings)),
            (".eslintrc.json", Some(LintSettings)),
            ("clippy.toml", Some(LintSettings)),
            (".github/workflows/test.yml", Some(CiSettings)),
            ("web/package.json", Some(BuildSettings)),
            ("tsconfig.base.json", Some(BuildSettings)),
            ("src/latest.py", None),
            ("src/contest/attest.rs", None),
        ];
        for (path, purpose) in cases {
            assert_eq!(Purpose::of(path.as_ref()), purpose, "{path}");
        }
    }
}
