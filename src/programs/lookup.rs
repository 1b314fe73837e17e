//! Finding a program's entry by any spelling of its name.
//!
//! The index is a hash table that the compiler builds, so a lookup costs nothing at start-up.

use std::ops::Deref;

use super::table::FAMILIES;
use super::{Program, Role};
use crate::sys::Platform;

/// Room for the names, with enough to spare that a search soon meets a free slot.
const SLOTS: usize = 2048;

static INDEX: [Slot; SLOTS] = index();

/// A program that the table knows.
#[derive(Debug, Clone, Copy)]
pub struct Known {
    /// Its canonical name: `python` for `python3.12`, `sed` for `gsed`.
    pub name: &'static str,
    pub program: &'static Program,
}

impl Deref for Known {
    type Target = Program;

    fn deref(&self) -> &Program {
        self.program
    }
}

/// Where an entry is in [`FAMILIES`], and where one spelling and its canonical name start in the entry's names.
#[derive(Clone, Copy)]
struct Slot {
    family: u8,
    row: u8,
    spelling: u16,
    canonical: u16,
}

const FREE: Slot = Slot { family: u8::MAX, row: 0, spelling: 0, canonical: 0 };

/// The entry for a command's first word, which may have a folder or a version: `/usr/bin/python3.11`, `prisma@latest`.
pub fn find(word: &str) -> Option<Known> {
    let name = file_name(word);
    let shortened = |stem: &str, role| (stem != name).then(|| find_exactly(stem))?.filter(|known| known.is(role));
    find_exactly(name)
        .or_else(|| {
            shortened(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-'), Role::Versioned)
        })
        .or_else(|| shortened(name.split(['.', '_']).next()?, Role::PerFileSystem))
        // A Mac's disk finds `RM` too.
        .or_else(|| {
            let ignores_case =
                name.contains(|c: char| c.is_ascii_uppercase()) && Platform::current() == Platform::MacOs;
            find_exactly(&ignores_case.then(|| name.to_ascii_lowercase())?)
        })
}

/// Whether the program that `word` names has this role whatever its arguments.
pub fn is(word: &str, role: Role) -> bool {
    find(word).is_some_and(|known| known.is(role))
}

/// The canonical name of the program that `word` names or, if it has no entry, its name without a folder.
pub fn name_of(word: &str) -> &str {
    find(word).map_or_else(|| file_name(word), |known| known.name)
}

/// Every entry.
pub fn all() -> impl Iterator<Item = &'static Program> {
    FAMILIES.iter().copied().flatten()
}

/// A program's name without its folder, a package's version, or the `.exe` with which WSL starts a program of Windows.
pub fn file_name(word: &str) -> &str {
    let name = &word[word.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..];
    let name = &name[..name.bytes().take_while(|byte| *byte != b'@').count()];
    name.strip_suffix(".exe").unwrap_or(name)
}

fn find_exactly(name: &str) -> Option<Known> {
    let mut slots = (home(name.as_bytes())..).map(|at| INDEX[at % SLOTS]).take_while(|slot| slot.family != FREE.family);
    slots.find_map(|slot| {
        let program = &FAMILIES[usize::from(slot.family)][usize::from(slot.row)];
        let name_at = |start: u16| {
            let rest = &program.names[start.into()..];
            Some(&rest[..next_name(rest.as_bytes())?.0.len()])
        };
        (name_at(slot.spelling)? == name).then(|| Some(Known { name: name_at(slot.canonical)?, program }))?
    })
}

/// The slot at which the search for `name` starts, by FNV-1a.
const fn home(mut name: &[u8]) -> usize {
    let mut hash = 0x811c_9dc5_u32;
    while let [byte, rest @ ..] = name {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        name = rest;
    }
    hash as usize % SLOTS
}

/// Iterators cannot run at compile time, hence the counters.
const fn index() -> [Slot; SLOTS] {
    let (mut slots, mut used) = ([FREE; SLOTS], 0);
    let mut family = 0;
    while family < FAMILIES.len() {
        let mut row = 0;
        while row < FAMILIES[family].len() {
            let all = FAMILIES[family][row].names.as_bytes();
            let (mut names, mut canonical) = (all, 0);
            while let Some((name, rest)) = next_name(names) {
                let spelling = (all.len() - names.len()) as u16;
                if spelling > 0 && all[spelling as usize - 1] == b' ' {
                    canonical = spelling;
                }
                used += 1;
                assert!(used < SLOTS * 3 / 4 && row <= u8::MAX as usize, "raise SLOTS, or split the family");
                let mut at = home(name);
                while slots[at].family != FREE.family {
                    at = (at + 1) % SLOTS;
                }
                slots[at] = Slot { family: family as u8, row: row as u8, spelling, canonical };
                names = rest;
            }
            row += 1;
        }
        family += 1;
    }
    slots
}

/// The first name in `names`, and what follows its separator.
const fn next_name(names: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = 0;
    while end < names.len() && !matches!(names[end], b' ' | b'|') {
        end += 1;
    }
    match names.split_at(end) {
        ([], []) => None,
        (name, [_, rest @ ..] | rest @ []) => Some((name, rest)),
    }
}
