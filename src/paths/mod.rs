//! Working out which file a path means.

pub mod any_path;
mod resolver;
pub mod spelling;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

pub use resolver::Resolver;

use crate::sys::names;

/// Linux gives up on a path after this many symbolic links.
const MAX_LINKS: u32 = 40;

/// The start of the 256 private-use characters that stand for raw bytes.
const ESCAPED_BYTES: u32 = 0x10_FE00;

/// Removes `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => drop(clean.pop()),
            Component::ParentDir if clean.has_root() => {}
            other => clean.push(other),
        }
    }
    clean
}

/// The file that opening the absolute `path` would reach or create. Every symbolic link is followed, dangling ones
/// too. Names are [spelled as on the disk](spelling), and the part that does not exist is kept as written.
pub fn resolve(path: &Path) -> PathBuf {
    Resolved::of(path).spelled()
}

/// Like [`resolve`], but a link in last place is left alone: the entry that `rm` or `mv` would act on.
pub fn resolve_parent(path: &Path) -> PathBuf {
    Resolver::default().resolve_parent(path)
}

/// The same path with no `.` and no doubled or final slash, so that equal paths have equal bytes.
pub fn tidy(path: &Path) -> Cow<'_, Path> {
    let names = path.as_os_str().as_encoded_bytes().split(|byte| *byte == b'/');
    let is_tidy = names.skip(1).all(|name| !matches!(name, b"" | b"."));
    if is_tidy { path.into() } else { path.components().collect::<PathBuf>().into() }
}

/// [`Path::starts_with`] for two [tidy] paths. It compares bytes, which counts when each of thousands of files is held
/// against dozens of places.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    let [inner, outer] = [path, folder].map(|it| it.as_os_str().as_encoded_bytes());
    let is_within = inner.strip_prefix(outer).is_some_and(|rest| matches!(rest, [] | [b'/', ..]) || outer == b"/");
    debug_assert_eq!(is_within, path.starts_with(folder), "{path:?} and {folder:?} must be tidy");
    is_within
}

/// [`Path::ends_with`], likewise.
pub fn is_named(path: &Path, names: &str) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(names.as_bytes()) && path.ends_with(names)
}

/// A path on its way to being resolved.
#[derive(Debug, Default, Clone)]
struct Resolved {
    path: PathBuf,
    /// How many names at its end do not exist.
    missing: usize,
    links: u32,
}

impl Resolved {
    fn of(path: &Path) -> Self {
        let mut resolved = Self::default();
        resolved.follow(path);
        resolved
    }

    fn spelled(self) -> PathBuf {
        spelling::with_missing(self.path, self.missing)
    }

    fn follow(&mut self, path: &Path) {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.path.pop();
                    self.missing = self.missing.saturating_sub(1);
                }
                Component::RootDir | Component::Prefix(_) => self.path.push(part),
                Component::Normal(name) => {
                    if let Some(target) = self.enter(name).filter(|_| self.links < MAX_LINKS) {
                        self.links += 1;
                        self.path.pop();
                        self.follow(&target);
                    }
                }
            }
        }
    }

    /// Adds a name, and gives its target if it is a link.
    fn enter(&mut self, name: &OsStr) -> Option<PathBuf> {
        self.path.push(name);
        let link = if self.missing == 0 { fs::read_link(&self.path) } else { Err(ErrorKind::NotFound.into()) };
        // This error says that something is there, and is not a link.
        self.missing += usize::from(link.as_ref().is_err_and(|error| error.kind() != ErrorKind::InvalidInput));
        link.ok()
    }
}

/// A name as text, losslessly: each byte that is not UTF-8 becomes a private-use character that [`from_text`] reads.
pub fn to_text(name: &[u8]) -> String {
    let escape = |byte: &u8| char::from_u32(ESCAPED_BYTES + u32::from(*byte));
    name.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(escape)))
        .collect()
}

