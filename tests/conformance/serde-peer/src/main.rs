//! Reads a frame a line with serde_json, and answers with what serde_json writes back. See README.md.

mod frames;
mod names;
mod scalars;

use std::io::{self, BufRead, Write};

use serde::{de::DeserializeOwned, Serialize};
use serde_json::Value;

const MAX_FRAME_BYTES: usize = 16 << 20;

fn round_trip<Frame: DeserializeOwned + Serialize>(text: &str) -> Option<String> {
    if text.len() > MAX_FRAME_BYTES {
        return None;
    }
    serde_json::to_string(&serde_json::from_str::<Frame>(text).ok()?).ok()
}

/// An override's text is JSON if it parses as JSON, and otherwise a string.
fn override_value(quoted: &str) -> Option<String> {
    let text: String = serde_json::from_str(quoted).ok()?;
    let value = serde_json::from_str(&text).unwrap_or(Value::String(text));
    Some(value.to_string())
}

fn answer(line: &[u8]) -> Option<String> {
    match std::str::from_utf8(line).ok()?.split_once(' ')? {
        ("client", text) => round_trip::<frames::ClientFrame>(text),
        ("server", text) => round_trip::<frames::ServerFrame>(text),
        ("value", quoted) => override_value(quoted),
        _ => None,
    }
}

fn main() -> io::Result<()> {
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().split(b'\n') {
        match answer(&line?) {
            Some(text) => writeln!(out, "ok {text}")?,
            None => writeln!(out, "err")?,
        }
        out.flush()?;
    }
    Ok(())
}
