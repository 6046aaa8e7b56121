"""Decides after each failure of one request: wait and send again, change account, or give up."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...errors import ErrorCode, WireError
from ...frames.refusal import AccountStep, Refusal, Retry
from ...frames.tuning import AccountRetries
from ..providers.failures import CALL

if TYPE_CHECKING:
    from .endpoint import Endpoint

_FIRST_WAIT_MS, _LONGEST_WAIT_MS = 500, 60_000


@dataclass(frozen=True, slots=True)
class Again:
    """Send the request again, to `Attempts.endpoint`, after this wait."""

    wait_ms: int


class Attempts:
    """The sends of one request, from the first to its answer. Get one from `Endpoint.attempts`.

    Attributes:
        endpoint: the endpoint, with the credential to use now.
    """

    def __init__(
        self,
        endpoint: "Endpoint",
        usable: Iterable[str] | None,
        held: str | None,
        random: Callable[[], float],
    ) -> None:
        if isinstance(usable, str):
            raise TypeError("usable is a collection of account ids, not one id")
        self.endpoint = endpoint
        self._random = random
        self._sends = self._sends_on_account = 0
        self._backoff_ms = _FIRST_WAIT_MS
        accounts = [account.id for account in endpoint.tuning.accounts or ()]
        self._has_several = len(accounts) > 1
        allowed = set(accounts if usable is None else usable)
        self._untried = [account for account in accounts if account in allowed]
        if accounts and not self._untried:
            raise _exhausted("no account is usable")
        if accounts:
            self._switch_to(held if held in self._untried else self._untried[0])

    @property
    def account(self) -> str | None:
        """The id of the account to use now; None if the endpoint has no accounts."""
        return self.endpoint.account

    def after(self, failure: Refusal) -> Again | Refusal:
        """Count a send that failed. Gives `Again`, or the `Refusal` to give up with.

        That is `failure` itself, or `E_PROVIDER_ACCOUNTS_EXHAUSTED` once every account is tried.
        """
        self._sends += 1
        self._sends_on_account += 1
        retries = 1 if self.endpoint.tuning.account_retries is AccountRetries.ONE else 2
        has_spare = self._sends_on_account <= retries
        if not self._has_several:
            again, switch = failure.retry is not Retry.NO, False
        elif failure.retry is Retry.UNKNOWN:
            # It may have been billed, so it is never sent to another account as well.
            again, switch = has_spare, False
        elif failure.account is AccountStep.ADVANCE:
            again, switch = True, True
        else:
            again, switch = failure.retry is Retry.YES, not has_spare

        if not again:
            return failure
        if switch and not self._untried:
            error = _exhausted(f"every usable account failed, the last with {failure.subject}")
            return error.refusal.model_copy(update={"provider": failure.provider})
        limit = self.endpoint.request_max_retries
        if limit is not None and self._sends > limit:
            return failure
        if switch:
            self._switch_to(self._untried[0])
            return Again(0)
        return Again(max(self._next_wait_ms(), failure.retry_after_ms or 0))

    def _switch_to(self, account: str) -> None:
        self._untried.remove(account)
        self.endpoint = self.endpoint.with_account(account)
        self._sends_on_account, self._backoff_ms = 0, _FIRST_WAIT_MS

    def _next_wait_ms(self) -> int:
        """It doubles, and has a random part so that callers who failed together spread out."""
        backoff = self._backoff_ms
        self._backoff_ms = min(backoff * 2, _LONGEST_WAIT_MS)
        return backoff + int(self._random() * backoff / 2)


def _exhausted(cause: str) -> WireError:
    code, recovery = ErrorCode.E_PROVIDER_ACCOUNTS_EXHAUSTED, "Check the accounts' keys and credit."
    return WireError(code, CALL, "/tuning/accounts", cause, recovery)
