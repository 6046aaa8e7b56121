"""sprawling's name tables. The schema hash reads the commands, queries and event kinds in order."""

from enum import StrEnum, auto


def _table(tags: str) -> tuple[str, ...]:
    return tuple(tags.split())


# Every command, typed or not.
COMMANDS = _table("""
    dispatch probe_endpoint configure_building attach_endpoint select_model open_session
    create_building remove_building put_secret steer cancel halt reveal restore_discard
    doctor_install doctor_refresh release batch_by_building approve hand_off set_autonomy pursue
    wake put_document put_identity put_rules set_workspace_choice restore_file put_guide
    configure_city put_spine put_range decide_proposals connect_toolkit put_preferences
    put_shelved name_session change_run_policy open_remote_door replace_city_key
    confirm_remote_door close_remote_door privacy_operation forget_secret close_city add_agent
    agent_login forget_device put_prompt auth
""")

# Every query, typed or not.
QUERIES = _table("""
    history run_history history_range sessions changes hunks commit run_view city_view
    approval_queue inbox_view metrics cost_view archive_search registry_view discard_view
    endpoint_view known_hosts agent_catalog parse_agent_spec devices building_view identity
    automation github_login guide governance rounds evidence cost_of listing find document
    proposals open_proposals range versions bytes export preview reply commits doctor prefix
    prompt_shape content skills template git_status mcp_health toolkits newest_release privacy
    preferences config run_costs upstream_version skill_usage mcp_usage usage_export shells
    model_figures layers catalog
""")

# The queries that have no body.
BARE_QUERIES = _table("""
    city_view approval_queue metrics cost_view registry_view discard_view endpoint_view
    known_hosts agent_catalog devices identity automation guide governance open_proposals doctor
    toolkits newest_release privacy preferences shells
""")

# Every answer, typed or not. The hash does not read these.
ANSWERS = _table("""
    history history_range sessions changes commit city run approvals cost endpoints known_hosts
    agent_catalog agent_spec devices building inbox discards registry archive metrics governance
    hunks rounds evidence cost_of run_costs listing find document proposals open_proposals range
    versions bytes export preview reply commits doctor upstream prefix prompt_shape content
    skills template layers catalog git_status mcp_health skill_usage mcp_usage usage_export
    shells toolkits release preferences config identity automation github_login guide privacy
    model_figures unavailable
""")


class EventKind(StrEnum):
    """What an event records."""

    CITY_INITIALIZED = auto()
    BUILDING_CREATED = auto()
    BUILDING_CONFIGURED = auto()
    BUILDING_REMOVED = auto()
    SESSION_OPENED = auto()
    RUN_STARTED = auto()
    RUN_FORKED = auto()
    PROMPT_ASSEMBLED = auto()
    PROMPT_SHAPE_COMPARED = auto()
    MODEL_CALLED = auto()
    MODEL_RETURNED = auto()
    TOOL_CALLED = auto()
    TOOL_RESULT = auto()
    RESULT_OFFLOADED = auto()
    GATE_CHECKED = auto()
    GATE_DENIED = auto()
    CHECKPOINT_COMMITTED = auto()
    HANDOFF_WRITTEN = auto()
    STEER_RECEIVED = auto()
    CANCEL_RECEIVED = auto()
    WATCHDOG_FIRED = auto()
    BUDGET_LIMIT = auto()
    RUN_FROZEN = auto()
    LOG_TRUNCATED = auto()
    SIGNAL_ENQUEUED = auto()
    SIGNAL_CONSUMED = auto()
    DRAFT_HELD = auto()
    DRAFT_RESOLVED = auto()
    GOAL_REGISTERED = auto()
    GOAL_CONFLICT = auto()
    ARBITRATION_VERDICT = auto()
    REPAIR_STARTED = auto()
    REPAIR_REUSED = auto()
    WORKTREE_OPENED = auto()
    PR_OPENED = auto()
    PR_MERGED = auto()
    PR_REJECTED = auto()
    ROADMAP_CLAIMED = auto()
    ROADMAP_FINISHED = auto()
    ROADMAP_RELEASED = auto()
    ROADMAP_SPLIT = auto()
    ROADMAP_BLOCKED = auto()
    PURSUIT_CHANGED = auto()
    APPROVAL_REQUESTED = auto()
    APPROVAL_RESOLVED = auto()
    POLICY_CREATED = auto()
    POLICY_REVOKED = auto()
    TAINT_PROMOTED = auto()
    CROSS_BUILDING_TRANSFER = auto()
    CITY_HALTED = auto()
    BACKPRESSURE_SHED = auto()
    DIGEST_INVALIDATED = auto()
    ENDPOINT_ATTACHED = auto()
    ENDPOINT_PROBED = auto()
    ENDPOINT_LOST = auto()
    MODEL_SELECTED = auto()
    PROVIDER_DEGRADED = auto()
    LOGIN_STARTED = auto()
    EVAL_RUN = auto()
    ASSET_ARCHIVED = auto()
    CREDENTIAL_LENT = auto()
    SECRET_CAPTURED = auto()
    SECRET_EGRESS_BLOCKED = auto()
    FILE_DISCARDED = auto()
    DISCARD_RESTORED = auto()
    AUTONOMY_CHANGED = auto()
    WENT_BACK = auto()
    FILE_RESTORED = auto()
    GOVERNED_DOCUMENT_WRITTEN = auto()
    SPINE_DOCUMENT_WRITTEN = auto()
    RULES_CHANGED = auto()
    TOOLKIT_LINK_OPENED = auto()
    EMBEDDING_CALLED = auto()
    RERANK_CALLED = auto()
    ADVISER_ASKED = auto()
    ADVISER_ANSWERED = auto()
    ADVISER_FELL_BACK = auto()
    CACHE_RENEWED = auto()
    HARNESS_REPORTED = auto()
    HARNESS_ANSWERED = auto()
    REMOTE_OPENED = auto()
    REMOTE_CLOSED = auto()
    DEVICE_PAIRED = auto()
    DEVICE_REVOKED = auto()
    REMOTE_SESSION_STARTED = auto()
    DOCUMENT_WRITTEN = auto()
    PROPOSAL_OFFERED = auto()
    PROPOSAL_DECIDED = auto()
    PROPOSAL_WITHDRAWN = auto()
    RUN_POLICY_CHANGED = auto()
    SESSION_NAMED = auto()
    SKILL_AUDITED = auto()
    SIGNAL_WAIT_STARTED = auto()
    SIGNAL_WAIT_ENDED = auto()
    SIGNAL_LANDED = auto()
    SKILL_SHELVED = auto()
    PREFIX_HELD = auto()
