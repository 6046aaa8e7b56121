"""Decides after each failure of one request: wait and send again, change account, or give up."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..._codec import RawJson
from ...errors import ErrorCode, WireError
from ...frames.refusal import AccountStep, Refusal, Retry
from ...frames.tuning import AccountRetries, EndpointTuning
from ..providers.failures import CALL

_FIRST_WAIT_MS, _LONGEST_WAIT_MS = 500, 60_000
_MOST_BILLED_FAILURES = 3
_REPORTED = RawJson.of({"kind": "reported"})  # An error inside a 2xx response.
_EXHAUSTED = ErrorCode.E_PROVIDER_ACCOUNTS_EXHAUSTED
_CHECK_ACCOUNTS = "Check the accounts' keys and credit."


@dataclass(frozen=True, slots=True)
class Again:
    """Send the request again, to `Attempts.endpoint`, after this wait."""

    wait_ms: int


class Retries:
    """Counts the sends of one request. `Endpoint.attempts` explains the arguments.

    Attributes:
        account: the id of the account to use now; None if the endpoint has no accounts.
    """

    def __init__(
        self,
        tuning: EndpointTuning,
        usable: Iterable[str] | None,
        held: str | None,
        max_wait_ms: int | None,
        random: Callable[[], float],
    ) -> None:
        if isinstance(usable, str):
            raise TypeError("usable is a collection of account ids, not one id")
        self.account: str | None = None
        self._tuning, self._max_wait_ms, self._random = tuning, max_wait_ms, random
        self._sends = self._sends_on_account = self._billed_failures = self._waited_ms = 0
        self._backoff_ms = _FIRST_WAIT_MS
        accounts = [account.id for account in tuning.accounts or ()]
        self._has_several = len(accounts) > 1
        allowed = set(accounts if usable is None else usable)
        self._untried = [account for account in accounts if account in allowed]
        if self._untried:
            self._switch_to(held if held in self._untried else self._untried[0])
        elif accounts:
            cause = "no account is usable"
            raise WireError(_EXHAUSTED, CALL, "/tuning/accounts", cause, _CHECK_ACCOUNTS)

    def after(self, failure: Refusal) -> Again | Refusal:
        """Count a send that failed. Gives `Again`, or the `Refusal` to give up with.

        That is `failure` itself, or `E_PROVIDER_ACCOUNTS_EXHAUSTED` once every account is tried.
        """
        self._billed_failures += failure.retry is Retry.UNKNOWN or failure.provider == _REPORTED
        self._sends += 1
        self._sends_on_account += 1
        wait_ms = max(self._next_backoff_ms(), failure.retry_after_ms or 0)
        may_repeat = failure.retry is not Retry.NO and self._has_spare(wait_ms)
        # A send whose fate is unknown may have been billed, so no other account pays for it too.
        may_switch = self._has_several and failure.retry is not Retry.UNKNOWN
        switch = may_switch and (
            failure.account is AccountStep.ADVANCE
            or (failure.retry is Retry.YES and not may_repeat)
        )

        if switch and not self._untried:
            cause = f"every usable account failed, the last with {failure.subject}"
            error = WireError(_EXHAUSTED, CALL, "/tuning/accounts", cause, _CHECK_ACCOUNTS)
            return error.refusal.model_copy(update={"provider": failure.provider})
        limit = self._tuning.request_max_retries
        if not (switch or may_repeat) or (limit is not None and self._sends > limit):
            return failure
        if switch:
            self._switch_to(self._untried[0])
            return Again(0)
        self._waited_ms += wait_ms
        return Again(wait_ms)

    def _has_spare(self, wait_ms: int) -> bool:
        """Whether this account may have another send, after this wait."""
        retries = 1 if self._tuning.account_retries is AccountRetries.ONE else 2
        if self._has_several and self._sends_on_account > retries:
            return False
        if self._tuning.request_max_retries is not None:  # A person's limit replaces our two.
            return True
        in_time = self._max_wait_ms is None or self._waited_ms + wait_ms <= self._max_wait_ms
        return in_time and self._billed_failures < _MOST_BILLED_FAILURES

    def _switch_to(self, account: str) -> None:
        self._untried.remove(account)
        self.account, self._sends_on_account, self._backoff_ms = account, 0, _FIRST_WAIT_MS

    def _next_backoff_ms(self) -> int:
        """It doubles, and has a random part so that callers who failed together spread out."""
        backoff = self._backoff_ms
        self._backoff_ms = min(backoff * 2, _LONGEST_WAIT_MS)
        return backoff + int(self._random() * backoff / 2)