/// The path that a word names, which may have come from [`to_text`].
pub fn from_text(text: &str) -> Cow<'_, Path> {
    let unescape =
        |c: char| u8::try_from(u32::from(c).checked_sub(ESCAPED_BYTES)?).ok().filter(|byte| !byte.is_ascii());
    if text.is_ascii() {
        return Path::new(text).into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match unescape(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    names::path_buf(bytes).into()
}

/// Turns an id from outside into one file name. Ordinary ids are unchanged; any other is made harmless and given a
/// hash, so that no id leaves its folder and no two share a file.
pub fn file_name_for(id: &str) -> String {
    const MAX_LEN: usize = 120;
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    if !id.is_empty() && id.len() <= MAX_LEN && !id.starts_with(['.', '-']) && id.chars().all(plain) {
        return id.to_owned();
    }
    let readable: String = id.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    format!("{readable}_{:016x}", xxhash_rust::xxh3::xxh3_64(id.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::files::symlink;

    #[test]
    fn normalizes_without_the_disk() {
        for (given, clean) in [("/a/./b/../c", "/a/c"), ("/../a", "/a"), ("../../a", "../../a"), ("a/../..", "..")] {
            assert_eq!(normalize(Path::new(given)), Path::new(clean));
        }
    }

    #[test]
    fn follows_links_before_dots_and_keeps_what_is_missing() {
        let temp = tempfile::tempdir().unwrap();
        let root = temp.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("a/b")).unwrap();
        symlink("a/b".as_ref(), &root.join("link")).unwrap();
        symlink(&root.join("gone"), &root.join("dangling")).unwrap();
        symlink("loop".as_ref(), &root.join("loop")).unwrap();
        assert_eq!(resolve(&root.join("link/../new/file")), root.join("a/new/file"));
        assert_eq!(resolve(&root.join("dangling")), root.join("gone"));
        assert_eq!(resolve_parent(&root.join("link")), root.join("link"));
        assert_eq!(resolve(&root.join("loop")), root.join("loop"));

        let (resolver, mut rng) = (Resolver::default(), fastrand::Rng::with_seed(5));
        let names = ["a", "b", "link", "dangling", "loop", "new", "..", "."];
        for _ in 0..2_000 {
            let path = root.join((0..rng.usize(..5)).map(|_| names[rng.usize(..names.len())]).collect::<PathBuf>());
            assert_eq!(resolver.resolve(&path), resolve(&path), "{path:?}");
        }
    }

    #[test]
    fn tidy_paths_compare_by_bytes_as_others_do_by_names() {
        let mut rng = fastrand::Rng::with_seed(9);
        let pieces = ["a", "b", "/", "/", ".", ".."];
        let mut path =
            || PathBuf::from(format!("/{}", (0..rng.usize(..6)).map(|_| pieces[rng.usize(..6)]).collect::<String>()));
        for _ in 0..20_000 {
            let (one, other) = (path(), path());
            assert_eq!(tidy(&one).as_os_str() == tidy(&other).as_os_str(), one == other, "{one:?} {other:?}");
            assert_eq!(is_within(&tidy(&one), &tidy(&other)), one.starts_with(&other), "{one:?} {other:?}");
            assert_eq!(is_named(&tidy(&one), "a/b"), one.ends_with("a/b"), "{one:?}");
        }
    }

    #[test]
    fn any_name_survives_being_text() {
        for name in [&b"plain"[..], "é日本".as_bytes(), b"latin\xe9\xff", b"\xe6\x97 cut"] {
            assert_eq!(from_text(&to_text(name)).as_os_str().as_encoded_bytes(), name);
        }
    }

    #[test]
    fn an_id_is_one_distinct_file_name() {
        assert_eq!(file_name_for("run-0a1b2c3d"), "run-0a1b2c3d");
        let names = ["../x", ".._x", "..", "", "/", "a\0b", "a/b", "a_b", &"x".repeat(999)].map(file_name_for);
        for name in &names {
            assert_eq!(Path::new(name).file_name().unwrap().to_str().unwrap(), name);
            assert!(name.len() <= 120 && !name.contains('\0'));
            assert_eq!(names.iter().filter(|other| *other == name).count(), 1);
        }
    }
}
