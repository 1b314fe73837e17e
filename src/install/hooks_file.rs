//! The registration format that several clients share, in its two layouts:
//!
//! ```text
//! {"hooks": {EVENT: [GROUP, ...]}}     GROUP = {"matcher"?: PATTERN, "hooks": [HANDLER, ...]}
//! {"version": 1, "hooks": {EVENT: [HANDLER, ...]}}
//! ```
//!
//! Our handlers are known by their command. One that is already there is updated where it stands, and a new one goes
//! last, because a client may file the user's approvals by position.

use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Map, Value, json};

use super::json::{self, Dialect, Document};
use super::{Plan, Site, Target, command};
use crate::model::Moment;

/// Handler keys that keep a hook from seeing or stopping every call.
pub const NARROWING_KEYS: [&str; 3] = ["if", "async", "once"];

/// One client's variant of the format.
pub struct HooksFormat {
    /// The `CLIENT` in the `hook CLIENT` that our handlers run.
    pub client: &'static str,
    pub dialect: Dialect,
    pub layout: Layout,
    pub events: &'static [Subscription],
    /// The handler to register for the events of one moment.
    pub handler: fn(&Target<'_>, Moment) -> Value,
    /// Whether a path is that of a wrapper script that `install` writes.
    pub is_our_script: fn(&Path) -> bool,
}

/// How an event's list holds its handlers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In groups, each with a matcher.
    Grouped,
    /// Directly, each with its own matcher, as if it were a group of one. The file states a `version`.
    Flat,
}

/// The `version` of the flat layout.
pub const VERSION: u64 = 1;

/// An event that hookwright needs.
pub struct Subscription {
    pub event: &'static str,
    /// Decides the timeout.
    pub moment: Moment,
    /// `None` matches everything.
    pub matcher: Option<&'static str>,
}

impl Subscription {
    /// Every occurrence of `event`.
    pub const fn to(event: &'static str, moment: Moment) -> Self {
        Self { event, moment, matcher: None }
    }

    /// Whether a group with this `matcher` gets all that is needed.
    pub fn is_met_by(&self, matcher: &Value) -> bool {
        matches!(matcher.as_str(), None | Some("" | "*" | ".*")) || matcher.as_str() == self.matcher
    }
}

/// One handler in a file, and its place.
pub struct Hook<'a> {
    pub event: &'a str,
    /// The index of its group, and its own index there.
    pub position: (usize, usize),
    pub matcher: &'a Value,
    pub handler: &'a Value,
}

/// Every group in `settings`, with its event and index.
pub fn groups(settings: &Value) -> impl Iterator<Item = (&str, usize, &Value)> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    events.flat_map(|(event, groups)| items(groups).map(move |(index, group)| (event.as_str(), index, group)))
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

impl HooksFormat {
    /// The content of the file at `path`; an empty object if there is none.
    pub fn read(&self, path: &Path) -> Result<Value> {
        self.parse(&Plan::read(path)?.unwrap_or_default())
    }

    /// `text` as JSON, if the client could read it.
    pub fn parse(&self, text: &str) -> Result<Value> {
        Ok(Document::parse(text, self.dialect)?.value())
    }

    /// The program that `handler` runs, if the handler is ours.
    pub fn program(&self, handler: &Value, site: &Site<'_>) -> Option<String> {
        match &command::words(handler, site)?[..] {
            [script] => (self.is_our_script)(Path::new(script)).then(|| script.clone()),
            words => command::hook_program(words, self.client, site).map(str::to_owned),
        }
    }

    /// Whether `handler` runs hookwright.
    pub fn is_ours(&self, handler: &Value, site: &Site<'_>) -> bool {
        self.program(handler, site).is_some()
    }

