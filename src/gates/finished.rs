//! A shell command that has finished: what it was for, and whether it really failed.

use crate::diagnose::Diagnosis;
use crate::model::{Event, Status};
use crate::programs::Job;
use crate::shell::{Join, Nesting, Outline, Simple};

pub struct Finished<'a> {
    pub line: &'a str,
    pub outline: &'a Outline,
    pub output: &'a str,
    /// The line's exit status, where the client gives one.
    pub exit: Option<i32>,
    /// The line's last test command, or else its last lint or build, with its position in the outline. After a failure
    /// it is set only if that command is known to be at fault.
    job: Option<(Job, usize)>,
    /// Present if the line failed, or its output shows that a job in it did.
    pub failure: Option<Diagnosis>,
    /// Otherwise, what the output of a line that runs tests says of them.
    pub success: Option<Diagnosis>,
}

impl<'a> Finished<'a> {
    /// `None` for a command that is still running or was interrupted.
    pub fn of(event: &'a Event) -> Option<Self> {
        let (line, outcome) = (event.command()?, event.outcome()?);
        let exit = match outcome.status {
            Status::Exit(code) => Some(code),
            Status::Benign | Status::Unknown => None,
            Status::Background | Status::Interrupted | Status::ToolError => return None,
        };
        let outline = event.outline()?;
        let jobs: Vec<_> = outline.commands.iter().enumerate().filter_map(|(at, it)| Some((job_of(it)?, at))).collect();
        let may_hide_failure = jobs.iter().any(|&(_, at)| exit.is_none() || !outline.commands[at].proven_by_success);
        let failed = exit.is_some_and(|code| code != 0);
        let test = jobs.iter().rfind(|(job, _)| *job == Job::Test);
        let mut success = (failed || may_hide_failure || test.is_some()).then(|| Diagnosis::of(&outcome.output));
        let failure = success.take_if(|it| failed || may_hide_failure && it.shows_failure() || belies_success(it));
        let job = match &failure {
            Some(diagnosis) if !diagnosis.has_red_tests() => {
                // Any of several jobs may be at fault, and so may a later command if the output blames no job.
                let is_last = |at: usize| outline.commands[at + 1..].iter().all(|later| later.before == Join::Pipe);
                jobs.first().filter(|(_, at)| jobs.len() == 1 && (diagnosis.shows_failure() || is_last(*at)))
            }
            _ => test.or(jobs.last()),
        };
        Some(Self { job: job.copied(), failure, success, output: &outcome.output, line, outline, exit })
    }

    pub fn job(&self) -> Option<Job> {
        self.job.map(|(job, _)| job)
    }

    /// Where the job's command stands in the outline.
    pub fn job_position(&self) -> Option<usize> {
        self.job.map(|(_, at)| at)
    }

    /// The job's command without the pipes and redirections around it, or else the whole line.
    pub fn subject(&self) -> &'a str {
        let words = self.job.map_or(&[][..], |(_, at)| &self.outline.commands[at].words);
        let span = words.first().zip(words.last()).map(|(first, last)| first.span.start..last.span.end);
        span.and_then(|span| self.line.get(span)).filter(|text| !text.is_empty()).unwrap_or(self.line)
    }

    /// Whether the exit status gives no sign of the failure.
    pub fn is_hidden(&self) -> bool {
        self.failure.is_some() && self.exit == Some(0)
    }
}

/// Whether the output of a command that exited 0 has failing tests all the same. Where the runner gives totals they
/// decide, since a test that passed on a second try is named as failed too.
pub fn belies_success(diagnosis: &Diagnosis) -> bool {
    diagnosis.counted > 0 || !diagnosis.tests.is_empty() && diagnosis.tally.is_none()
}

/// The job of a command. One in a function may never run, and one in a substitution runs only for its output, so
/// neither has a job.
pub fn job_of(command: &Simple) -> Option<Job> {
    Job::of(&command.words).filter(|_| command.nesting < Nesting::Function)
}
