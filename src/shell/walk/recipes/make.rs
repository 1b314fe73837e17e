//! Makefiles: explicit rules and plain variables.
//!
//! Functions, pattern rules, included files and whatever stands under a conditional are not
//! followed. Neither is the rule of a file that exists, which only brings that file up to date.

use std::collections::HashMap;

use super::{in_order, recipe, working_dir};
use crate::programs::is_in;
use crate::programs::word::{UNKNOWN, UNSET};
use crate::shell::syntax::is_name;
use crate::shell::walk::Walker;
use crate::shell::walk::budget::{Budget, WORD};
use crate::shell::walk::children::Child;
use crate::shell::{Invocation, MAX_NESTING};

const INERT: &[&str] = &["--dry-run", "--question", "--touch", "-h", "--help", "--version"];

#[derive(Default)]
struct MakeRule {
    prerequisites: Vec<String>,
    lines: Vec<String>,
}

struct Makefile {
    variables: HashMap<String, String>,
    /// The variables of the command line, which the file cannot change.
    overrides: HashMap<String, String>,
    rules: HashMap<String, MakeRule>,
    first_target: Option<String>,
    budget: Budget,
}

impl Walker<'_> {
    pub(super) fn make(&mut self, call: &Invocation) -> Option<Vec<Child>> {
        let options = call.parse();
        let dir = working_dir(call, options.value("--directory")).filter(|_| !options.has_any(INERT))?;
        let text = match options.value("--file") {
            Some(file) => self.recipe_file(&dir, &[file.as_str()]),
            None => self.recipe_file(&dir, call.known()?.manifests),
        }?;
        let (assignments, goals): (Vec<&str>, Vec<&str>) =
            options.operands.iter().map(|word| word.as_str()).partition(|word| word.contains('='));
        let (here, home) = (dir.to_string_lossy(), self.host.variable("HOME").unwrap_or_else(|| UNKNOWN.into()));
        let built_in = [("RM", "rm -f"), ("MAKE", "make"), ("CURDIR", &here), ("PWD", &here), ("HOME", &home)];
        let exported = call.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
        let mut file = Makefile {
            variables: built_in.into_iter().chain(exported).map(owned).collect(),
            overrides: assignments.iter().filter_map(|word| word.split_once('=')).map(owned).collect(),
            ..Makefile::new(self.budget.clone())
        };
        file.read(&text);
        // In `-j 4`, the number is the flag's value and not a goal.
        let mut goals: Vec<String> =
            goals.into_iter().filter(|goal| goal.parse::<u32>().is_err()).map(str::to_owned).collect();
        if goals.is_empty() {
            goals.extend(file.variables.get(".DEFAULT_GOAL").or(file.first_target.as_ref()).cloned());
        }
        let prerequisites =
            |target: &str| file.rules.get(target).map(|rule| rule.prerequisites.clone()).unwrap_or_default();
        let phony = prerequisites(".PHONY");
        let mut children = Vec::new();
        for target in in_order(&goals, &prerequisites) {
            if phony.contains(&target) || self.kind(&dir.join(&target)).is_none() {
                children.extend(
                    file.commands(&target).into_iter().map(|code| recipe(format!("make {target}"), code, &dir)),
                );
            }
        }
        Some(children)
    }
}

pub(super) fn names(text: &str) -> Vec<String> {
    let mut file = Makefile::new(Budget::for_line());
    file.read(text);
    file.rules.into_keys().collect()
}

impl Makefile {
    fn new(budget: Budget) -> Self {
        Self { variables: HashMap::new(), overrides: HashMap::new(), rules: HashMap::new(), first_target: None, budget }
    }

