//! The closed sets of tags in names.json, and the variants that stay untyped.

use serde::{de::DeserializeOwned, Deserialize};
use serde_json::Value;

use crate::frames::{Answer, Command, Query};

#[derive(Deserialize)]
struct Names {
    commands: Vec<String>,
    queries: Vec<String>,
    event_kinds: Vec<String>,
    bare_queries: Vec<String>,
    answer_tags: Vec<String>,
}

thread_local! {
    static NAMES: Names = load();
}

fn load() -> Names {
    let mut names: Names = serde_json::from_str(include_str!("../names.json")).expect("names.json");
    for name in names.commands.iter_mut().chain(&mut names.queries).chain(&mut names.event_kinds) {
        *name = snake_case(name);
    }
    names
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}

fn listed(table: fn(&Names) -> &[String], tag: &str) -> bool {
    NAMES.with(|names| table(names).iter().any(|name| name == tag))
}

/// Whether the enum `Typed` has a variant with this tag. serde tells that only in its error.
fn is_typed<Typed: DeserializeOwned>(tag: &str) -> bool {
    let error = Typed::deserialize(Value::from(tag)).err();
    !error.map_or(false, |error| error.to_string().starts_with("unknown variant"))
}

/// The tag and the body of a variant that `Typed` lacks. A bare tag has no body.
fn untyped<Typed: DeserializeOwned>(variant: &Value) -> Option<(&str, Option<&Value>)> {
    let found = match variant {
        Value::String(tag) => Some((tag.as_str(), None)),
        Value::Object(object) if object.len() == 1 => object.iter().next().map(|(tag, body)| (tag.as_str(), Some(body))),
        _ => None,
    };
    found.filter(|(tag, _)| !is_typed::<Typed>(tag))
}

pub fn is_event_kind(kind: &str) -> bool {
    listed(|names| &names.event_kinds, kind)
}

/// `put_secret` is in the table, and has no wire form.
pub fn is_other_command(variant: &Value) -> bool {
    untyped::<Command>(variant).map_or(false, |(tag, body)| {
        tag != "put_secret" && listed(|names| &names.commands, tag) && body.map_or(false, Value::is_object)
    })
}

pub fn is_other_query(variant: &Value) -> bool {
    untyped::<Query>(variant).map_or(false, |(tag, body)| {
        listed(|names| &names.queries, tag) && listed(|names| &names.bare_queries, tag) == body.is_none()
    })
}

pub fn is_other_answer(variant: &Value) -> bool {
    untyped::<Answer>(variant).map_or(false, |(tag, body)| listed(|names| &names.answer_tags, tag) && body.is_some())
}
