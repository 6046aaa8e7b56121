"""What a model's `generation` row means: the sampling parameters to send, and which are taken."""

from ...errors import invalid
from ...frames.model_facts import ParameterAnswer, ParameterSource
from ...frames.tuning import GenerationSupport, ModelGeneration, ParameterSupport
from .overrides import override_value

_USE = "use a generation setting"
_UNKNOWN = ParameterAnswer(support=ParameterSupport.UNKNOWN)
_STATED = {
    (support, source): ParameterAnswer(support=support, source=source)
    for support in ParameterSupport
    for source in ParameterSource
}


def support_for(parameter: str, row: ModelGeneration, preset: GenerationSupport) -> ParameterAnswer:
    """What the person states in the row, even `unknown`; else what the preset table does."""
    if stated := getattr(row.support, parameter):
        return _STATED[stated, ParameterSource.PERSON]
    if stated := getattr(preset, parameter):
        return _STATED[stated, ParameterSource.PRESET]
    return _UNKNOWN


def settings_of(path: str, row: ModelGeneration, preset: GenerationSupport) -> dict[str, float]:
    """The row's settings as numbers, or `WireError`. `path` is where the row sits, for errors."""
    settings = {}
    for parameter, text in row.settings:
        if text is None:
            continue
        where, value = f"{path}/settings/{parameter}", override_value(text)
        if parameter == "top_k" and not (type(value) is int and value >= 0):
            raise invalid(_USE, where, "it is no whole number from 0 up", "Write one such as 40.")
        if type(value) not in (int, float):
            raise invalid(_USE, where, "it is not a JSON number", "Write one such as 0.7.")
        answer = support_for(parameter, row, preset)
        if answer.support is ParameterSupport.UNSUPPORTED:
            who = "this row" if answer.source is ParameterSource.PERSON else "the preset table"
            recovery = "Clear the setting, or state in the row that it is supported."
            raise invalid(_USE, where, f"{who} calls it unsupported", recovery)
        settings[parameter] = value
    return settings
