//! What the journal costs.

use std::path::Path;

use serde_json::{Value, json};

use crate::measure::{Subject, Times, Trial, peak_memory, race};
use crate::parts::{SESSION, heading, nothing, ratio, source};
use crate::stage::Stage;

pub const WRITING: &str = "./generate-bindings --all";
const DIRTY: usize = 50;

/// The journal's table. `large` has 20,000 files.
pub fn journal(large: &Stage) {
    heading(&["Call", "Result", "Peak memory"]);
    edit(large);

    let small = Stage::new(200, 0);
    let (pair, baseline) = writing_call(&small, &[&nothing(&small)], 300);
    println!("| A writing shell call, before and after together, 200 files | {} `true` | |", ratio(pair, baseline[0]));

    for number in 0..DIRTY {
        large.world.write(format!("src/part{number}/file{}.rs", number * 100), "// changed\n");
    }
    let (pair, status) = writing_call(large, &[&git_status(large)], 60);
    let memory = peak_memory(event(large, "PreToolUse", begin(large)));
    println!(
        "| The same, 20,000 files with {DIRTY} dirty | {} `git status` | {memory:.1} MB |",
        ratio(pair, status[0])
    );
    large.world.sh("git checkout -q src");

    first_save();
    long_session();
}

/// A project that is walked only once a turn.
pub fn huge(_: &Stage) {
    let stage = Stage::new(200_000, 0);
    stage.send("UserPromptSubmit", SESSION, json!({"prompt": "go"}));
    let (pair, status) = writing_call(&stage, &[&git_status(&stage)], 15);
    let memory = peak_memory(event(&stage, "PreToolUse", begin(&stage)));
    heading(&["Call", "Result", "Peak memory"]);
    println!("| The same, 200,000 files | {} `git status`, {pair:.0} ms | {memory:.1} MB |", ratio(pair, status[0]));
}

fn edit(stage: &Stage) {
    let file = stage.world.write("src/part1/dirty.rs", source(10_000));
    let call =
        || stage.call("Edit", json!({"file_path": file, "old_string": "a", "new_string": stage.next().to_string()}));
    let change = || drop(stage.world.write(&file, format!("// {}\n{}", stage.next(), source(10_000))));
    stage.send("UserPromptSubmit", SESSION, json!({"prompt": "go"}));
    let times = both_events(stage, &call, &change, &[&nothing(stage)], 300);
    for (name, time) in ["before", "after"].into_iter().zip(&times) {
        println!("| An edit of a 10 KB dirty file, {name} | {} `true` | |", ratio(*time, times[2]));
    }
    std::fs::remove_file(file).unwrap();
}

/// The median times of a call that changes one file, before and after together, and of each of the `others`.
pub fn writing_call(stage: &Stage, others: &[&Subject<'_>], rounds: usize) -> (f64, Vec<f64>) {
    let change = || drop(stage.world.write("src/part0/generated.rs", stage.next().to_string()));
    let times = both_events(stage, &|| begin(stage), &change, others, rounds);
    (times[0] + times[1], times[2..].to_vec())
}

/// The median times of the event before a call, of the one after it, and of each of the `others`. Each timed event has
/// the other one around it, untimed.
fn both_events(
    stage: &Stage,
    call: &dyn Fn() -> Value,
    change: &dyn Fn(),
    others: &[&Subject<'_>],
    rounds: usize,
) -> Vec<f64> {
    let running = std::cell::RefCell::new(None);
    let finish = || {
        if let Some(call) = running.take() {
            change();
            stage.send("PostToolUse", SESSION, call);
        }
    };
    let before: Subject = Box::new(|_| {
        finish();
        event(stage, "PreToolUse", running.borrow_mut().insert(call()).clone())
    });
    let after: Subject = Box::new(|_| {
        finish();
        let call = call();
        stage.send("PreToolUse", SESSION, call.clone());
        change();
        event(stage, "PostToolUse", call)
    });
    let times = race(&[&[&before, &after], others].concat(), rounds);
    finish();
    times.iter().map(Times::median).collect()
}

fn first_save() {
    let stage = Stage::new(200, 0);
    let save: Subject = Box::new(|_| {
        stage.world.sh("rm -rf ~/.local/share/hookwright/undo; git stash clear");
        stage.scatter_drafts();
        event(&stage, "PreToolUse", begin(&stage))
    });
    let stash: Subject = Box::new(|_| {
        stage.scatter_drafts();
        stage.program("git", &["stash", "-u"])
    });
    let times = race(&[&save, &stash], 15);
    println!(
        "| The first save, 100 dirty files and 5 MB | {} `git stash -u` | |",
        ratio(times[0].median(), times[1].median())
    );
}

/// Two sessions that have got to their 50th and their 5,000th call take turns.
fn long_session() {
    let stages = [50, 5_000].map(|calls| {
        let stage = Stage::new(200, 0);
        (0..calls).for_each(|_| whole_call(&stage));
        stage
    });
    let subjects = stages.each_ref().map(|stage| -> Subject {
        Box::new(move |_| {
            let call = begin(stage);
            stage.send("PreToolUse", SESSION, call.clone());
            stage.world.write("src/part0/generated.rs", stage.next().to_string());
            event(stage, "PostToolUse", call)
        })
    });
    let sizes = || stages.each_ref().map(|stage| size(&stage.world.path("~/.local")));
    let (start, times, end) = (sizes(), race(&subjects.each_ref(), 200), sizes());
    let growth = ratio(end[1] - start[1], end[0] - start[0]);
    println!(
        "| Call 5,000 of a session, over call 50 | {} the time, {growth} the state | |",
        ratio(times[1].median(), times[0].median())
    );
}

fn whole_call(stage: &Stage) {
    let call = begin(stage);
    stage.send("PreToolUse", SESSION, call.clone());
    stage.world.write("src/part0/generated.rs", stage.next().to_string());
    stage.send("PostToolUse", SESSION, call);
}

fn begin(stage: &Stage) -> Value {
    stage.call("Bash", json!({"command": WRITING}))
}

/// The doom loop has something to say of a file that is edited again and again, so the reply is not checked.
fn event(stage: &Stage, name: &str, call: Value) -> Trial {
    let expect = (call["tool_name"] == "Bash").then_some("");
    Trial { expect, ..stage.event(&stage.binary, name, SESSION, call) }
}

fn git_status(stage: &Stage) -> Subject<'_> {
    Box::new(|_| stage.program("git", &["status", "--porcelain"]))
}

fn size(folder: &Path) -> f64 {
    walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().metadata().unwrap().len() as f64).sum()
}
