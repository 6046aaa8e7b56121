"""Declares the scalars and unions that users name in their own annotations.

A type checker sees `Named[T, marker]` as `Annotated[T, marker]`, and so as plain `T`. At run time
the marker builds the annotation, in a form that keeps its checks even under FastAPI, which strips
the outermost `Annotated` from a parameter such as `command: sw.Command = Body()`.
"""

from typing import TYPE_CHECKING

__all__ = ["Named"]

if TYPE_CHECKING:
    from typing import Annotated as Named
else:

    class Named:
        def __class_getitem__(cls, arguments):
            inner, marker = arguments
            return marker.around(inner)
