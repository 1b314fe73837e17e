//! Copies, moves and links: working out what each one overwrites.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Damage, Harm, destroy, expand, local, note_move, unseen};
use crate::guard::forecast::{Found, Placed};
use crate::guard::target::Target;
use crate::guard::{Judge, Step, Touched};
use crate::model::Loss;
use crate::model::effect::{Placement, Transfer, TransferKind};
use crate::paths::spelling;
use crate::programs::Word;
use crate::shell::{Input, Invocation, Output};
use crate::{glob, paths};

/// Files up to this size are compared, so that replacing one by an identical file is no loss.
const MAX_COMPARED_BYTES: u64 = 1 << 20;

pub fn transfer(judge: &mut Judge<'_>, step: &Step<'_>, damage: &mut Damage, transfer: &Transfer) {
    let Transfer { destination, placement, kind, .. } = transfer;
    // `cp` writes through a link at the destination, where `mv` and `ln` replace it.
    let follows = *kind == TransferKind::Copy;
    let Target::Local(base) = judge.target(step.location, destination, follows) else {
        return to_unseen(judge, step, transfer, follows);
    };
    let is_folder = *placement == Placement::Inside
        || *placement == Placement::ByKind
            && (judge.forecast.find(&base).is_folder()
                || destination.as_str().ends_with('/')
                || transfer.sources.len() > 1);
    let base = if is_folder { judge.resolver.resolve(&base) } else { base };
    for source in &transfer.sources {
        let is_contents = source.as_str().ends_with("/.") || *source == ".";
        let sources = match judge.target(step.location, source, follows) {
            Target::Local(path) => expand(judge, step, source, &path).into_iter().map(Some).collect(),
            _ => vec![None],
        };
        for from in sources {
            if from.as_deref().is_some_and(|from| is_skipped(judge, step, source, from)) {
                continue;
            }
            // To change the case of a folder's name moves nothing into it.
            if *kind == TransferKind::Move && from.as_ref() == Some(&base) {
                continue;
            }
            // `ditto` takes the contents of whatever it is given, if that is a folder.
            let is_contents = is_contents && !from.as_deref().is_some_and(Path::is_file);
            let written = from.as_deref().filter(|_| source.is_glob()).unwrap_or(Path::new(source.as_str()));
            let to = match written.file_name() {
                Some(name) if is_folder && !is_contents => judge.forecast.entry_in(&base, name),
                _ => base.clone(),
            };
            OneTransfer { judge, step, damage, transfer, source }.apply(from.as_deref(), &to);
        }
    }
}

/// Whether this is `test -f a && cp a b` with no `a`, so that the copy will not happen.
///
/// An absent source usually proves nothing, since an earlier program may make it. Here only tests run earlier, and one
/// of them shows that the line expects the file to be missing at times.
fn is_skipped(judge: &Judge<'_>, step: &Step<'_>, source: &Word, from: &Path) -> bool {
    let earlier = step.shell().map_or(&[][..], |call| call.earlier());
    !judge.in_script()
        && earlier.iter().all(|it| matches!(it.program.as_str(), "test" | "[" | "[[") && it.redirects.is_empty())
        && earlier.iter().any(|it| it.args().contains(source))
        && judge.forecast.find(from) == Found::Absent
}

/// The destination is remote, unknown or a stream. Only a mirror or a named file can be said to lose anything there.
fn to_unseen(judge: &mut Judge<'_>, step: &Step<'_>, transfer: &Transfer, follows: bool) {
    let destination = &transfer.destination;
    let target = judge.target(step.location, destination, follows);
    let names_a_file = transfer.placement != Placement::Inside && Path::new(destination.suffix()).extension().is_some();
    if transfer.kind == TransferKind::Move && target != Target::Nowhere {
        for source in &transfer.sources {
            if let Target::Local(path) = judge.target(step.location, source, false) {
                judge.judgement.footprint.moves_away.push(path);
            }
        }
    }
    if transfer.mirrors {
        unseen::judge(judge, step, destination, &target, Harm::DeleteTree);
    } else if transfer.clobbers && names_a_file {
        unseen::judge(judge, step, destination, &target, Harm::Overwrite);
    }
}

/// The copy, move or link of one source to its destination.
struct OneTransfer<'a, 'cx> {
    judge: &'a mut Judge<'cx>,
    step: &'a Step<'a>,
    damage: &'a mut Damage,
    transfer: &'a Transfer,
    source: &'a Word,
}

