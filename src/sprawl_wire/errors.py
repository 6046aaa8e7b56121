"""The one error that decoding, constructors and rules raise."""

from functools import partial

from ._codec import faults
from .frames.commands import OtherCommand
from .frames.envelope import ClientFrame
from .frames.refusal import ErrorCode, Refusal, Retry


class WireError(ValueError):
    """Input that was refused. It never holds the input, so it is safe to log and to send back.

    Attributes:
        code: the kind of refusal.
        action: what was tried, such as "read ClientFrame".
        path: a JSON pointer to what is wrong; empty when that is the whole input.
        cause: what is wrong there, in plain words.
        recovery: how to mend it, where the cause does not already say.
    """

    def __init__(
        self, code: ErrorCode, action: str, path: str, cause: str, recovery: str = ""
    ) -> None:
        super().__init__(code, action, path, cause, recovery)
        self.code = code
        self.action = action
        self.path = path
        self.cause = cause
        self.recovery = recovery

    @property
    def refusal(self) -> Refusal:
        """The frame to send back."""
        return Refusal(
            code=self.code,
            action=self.action,
            subject=f"{self.path or 'this input'}: {self.cause}",
            recovery=self.recovery or "Mend what the subject names, and send it again.",
            retry=Retry.NO,
        )

    def refusal_for(self, command: ClientFrame) -> Refusal:
        """The frame to send back, with the command's `idem`, if it has one, as `request`."""
        if isinstance(command, OtherCommand):
            idem = command.body.value().get("idem")
        else:
            idem = getattr(command, "idem", None)
        try:
            return self.refusal.model_copy(update={"request": idem})
        except WireError:  # An untyped body may hold anything.
            return self.refusal

    def __str__(self) -> str:
        return f"{self.refusal}. {self.recovery}" if self.recovery else str(self.refusal)


faults.report_with(partial(WireError, ErrorCode.E_WIRE_MISMATCH))
