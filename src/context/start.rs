//! What the model is told when a session starts or resumes, and after a compaction.

use anyhow::Result;

use super::briefing::Briefing;
use crate::check::{Context, Report};
use crate::gates::failing;
use crate::git::Repo;
use crate::git::runner::Git;
use crate::git::status::{Detail, Status};
use crate::model::{Finding, Kind, LEARNED, Start};
use crate::records::faults;
use crate::task::{Task, Tasks};
use crate::{memory, secrets, text};

const CHECK: &str = "session-start-context";

/// Bytes in all, and for each part. The parts come in order of importance, and the last get what is left.
const BUDGET: usize = 4_000;
const TASK: usize = 900;
const FAILING: usize = 1_200;
const LESSONS: usize = 1_400;
const COMMANDS: usize = 600;
const TRACKER: usize = 700;
const GIT: usize = 800;

/// The check at a session's start.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let (Kind::SessionStart(start), true) = (&cx.event.kind, cx.settings.context.session_start) else {
        return Ok(Report::default());
    };
    let mut briefing = if *start == Start::Resume { Briefing::continued(cx, BUDGET) } else { Briefing::afresh(BUDGET) };
    let tasks = Tasks::of(cx);
    let task = brief_task(&mut briefing, &tasks);

    let lessons_heading = format!("{LEARNED}from earlier work in this project:");
    if *start == Start::Compact {
        if let Some(red) = failing::red_tests(cx) {
            briefing.paragraph(&format!("`{}` was failing when it last ran:\n{}", red.command, red.summary), FAILING);
        }
        let active = faults::noted("memory", memory::session_lessons(cx)).unwrap_or_default();
        briefing.list(&format!("{LEARNED}earlier in this session:"), active, LESSONS);
    }
    briefing.list(&lessons_heading, faults::noted("memory", memory::brief(cx)).unwrap_or_default(), LESSONS);
    let commands_heading = format!("{LEARNED}commands that have passed in this project, from its root:");
    briefing.list(&commands_heading, memory::working_commands(cx), COMMANDS);

    if let Some(tx) = tasks.tx() {
        if let Some(task) = &task {
            briefing.list(&format!("{LEARNED}in tx, for {}:", task.id), tx.learnings_for(task), TRACKER);
        }
        let blocked = tx.blocked();
        let heading = format!("{} in tx:", text::counted(blocked.len(), "blocked task"));
        briefing.list(&heading, blocked.iter().take(3).map(Task::label), TRACKER / 2);
    }
    let mut git_notice = None;
    match cx.workspace.repo.as_ref().map(git_state) {
        Some(Ok(state)) => briefing.paragraph(&state, GIT),
        Some(Err(error)) => {
            faults::note("git", &error);
            let error = one_line(&format!("{error:#}"), GIT / 2);
            briefing.paragraph(&format!("Git: no state to give: {error}."), GIT);
            git_notice = Some(format!("hookwright cannot ask git here, so its checks see less: {error}"));
        }
        None => {}
    }
    let mut report = briefing.deliver(CHECK, |finding| tasks.mention_timeout(finding));
    report.findings.extend(git_notice.map(|notice| Finding::record(CHECK).notice(notice)));
    Ok(report)
}

/// Gives the current task or, where there is a tracker and nothing is under way, the next one.
fn brief_task(briefing: &mut Briefing, tasks: &Tasks) -> Option<Task> {
    let current = faults::noted("task", tasks.current()).flatten().filter(|task| !task.is_done());
    let (heading, task) = match current {
        Some(task) => ("Current task", task),
        None => ("Next ready task", tasks.tx()?.next_ready()?),
    };
    let mut lines = vec![format!("{heading}: {} ({})", task.label(), task.status), tasks.how_to_finish(&task)];
    for (relation, ids) in [("Blocked by", &task.blocked_by), ("Blocks", &task.blocks), ("Subtasks", &task.children)] {
        lines.extend((!ids.is_empty()).then(|| format!("{relation}: {}", text::clip(&ids.join(", "), 100))));
    }
    lines.push(task.description.clone());
    briefing.paragraph(lines.join("\n").trim_end(), TASK);
    Some(task)
}

fn git_state(repo: &Repo) -> Result<String> {
    let git = Git::new(repo);
    let status = Status::read(&git, Detail::Overview)?;
    let changes = status.uncommitted();
    let line = |text: &str| one_line(text, 100);
    let mut state = format!("Git: {}, ", line(&status.branch));
    state += &match changes.len() {
        0 => "with nothing uncommitted.".to_owned(),
        count => {
            let list = text::bullets(changes.iter().take(10).map(|entry| line(&entry.to_string())), count, GIT / 3);
            format!("with {}:\n{list}", text::counted(count, "uncommitted change"))
        }
    };
    state.extend(status.caveat().map(|caveat| format!("\n{}", one_line(&caveat, GIT / 4))));
    // This fails before the first commit.
    if let Ok(log) = git.text(["log", "-3", "--format=%h %s"]) {
        state += &format!("\nLatest commits:\n{}", text::bullets(log.lines().map(line), 0, GIT / 2));
    }
    Ok(state)
}

/// Text from the repository, made safe to show and cut to `max` bytes.
fn one_line(text: &str, max: usize) -> String {
    text::clip(&text::printable(&secrets::redact(text.trim())), max).into_owned()
}