    /// Every handler in `settings`, whoever's it is.
    pub fn hooks<'a>(&self, settings: &'a Value) -> impl Iterator<Item = Hook<'a>> + use<'a> {
        let layout = self.layout;
        groups(settings).flat_map(move |(event, group_index, group)| {
            let handlers = match layout {
                Layout::Grouped => group["hooks"].as_array().map(Vec::as_slice).unwrap_or_default(),
                Layout::Flat => std::slice::from_ref(group),
            };
            handlers.iter().enumerate().map(move |(index, handler)| Hook {
                event,
                position: (group_index, index),
                matcher: &group["matcher"],
                handler,
            })
        })
    }

    /// The hooks in `settings` that run hookwright.
    pub fn our_hooks<'a>(&self, settings: &'a Value, site: &Site<'_>) -> impl Iterator<Item = Hook<'a>> {
        self.hooks(settings).filter(move |hook| self.is_ours(hook.handler, site))
    }

    /// Plans for the target's file to have exactly one handler of ours on each event.
    pub fn register(&self, target: &Target<'_>, plan: &mut Plan) -> Result<()> {
        json::put_in(&target.file, self.dialect, target.site, plan, |document| {
            let untouched = self.our_hooks(&document.value(), target.site).next().is_none();
            if self.layout == Layout::Flat {
                child(&document.object, "version", VERSION.into());
            }
            for subscription in self.events {
                let handler = (self.handler)(target, subscription.moment);
                self.subscribe(document, subscription, &handler, target.site)?;
            }
            Ok(untouched)
        })
    }

    fn subscribe(&self, document: &Document, wanted: &Subscription, handler: &Value, site: &Site<'_>) -> Result<()> {
        let hooks = child(&document.object, "hooks", json!({})).and_then(|hooks| hooks.as_object());
        let groups = child(&hooks.context("`hooks` is not an object")?, wanted.event, json!([]));
        let groups = groups.and_then(|groups| groups.as_array());
        let groups = groups.with_context(|| format!("`hooks.{}` is not a list", wanted.event))?;

        let mut ours = self.our_nodes(&groups, site);
        let usable = ours.iter().position(|(group, _)| wanted.is_met_by(&json::value(group)["matcher"]));
        match usable.map(|index| ours.remove(index)) {
            Some((_, existing)) => update(existing, handler),
            None => {
                let mut group = Map::from_iter(wanted.matcher.map(|matcher| ("matcher".to_owned(), matcher.into())));
                match self.layout {
                    Layout::Grouped => drop(group.insert("hooks".to_owned(), json!([handler]))),
                    Layout::Flat => group.extend(handler.as_object().cloned().unwrap_or_default()),
                }
                groups.append(json::input(&group.into()));
            }
        }
        ours.into_iter().for_each(remove_handler);
        Ok(())
    }

    /// Plans for the target's file to be as it would have been without us.
    pub fn unregister(&self, target: &Target<'_>, plan: &mut Plan) -> Result<()> {
        let remove = |document: &Document, had: &Value| self.remove_ours(document, had, target.site);
        json::take_out(&target.file, self.dialect, target.site, plan, remove)
    }

    /// Removes our handlers, and whatever that leaves empty unless the user `had` it before.
    fn remove_ours(&self, document: &Document, had: &Value, site: &Site<'_>) {
        let Some(property) = json::property(&document.object, "hooks") else { return };
        let Some(hooks) = property.object_value() else { return };
        let mut removed = false;
        for event in hooks.properties() {
            let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else { continue };
            let ours = self.our_nodes(&groups, site);
            if ours.is_empty() {
                continue;
            }
            removed = true;
            ours.into_iter().for_each(remove_handler);
            if is_empty_node(&groups.into()) && had["hooks"][&name].is_null() {
                event.remove();
            }
        }
        if removed && is_empty_node(&hooks.into()) && had["hooks"].is_null() {
            property.remove();
            let is_ours = self.layout == Layout::Flat && had["version"].is_null();
            if let Some(version) = json::property(&document.object, "version").filter(|_| is_ours) {
                version.remove();
            }
        }
    }

    /// Our handlers among `groups`, each with its group.
    fn our_nodes(&self, groups: &CstArray, site: &Site<'_>) -> Vec<(CstNode, CstNode)> {
        let handlers = |group: &CstNode| match self.layout {
            Layout::Grouped => handlers(group),
            Layout::Flat => vec![group.clone()],
        };
        let all = groups
            .elements()
            .into_iter()
            .flat_map(|group| handlers(&group).into_iter().map(move |handler| (group.clone(), handler)));
        all.filter(|(_, handler)| self.is_ours(&json::value(handler), site)).collect()
    }
}

/// The value of a property, which is added as `empty` if it is missing.
fn child(object: &CstObject, name: &str, empty: Value) -> Option<CstNode> {
    json::property(object, name).unwrap_or_else(|| object.append(name, json::input(&empty))).value()
}

fn handlers(group: &CstNode) -> Vec<CstNode> {
    let list = group.as_object().and_then(|group| json::property(&group, "hooks")?.array_value());
    list.map(|list| list.elements()).unwrap_or_default()
}

/// Sets our own keys. Those that the user added stay, unless they would change what runs or when.
fn update(existing: CstNode, wanted: &Value) {
    let Some(object) = existing.as_object() else { return };
    let current = json::value(&existing);
    for (name, value) in wanted.as_object().into_iter().flatten().filter(|(name, value)| current[name] != **value) {
        match json::property(&object, name) {
            Some(property) => property.set_value(json::input(value)),
            None => drop(object.append(name, json::input(value))),
        }
    }
    for property in NARROWING_KEYS.iter().chain(&["args"]).filter_map(|name| json::property(&object, name)) {
        property.remove();
    }
}

fn remove_handler((group, handler): (CstNode, CstNode)) {
    if handlers(&group).len() > 1 { handler.remove() } else { group.remove() }
}

/// Whether a list or an object holds nothing, not even a comment.
fn is_empty_node(container: &CstNode) -> bool {
    container.children().iter().all(|child| child.is_token() || child.is_whitespace() || child.is_newline())
}
