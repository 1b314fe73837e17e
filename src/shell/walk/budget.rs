//! The bound on a walk's work. It counts steps and not time, so a verdict never depends on load.

use std::cell::Cell;
use std::rc::Rc;

/// What walking one command costs. The unit is about one byte copied or compared.
pub(super) const COMMAND: usize = 1000;
/// What making one word or listing one file costs.
pub(super) const WORD: usize = 100;

const LINE: usize = 64_000 * COMMAND;
/// Enough for a few thousand commands. The likes of `nvm.sh` and `configure` are cut short.
const SCRIPT: usize = 4000 * COMMAND;

/// A handle on the work that is left. Clones share it.
#[derive(Clone)]
pub(super) struct Budget(Rc<Cell<usize>>);

impl Budget {
    pub(super) fn for_line() -> Self {
        Self(Rc::new(Cell::new(LINE)))
    }

    /// Takes `cost`, and says whether anything is left.
    pub(super) fn spend(&self, cost: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(cost));
        !self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub(super) fn left(&self) -> usize {
        self.0.get()
    }

    /// Sets aside all but one script's share, so that no script can use up the line's budget.
    /// Returns what to [give back](Self::give_back) afterwards.
    pub(super) fn set_aside(&self, script_length: usize) -> usize {
        let share = (SCRIPT + 4 * script_length).min(self.left() / 2);
        self.0.replace(share) - share
    }

    pub(super) fn give_back(&self, amount: usize) {
        self.0.set(self.left() + amount);
    }
}
