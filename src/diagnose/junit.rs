//! JUnit's XML, which nearly every runner can write.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::runners::append;
use super::{Diagnosis, FailedTest, Location, Tally};
use crate::text;

/// One `<testcase>`.
struct Case {
    /// With its class.
    test: FailedTest,
    /// Without its class.
    title: String,
    outcome: Outcome,
}

#[derive(PartialEq)]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

impl Diagnosis {
    /// Fills in what the output left unsaid from the JUnit reports of the same run. Text that is no such report is
    /// passed over. `failed` is whether the run's status was a failure.
    ///
    /// The output goes first, so that a test keeps one name whether or not a report is at hand.
    pub fn add_reports(&mut self, reports: impl IntoIterator<Item = impl AsRef<str>>, failed: bool) {
        let (mut cases, mut has_report, mut is_cut_off) = (Vec::new(), false, false);
        for report in reports {
            if let Some(is_whole) = read(report.as_ref(), &mut cases) {
                has_report = true;
                is_cut_off |= !is_whole;
            }
        }
        let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
        let (red, skipped) = (count(Outcome::Failed), count(Outcome::Skipped));
        let gives_totals = has_report && self.tally.is_none() && !is_cut_off;
        let gives_failures = self.tests.is_empty() && (failed || self.tally.is_none() || self.counted > 0);
        if gives_totals {
            self.tally = Some(Tally { ran: cases.len() - skipped, skipped });
        }
        if gives_failures {
            self.counted = self.counted.max(red);
            self.crashed |= is_cut_off;
        }
        for Case { test, title, outcome } in cases {
            match outcome {
                Outcome::Failed if gives_failures => self.tests.push(test),
                Outcome::Failed => {}
                Outcome::Skipped => self.skips.add(&test.name),
                Outcome::Passed => {
                    self.pass_aliases.add(&title);
                    if gives_totals {
                        self.passes.add(&test.name);
                    }
                }
            }
        }
    }
}

/// Where in `output` a runner printed a report, which starts on a line of its own.
pub(super) fn printed(output: &str) -> Option<Range<usize>> {
    let start = output.find("<testsuite")?;
    let closing = output.rfind("</testsuite").filter(|&at| at > start)?;
    let is_on_own_line = start == 0 || output[..start].ends_with('\n') || output[..start].ends_with("?>");
    is_on_own_line.then_some(start..closing + output[closing..].find('>')? + 1)
}

/// Adds the cases in `xml`, and says whether it was whole. `None` if it is some other document.
fn read(xml: &str, cases: &mut Vec<Case>) -> Option<bool> {
    let mut reader = Reader::from_str(xml.trim_start());
    // Reports that were put together by a script often have a bare `&`.
    reader.config_mut().allow_dangling_amp = true;
    let (mut depth, mut case) = (0_usize, None::<Case>);
    loop {
        let (tag, has_content) = match reader.read_event() {
            Ok(Event::Start(tag)) => (tag, true),
            Ok(Event::Empty(tag)) => (tag, false),
            Ok(Event::End(tag)) => {
                cases.extend(case.take_if(|_| tag.local_name().as_ref() == "testcase"));
                depth = depth.checked_sub(1)?;
                if depth == 0 {
                    return Some(true);
                }
                continue;
            }
            Ok(Event::Eof) | Err(_) => return (depth > 0).then_some(false),
            Ok(_) => continue,
        };
        match (tag.local_name().as_ref(), &mut case) {
            ("testsuites" | "testsuite", _) if depth == 0 && !has_content => return Some(true),
            ("testsuites" | "testsuite", _) => {}
            _ if depth == 0 => return None,
            ("testcase", _) if has_content => case = Some(Case::new(&tag)),
            ("testcase", _) => cases.push(Case::new(&tag)),
            ("skipped", Some(case)) => case.outcome = Outcome::Skipped,
            (name, Some(case)) if case.is_explained_by(name) => {
                let Ok(body) = has_content.then(|| reader.read_text(tag.name())).transpose() else {
                    return Some(false);
                };
                case.fail(&attribute(&tag, "message"), &content(body.as_deref().unwrap_or_default()));
                continue;
            }
            _ => {}
        }
        depth += usize::from(has_content);
    }
}

impl Case {
    fn new(tag: &BytesStart<'_>) -> Self {
        let [title, class, file, line] = ["name", "classname", "file", "line"].map(|name| attribute(tag, name));
        let title = text::printable(&title).into_owned();
        let name =
            if title.starts_with(&class) { title.clone() } else { format!("{} > {title}", text::printable(&class)) };
        let location = (!file.is_empty()).then(|| Location::new(&file, line.parse().unwrap_or(1), None));
        let is_off = ["notrun", "disabled", "skipped"].contains(&attribute(tag, "status").as_str());
        let outcome = if is_off { Outcome::Skipped } else { Outcome::Passed };
        Self { test: FailedTest { name, location, message: String::new() }, title, outcome }
    }

    /// Whether an element says why it failed. CTest's `<failure>` says only `Failed`, and the test's output follows.
    fn is_explained_by(&self, element: &str) -> bool {
        match self.outcome {
            Outcome::Passed => matches!(element, "failure" | "error"),
            Outcome::Failed => element == "system-out" && matches!(self.test.message.as_str(), "" | "Failed"),
            Outcome::Skipped => false,
        }
    }

    fn fail(&mut self, message: &str, body: &str) {
        self.outcome = Outcome::Failed;
        self.test.message.clear();
        let said = text::strip_ansi(if message.trim().is_empty() { body } else { message });
        // Some runners open the text with the name of the test.
        let lines = said.trim().lines().skip_while(|line| line.contains(&self.title) && said.trim().contains('\n'));
        lines.take_while(|line| !line.trim().is_empty()).for_each(|line| append(&mut self.test.message, line));
    }
}

/// Line breaks are kept, though XML would make spaces of them, since runners leave them unescaped.
fn attribute(tag: &BytesStart<'_>, name: &str) -> String {
    tag.try_get_attribute(name).ok().flatten().map(|attribute| unescaped(&attribute.value)).unwrap_or_default()
}

fn content(raw: &str) -> String {
    match raw.trim().strip_prefix("<![CDATA[") {
        Some(data) => data.split("]]>").next().unwrap_or(data).to_owned(),
        None => unescaped(raw),
    }
}

fn unescaped(raw: &str) -> String {
    escape::unescape(raw).as_deref().unwrap_or(raw).to_owned()
}
