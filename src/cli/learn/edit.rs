//! `learn capture`, `learn correction`, `learn correct` and `learn forget`.

use anyhow::{Result, ensure};

use crate::memory::{Catalog, Correction, Item, correction};

#[derive(Debug, clap::Args)]
pub struct Capture {
    /// The command that failed
    command: String,
    /// What it printed
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    error: String,
    /// Its exit status
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    exit_code: i32,
    #[arg(long, hide = true)]
    debug: bool,
}

#[derive(Debug, clap::Args)]
pub struct NewCorrection {
    /// What not to use
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    original: String,
    /// What to use instead
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    corrected: String,
    /// tool-preference, workflow-step, code-pattern, naming, fact-correction, style-preference, or any other word
    #[arg(long, value_name = "TYPE", default_value = "other")]
    correction_type: String,
    /// Why, in a sentence for the model
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    context: Option<String>,
    /// Rewrite commands, instead of only telling the model
    #[arg(long)]
    apply: bool,
    /// Make it hold in every project, as it does when made outside a repository
    #[arg(long)]
    global: bool,
    #[arg(long, hide = true)]
    session_id: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct Correct {
    /// An id from `learn list`, or the start of one
    id: String,
    /// The command to run instead, or advice in words
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    correction: String,
    /// Have a correction rewrite commands with the new text, instead of only telling the model
    #[arg(long)]
    apply: bool,
}

#[derive(Debug, clap::Args)]
pub struct Forget {
    /// Ids from `learn list`, or their starts
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

impl Capture {
    pub fn run(&self, catalog: &Catalog) -> Result<()> {
        println!("Captured learning: {}", catalog.capture(&self.command, self.exit_code, &self.error)?);
        Ok(())
    }
}

impl NewCorrection {
    pub fn run(&self, catalog: &Catalog) -> Result<()> {
        let project = catalog.workdir.scope().filter(|_| !self.global);
        let new =
            Correction::new(project, &self.correction_type, &self.original, &self.corrected, self.context.as_deref());
        ensure!(!new.original.is_empty() && !new.corrected.is_empty(), "--original and --corrected must not be empty");
        ensure!(new.original != new.corrected, "--original and --corrected are the same");
        let is_whole = self.corrected.trim() == new.corrected;
        ensure!(!self.apply || is_whole, "--corrected holds a secret or is too long to store, so it cannot be applied");
        let id = new.id;
        correction::add(catalog.dirs, &[Correction { apply: self.apply, ..new }])?;
        println!("Captured correction: {id}");
        Ok(())
    }
}

impl Correct {
    pub fn run(&self, catalog: &Catalog) -> Result<()> {
        let entry = catalog.find(&self.id)?;
        catalog.correct(&entry, &self.correction, self.apply)?;
        println!("Correction added to learning {}: {}", self.id, entry.id());
        if !self.apply && matches!(entry, Item::Correction(old) if old.apply) {
            println!("It now only hints. To have it rewrite commands again, repeat this with --apply.");
        }
        Ok(())
    }
}

impl Forget {
    pub fn run(&self, catalog: &Catalog) -> Result<()> {
        // All ids are looked up first, so that nothing is forgotten if one is mistyped.
        for entry in self.ids.iter().map(|id| catalog.find(id)).collect::<Result<Vec<_>>>()? {
            catalog.forget(&entry)?;
            println!("Forgot {}.", entry.id());
        }
        Ok(())
    }
}
