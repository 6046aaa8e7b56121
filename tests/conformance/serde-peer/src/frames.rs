//! The typed frames. A struct's fields are in wire order.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::scalars::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn never_null<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    String::deserialize(reader).map(Some)
}

/// A union with typed and untyped variants. `Other` refuses the typed tags, so a bad body is an error.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Union<Typed, Other> {
    Typed(Typed),
    Other(Other),
}

// Frames

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientFrame {
    Hello { wire_v: u32, schema: B3Hash, token: Option<String> },
    Command(Union<Command, OtherCommand>),
    Ask { ask_id: u32, query: Union<Query, OtherQuery> },
    Monitor(Raw),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerFrame {
    Welcome { wire_v: u32, schema: B3Hash, resume_from: Option<u64>, city: Option<Address>, epoch: Option<B3Hash> },
    Event(EventRecord),
    Answered { ask_id: u32, as_of: u64, outcome: Outcome },
    Refusal(Refusal),
    Accepted(IdemKey),
    Delta { run: RunId, increment: Increment },
    Lagged { from: u64, to: u64 },
    Log(Raw),
    Output(Raw),
    Monitor(Raw),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answer(Union<Answer, OtherAnswer>),
    Refusal(Refusal),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Increment {
    Said(String),
    Thought(String),
}

#[derive(Serialize, Deserialize)]
pub struct Refusal {
    code: ErrorCode,
    action: String,
    subject: String,
    nearby: Vec<String>,
    recovery: String,
    retry: Retry,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    account: AccountStep,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gate: Option<Raw>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    provider: Option<Raw>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    request: Option<IdemKey>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EventRecord {
    v: u32,
    run: RunId,
    seq: u64,
    prev: B3Hash,
    t: u64,
    who: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    addr: Option<Address>,
    kind: EventKind,
    data: Payload,
    #[serde(default, skip_serializing_if = "is_default")]
    ig: bool,
}

// Commands

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    ProbeEndpoint {
        name: ProviderName,
        base_url: String,
        dialect: DialectKind,
        secret: Option<SecretRef>,
        auth_header: Option<String>,
        tuning: EndpointTuning,
        idem: IdemKey,
    },
    AttachEndpoint {
        name: ProviderName,
        base_url: String,
        dialect: DialectKind,
        secret: Option<SecretRef>,
        auth_header: Option<String>,
        admit: Vec<String>,
        #[serde(default)]
        named: Vec<String>,
        tuning: EndpointTuning,
        idem: IdemKey,
    },
    SelectModel {
        endpoint: ProviderName,
        model: String,
        tag: ModelTag,
        context_tokens: Option<Window>,
        max_output_tokens: Option<Ceiling>,
        input: Option<InputKinds>,
        idem: IdemKey,
    },
}

#[derive(Serialize, Deserialize, Default)]
pub struct EndpointTuning {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    accounts: Option<Vec<ProviderAccount>>,
    label: Option<String>,
    timeout_ms: Option<u64>,
    request_max_retries: Option<u32>,
    stream_idle_timeout_ms: Option<u64>,
    headers: Vec<HeaderPair>,
    overrides: Vec<BodyOverride>,
    proxying: Option<Proxying>,
    max_in_flight: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    account_retries: Option<AccountRetries>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    generation: Vec<ModelGeneration>,
}

#[derive(Serialize, Deserialize)]
pub struct HeaderPair {
    name: String,
    value: String,
}

#[derive(Serialize, Deserialize)]
pub struct BodyOverride {
    pointer: String,
    value: String,
}

#[derive(Serialize, Deserialize)]
pub struct ProviderAccount {
    id: AccountId,
    reference: Option<SecretRef>,
    header: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ModelGeneration {
    model: String,
    #[serde(default)]
    settings: GenerationSettings,
    output_tokens: Option<Ceiling>,
    #[serde(default)]
    support: GenerationSupport,
}

#[derive(Serialize, Deserialize, Default)]
pub struct GenerationSettings {
    temperature: Option<String>,
    top_p: Option<String>,
    top_k: Option<String>,
}

#[derive(Serialize, Deserialize, Default)]
pub struct GenerationSupport {
    temperature: Option<ParameterSupport>,
    top_p: Option<ParameterSupport>,
    top_k: Option<ParameterSupport>,
}

// Queries and answers

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    ModelFigures { endpoint: ProviderName, base_url: String, face: DialectKind, models: Vec<FiguresAsked> },
    EndpointView,
    Rounds { run: RunId },
    History { before: Option<u64>, limit: u32 },
    RunHistory { run: RunId, before: Option<u64>, limit: u32 },
    HistoryRange { from: u64, to: u64, limit: u32 },
    CostView,
    CostOf { node: NodeId },
    RunCosts { runs: Vec<RunId> },
    KnownHosts,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    ModelFigures {
        models: Vec<FiguresLine>,
    },
    Endpoints {
        endpoints: Vec<EndpointSummary>,
        chosen: Vec<ChosenSummary>,
    },
    Rounds {
        run: RunId,
        turns: Vec<Turn>,
        opened_at: Option<GitOid>,
        opening: Option<Raw>,
        closing: Option<Raw>,
        worktree: Option<String>,
    },
    History {
        records: Vec<EventRecord>,
        earlier: Option<u64>,
    },
    HistoryRange {
        from: u64,
        to: u64,
        records: Vec<EventRecord>,
        next: Option<u64>,
    },
    Cost {
        total: u64,
        by_run: Vec<(String, u64)>,
        by_actor: Vec<(String, u64)>,
        by_segment: Vec<(String, u64)>,
        by_tool: Vec<(String, u64)>,
        by_skill: Vec<(String, u64)>,
        unpriced: UnpricedCalls,
        renewals: Renewals,
    },
    CostOf {
        node: NodeId,
        spent: u64,
        runs: Vec<(RunId, u64)>,
    },
    RunCosts {
        asked: Vec<RunId>,
        runs: Vec<(RunId, u64)>,
    },
    KnownHosts {
        hosts: Vec<KnownHost>,
    },
    Unavailable {
        query: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct FiguresAsked {
    id: String,
    context_tokens: Option<Window>,
    max_output_tokens: Option<Ceiling>,
    tag: Option<ModelTag>,
}

#[derive(Serialize, Deserialize)]
pub struct FiguresLine {
    id: String,
    window: Option<WindowLine>,
    ceiling: Option<CeilingLine>,
    #[serde(default)]
    input: InputKinds,
}

#[derive(Serialize, Deserialize)]
pub struct WindowLine {
    tokens: Window,
    from: FigureFrom,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CeilingLine {
    Sent { tokens: Ceiling, from: FigureFrom },
    ProviderDefault,
}

/// `remote = "Self"` makes the derived code plain functions, so that reading can fill in `connection_kind`.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct EndpointSummary {
    name: String,
    label: String,
    base_url: String,
    dialect: DialectKind,
    #[serde(default, deserialize_with = "never_null")]
    connection_kind: Option<String>,
    models: Vec<ModelFactsSummary>,
    local: bool,
    has_credential: bool,
    #[serde(default)]
    tuning: EndpointTuning,
    #[serde(default)]
    account_status: Vec<AccountStatus>,
}

impl Serialize for EndpointSummary {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, writer)
    }
}

impl<'de> Deserialize<'de> for EndpointSummary {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut summary = Self::deserialize(reader)?;
        let by_dialect = match summary.dialect {
            DialectKind::Anthropic => "anthropic_native",
            DialectKind::OpenAi => "openai_compat",
            DialectKind::OpenAiResponses => "responses",
        };
        summary.connection_kind.get_or_insert_with(|| by_dialect.into());
        Ok(summary)
    }
}

#[derive(Serialize, Deserialize)]
pub struct AccountStatus {
    id: AccountId,
    key: KeyState,
}

#[derive(Serialize, Deserialize)]
pub struct ChosenSummary {
    tag: ModelTag,
    endpoint: String,
    model: String,
    max_output_tokens: Option<Ceiling>,
}

#[derive(Serialize, Deserialize)]
pub struct ModelFactsSummary {
    id: String,
    context_tokens: Option<Window>,
    max_output_tokens: Option<Ceiling>,
    input_modalities: Vec<String>,
    input_price: Option<String>,
    output_price: Option<String>,
    thinking: ThinkingOffer,
    generation: GenerationAnswer,
    canonical: String,
    listing: Listing,
}

#[derive(Serialize, Deserialize)]
pub struct ThinkingOffer {
    levels: Vec<Effort>,
    on: Switch,
    default: Option<Effort>,
    default_on: Option<bool>,
    words: Vec<EffortWord>,
    from: OfferSource,
    source: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct EffortWord {
    effort: Effort,
    word: String,
}

#[derive(Serialize, Deserialize)]
pub struct GenerationAnswer {
    settings: GenerationSettings,
    output_tokens: Option<Ceiling>,
    temperature: ParameterAnswer,
    top_p: ParameterAnswer,
    top_k: ParameterAnswer,
    output_pointer: String,
}

#[derive(Serialize, Deserialize)]
pub struct ParameterAnswer {
    support: ParameterSupport,
    source: Option<ParameterSource>,
}

#[derive(Serialize, Deserialize)]
pub struct Turn {
    number: u32,
    opened: u64,
    t: u64,
    timing: Timing,
    first_at: Option<u64>,
    returned: Option<u64>,
    model: Option<String>,
    said: Option<String>,
    thought: Option<String>,
    spent: Option<u64>,
    used: Option<Used>,
    stopped: Option<String>,
    calls: Vec<Raw>,
    notes: Vec<Raw>,
}

#[derive(Serialize, Deserialize)]
pub struct Used {
    input: u64,
    output: u64,
    cached: Option<u64>,
    cache_write: Option<u64>,
    first_us: Option<u64>,
    took_us: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct UnpricedCalls {
    calls: u64,
    tokens: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Renewals {
    billed: u64,
    read: u64,
    late: u64,
    unreported: u64,
    refused: u64,
}

#[derive(Serialize, Deserialize)]
pub struct KnownHost {
    host: String,
    faces: Vec<KnownFace>,
}

#[derive(Serialize, Deserialize)]
pub struct KnownFace {
    dialect: DialectKind,
    base_url: String,
}
