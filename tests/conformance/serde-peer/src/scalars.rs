//! Checked text, enums, and the two kinds of untyped JSON.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Serialize};

use crate::names;

pub type Window = NonZeroU64;
pub type Ceiling = NonZeroU64;
pub type ProviderName = String;

/// Keeps its key order, by serde_json's `preserve_order`.
pub type Raw = serde_json::Value;

/// Sorted by UTF-8 bytes, which is how Rust orders strings.
pub type Payload = BTreeMap<String, Datum>;

/// Any JSON but a float.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Datum {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Text(String),
    List(Vec<Datum>),
    Object(Payload),
}

/// Newtypes that are read only if their rule holds.
macro_rules! checked {
    ($($name:ident($inner:ty) if $rule:expr;)*) => {$(
        #[derive(Serialize)]
        pub struct $name($inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                let inner = <$inner>::deserialize(reader)?;
                $rule(&inner).then(|| Self(inner)).ok_or_else(|| serde::de::Error::custom(stringify!($name)))
            }
        }
    )*};
}

checked! {
    B3Hash(String) if |text| is_hex(text, 64);
    GitOid(String) if |text| is_hex(text, 40);
    IdemKey(String) if is_idem_key;
    RunId(String) if is_run_id;
    SecretRef(String) if is_secret_ref;
    AccountId(String) if is_account_id;
    NodeId(String) if is_node_id;
    Address(String) if is_address;
    EventKind(String) if names::is_event_kind;
    OtherCommand(Raw) if names::is_other_command;
    OtherQuery(Raw) if names::is_other_query;
    OtherAnswer(Raw) if names::is_other_answer;
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
}

fn is_idem_key(text: &str) -> bool {
    text.strip_prefix("idem1-").map_or(false, |digits| is_hex(digits, 32))
}

fn is_run_id(text: &str) -> bool {
    text.split('-').count() == 5 && text.split('-').zip([8, 4, 4, 4, 12]).all(|(part, n)| is_hex(part, n))
}

fn is_secret_ref(text: &str) -> bool {
    let good = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let parts = text.strip_prefix("secret:").and_then(|rest| rest.split_once('/'));
    parts.map_or(false, |(realm, name)| good(realm) && good(name))
}

fn is_account_id(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9'))
}

fn is_node_id(text: &str) -> bool {
    // `parse` alone would take a sign or a leading zero.
    let good = |part: &str| part.parse::<NonZeroU32>().map_or(false, |number| number.to_string() == part);
    text.split('.').count() <= 10 && text.split('.').all(good)
}

fn is_address(text: &str) -> bool {
    let good = |segment: &str| !segment.is_empty() && !segment.ends_with(|c: char| c == '.' || c.is_whitespace());
    text.split('/').all(good) && !text.contains(|c: char| c == '\\' || c == ':' || c.is_control())
}

/// Enums whose members are spelled in snake_case.
macro_rules! enums {
    ($($name:ident: $($member:ident)*;)*) => {$(
        #[derive(Serialize, Deserialize, PartialEq)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($member),* }
    )*};
}

enums! {
    DialectKind: Anthropic OpenAi OpenAiResponses;
    Proxying: ExceptLocal Always Never;
    ModelTag: Main Digest Transcribe Ocr;
    FigureFrom: Person Upstream Registered Preset Policy;
    InputKinds: Text TextImage;
    AccountRetries: One Two;
    KeyState: Anonymous Stored Missing Environment EnvironmentUnusable Unread;
    Effort: None Minimal Low Medium High Xhigh Max;
    Switch: Allowed Refused Unknown;
    OfferSource: Person Upstream Preset Unknown;
    ParameterSupport: Unknown Supported Unsupported;
    ParameterSource: Person Upstream Preset;
    Listing: Listed Named;
    Timing: Measured Unmeasured;
    Retry: Yes No Unknown;
    AccountStep: Keep Advance;
}

impl Default for InputKinds {
    fn default() -> Self {
        Self::Text
    }
}

impl Default for AccountStep {
    fn default() -> Self {
        Self::Keep
    }
}

#[derive(Serialize, Deserialize)]
#[allow(non_camel_case_types)]
#[rustfmt::skip]
pub enum ErrorCode {
    E_PATH_NOT_FOUND, E_TOOL_UNKNOWN, E_TOOL_UNAVAILABLE, E_INVALID_ARGS, E_OUTSIDE_WRITE_DOMAIN, E_VERSION_CONFLICT,
    E_GATE_DENIED, E_BUDGET_EXHAUSTED, E_TIMEOUT, E_PROVIDER, E_EVIDENCE_MISSING, E_LOOP_SUSPECTED, E_LOCATOR_INVALID,
    E_SANDBOX_DENIED, E_BUSY, E_DRAFT_STALE, E_GOAL_CONFLICT, E_TAINTED_ACTION, E_REPAIR_BUSY, E_DELEGATION_DEPTH,
    E_APPROVAL_PENDING, E_APPROVAL_DENIED, E_CROSS_BUILDING_DENIED, E_DIGEST_SUSPECT, E_CREDENTIAL_MISSING,
    E_MODEL_UNCHOSEN, E_CONFIG_INVALID, E_CAS_CORRUPT, E_STORAGE_FATAL, E_WORKTREE_BUSY, E_BROWSER_UNAVAILABLE,
    E_ENDPOINT_DIALECT_UNSUPPORTED, E_WIRE_MISMATCH, E_LOG_VERSION_UNSUPPORTED, E_LEDGER_HELD, E_HISTORY_UNPROVEN,
    E_SECRET_EGRESS, E_DISCARD_IRREVERSIBLE, E_BACKPRESSURE_SHED, E_TOOL_OUTCOME_UNKNOWN, E_PLAN_MISSING,
    E_PROVIDER_ACCOUNTS_EXHAUSTED, E_AUTH_REQUIRED, E_PAIRING_REFUSED,
}