impl OneTransfer<'_, '_> {
    fn apply(&mut self, from: Option<&Path>, to: &Path) {
        let incoming = from.map_or(Found::Absent, |from| self.judge.forecast.find(from));
        let existing = self.judge.forecast.find(to);
        if from == Some(to) {
            return;
        }
        if existing.is_folder() && !to.is_symlink() || self.transfer.mirrors {
            self.merge(from.filter(|_| !incoming.is_nothing()), to);
        } else if existing.is_nothing() || self.transfer.clobbers {
            self.replace(&incoming, &existing, to);
        } else {
            return;
        }
        self.judge.touch(to, Touched::Replaced, from);
        match (self.transfer.kind, from) {
            (TransferKind::Move, Some(from)) => {
                local::check_protection(self.judge, from, &incoming, Harm::Move);
                self.judge.touch(from, Touched::MovedAway, None);
                self.judge.also_change(Loss::Path(from.to_owned()));
                note_move(self.judge, from, to);
                if !existing.is_folder() {
                    self.judge.forecast.rename(from, to);
                }
            }
            _ if existing.is_folder() => {}
            (TransferKind::Link, _) if self.source.known().is_some() => {
                let target = paths::resolve(&to.with_file_name(self.source.as_str()));
                self.judge.forecast.set(to, Placed::Link(target));
            }
            _ => self.judge.forecast.set(
                to,
                match incoming {
                    Found::Real(origin) | Found::Copy(origin) if self.transfer.excluded.is_empty() => {
                        Placed::Copied(origin)
                    }
                    other => Placed::Made { folder: other.is_folder() },
                },
            ),
        }
    }

    fn replace(&mut self, incoming: &Found, existing: &Found, to: &Path) {
        let is_same = matches!((incoming, existing), (Found::Real(new) | Found::Copy(new), Found::Real(old)) if have_same_content(new, old));
        if is_same {
            local::check_protection(self.judge, to, existing, Harm::Overwrite);
        } else if matches!((incoming, existing), (Found::Made { .. }, Found::Real(_)))
            && self.is_made_from_destination()
        {
            if !local::check_protection(self.judge, to, existing, Harm::Overwrite)
                && !self.judge.classifier.is_disposable(to)
            {
                self.judge.note(|| "the new content is made from the old, so this is an edit".to_owned());
                self.judge.lose(Loss::Path(to.to_owned()));
            }
        } else {
            destroy(self.judge, self.damage, to, Harm::Overwrite);
        }
    }

    /// Whether this is the second half of `filter FILE > NEW && mv NEW FILE`.
    fn is_made_from_destination(&self) -> bool {
        let Some(call) = self.step.shell() else { return false };
        let (walk, old) = (call.walk, self.transfer.destination.as_str());
        let reads_old = |invocation: &Invocation| {
            invocation.args().iter().any(|arg| *arg == old)
                || matches!(&invocation.stdin, Input::File(file) if *file == old)
        };
        let writes_new = |it: &&Invocation| matches!(&it.stdout, Output::File(file) if *file == self.source.as_str());
        call.earlier().iter().filter(writes_new).any(|writer| {
            reads_old(writer) || writer.stdin.text().is_some_and(|text| walk.origins(text).into_iter().any(reads_old))
        })
    }

    /// Lays the folder `from` over the folder `to`. Nothing is known of a source that is `None`.
    fn merge(&mut self, from: Option<&Path>, to: &Path) {
        let existing = self.judge.forecast.find(to);
        if self.judge.classifier.is_disposable(to) && self.judge.forecast.moved_into(to).is_empty() {
            if self.transfer.mirrors {
                self.judge.lose_output(to);
            }
            return;
        }
        let is_copied_again = self.transfer.kind == TransferKind::Copy
            && matches!(&existing, Found::Copy(origin) if Some(origin.as_path()) == from);
        if is_copied_again && self.judge.forecast.moved_into(to).is_empty() {
            return;
        }
        if existing.is_nothing() {
            return destroy(
                self.judge,
                self.damage,
                to,
                if self.transfer.mirrors { Harm::DeleteTree } else { Harm::Overwrite },
            );
        }
        let ignores_case = spelling::is_ignored_at(to);
        let key = |name: &OsStr| if ignores_case { spelling::folded(name) } else { name.into() };
        let incoming = from.into_iter().flat_map(|from| {
            self.judge.forecast.names_in(from).into_iter().map(move |name| (key(&name), from.join(name)))
        });
        let mut incoming: HashMap<PathBuf, PathBuf> = incoming.collect();
        let is_excluded = |path: &PathBuf| self.transfer.excluded.iter().any(|glob| glob::matches_end(glob, path));
        let old: Vec<PathBuf> = self
            .judge
            .forecast
            .names_in(to)
            .iter()
            .map(|name| to.join(name))
            .filter(|path| !is_excluded(path))
            .collect();
        for old in old {
            if self.judge.is_out_of_time() {
                return;
            }
            match incoming.remove(&key(old.file_name().unwrap_or_default())) {
                None if self.transfer.mirrors => destroy(self.judge, self.damage, &old, Harm::DeleteTree),
                None => {}
                Some(new) if old.is_dir() && !old.is_symlink() => self.merge(Some(&new), &old),
                Some(new) if self.transfer.clobbers => {
                    let (incoming, existing) = (self.judge.forecast.find(&new), self.judge.forecast.find(&old));
                    self.replace(&incoming, &existing, &old);
                    self.judge.touch(&old, Touched::Replaced, Some(&new));
                }
                Some(_) => {}
            }
        }
    }
}

fn have_same_content(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len());
    let is_comparable = size(a).is_some_and(|bytes| bytes <= MAX_COMPARED_BYTES && Some(bytes) == size(b));
    is_comparable && fs::read(a).is_ok_and(|content| fs::read(b).is_ok_and(|other| content == other))
}