    fn read(&mut self, text: &str) {
        let mut targets = Vec::<String>::new();
        // How many conditionals and `define`s are open.
        let mut open = 0_usize;
        for line in text.replace("\\\n", " ").lines() {
            if let Some(command) = line.strip_prefix('\t').filter(|_| !targets.is_empty()) {
                for target in targets.iter().take_while(|_| open == 0 && self.budget.spend(WORD + command.len())) {
                    self.rules.entry(target.clone()).or_default().lines.push(command.to_owned());
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let first = line.split([' ', '(']).next().unwrap_or_default();
            if is_in(first, "ifeq ifneq ifdef ifndef define") {
                open += 1;
            } else if is_in(first, "endif endef") {
                open = open.saturating_sub(1);
            } else if let Some((name, operator, value)) = assignment(line) {
                self.assign(name, operator, if open == 0 { value } else { "$(?)" });
            } else if let Some((names, rest)) =
                line.split_once(':').filter(|(_, rest)| !rest.split(';').next().is_some_and(|head| head.contains('=')))
            {
                targets = self.rule(names, rest.trim_start_matches(':'));
            }
        }
    }

    fn assign(&mut self, name: &str, operator: char, value: &str) {
        let value = match (operator, self.variables.get(name)) {
            ('?', Some(_)) => return,
            ('+', Some(old)) if self.budget.spend(old.len()) => format!("{old} {value}"),
            (':', _) => self.expand(value, "", 0).replace('$', "$$"),
            ('!', _) => UNKNOWN.to_string(),
            _ => value.to_owned(),
        };
        self.variables.insert(name.to_owned(), value);
    }

    /// Adds `names: rest`, and returns its targets.
    fn rule(&mut self, names: &str, rest: &str) -> Vec<String> {
        let (prerequisites, command) =
            rest.split_once(';').map_or((rest, None), |(head, command)| (head, Some(command)));
        let words = |text| self.expand(text, "", 0).split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let (targets, prerequisites) = (words(names), words(prerequisites));
        for target in targets.iter().take_while(|_| self.budget.spend(WORD * (1 + prerequisites.len()) + rest.len())) {
            if !target.starts_with('.') && !target.contains('%') {
                self.first_target.get_or_insert_with(|| target.clone());
            }
            let rule = self.rules.entry(target.clone()).or_default();
            rule.prerequisites.extend_from_slice(&prerequisites);
            rule.lines.extend(command.map(str::to_owned));
        }
        targets
    }

    /// The shell code of a target: a piece for each line, since each has a shell of its own.
    fn commands(&self, target: &str) -> Vec<String> {
        let lines = self.rules.get(target).into_iter().flat_map(|rule| &rule.lines);
        let command =
            |line: &String| self.expand(line, target, 0).trim_start_matches(['@', '-', '+', ' ', '\t']).to_owned();
        let commands: Vec<String> = lines.map(command).collect();
        if self.rules.contains_key(".ONESHELL") { vec![commands.join("\n")] } else { commands }
    }

    fn expand(&self, mut text: &str, target: &str, depth: usize) -> String {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$').filter(|_| self.budget.spend(WORD)) {
            expanded.push_str(before);
            let name;
            (name, text) = reference(after);
            let value = self.overrides.get(name).or(self.variables.get(name));
            match (name, value) {
                ("$", _) => expanded.push('$'),
                ("@", _) => expanded.push_str(target),
                ("shell pwd", _) => expanded.push_str(self.variables.get("CURDIR").map_or("", String::as_str)),
                (_, Some(value)) if depth < MAX_NESTING => expanded.push_str(&self.expand(value, target, depth + 1)),
                _ => expanded.push(if is_name(name) { UNSET } else { UNKNOWN }),
            }
        }
        self.budget.spend(text.len());
        expanded + text
    }
}

/// The name, the character before `=` and the value of a variable's definition.
fn assignment(line: &str) -> Option<(&str, char, &str)> {
    let (head, value) = line.split_once('=')?;
    let name = head.trim_end_matches([':', '?', '+', '!']);
    let operator = head[name.len()..].chars().next().unwrap_or('=');
    let name = name.trim_start_matches("export ").trim_start_matches("override ").trim();
    (!name.contains([':', ' ', '\t'])).then(|| (name, operator, value.trim()))
}

/// Splits what follows a `$` into the reference and the rest.
fn reference(text: &str) -> (&str, &str) {
    let close = match text.chars().next() {
        Some('(') => ')',
        Some('{') => '}',
        first => return text.split_at(first.map_or(0, char::len_utf8)),
    };
    let mut open = 0;
    let end = text.find(|c| {
        open += i32::from(text.starts_with(c)) - i32::from(c == close);
        open == 0
    });
    end.map_or(("", ""), |end| (&text[1..end], &text[end + 1..]))
}
