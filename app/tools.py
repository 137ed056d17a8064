"""The toolkit as LangChain tools."""

import functools
import os
from collections.abc import Callable
from typing import Any, Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel

from ..api.options import ModelOptions
from ..core.errors import GoalsortError
from ..core.settings import explain
from .toolkit import Toolkit, for_an_agent


def make_tools(root: str | os.PathLike[str] = ".", **options: Unpack[ModelOptions]) -> list[BaseTool]:
    """discover, apply, show, explain, edit and judge, each prefixed `goalsort_`. They keep to the folder `root`."""
    kit = Toolkit(root, **options)
    return [_tool(method) for method in (kit.discover, kit.apply, kit.show, kit.explain, kit.edit, kit.judge)]


def _tool(method: Callable[..., BaseModel]) -> BaseTool:
    @functools.wraps(method)
    def call(**arguments: Any) -> Any:
        try:
            return method(**arguments).model_dump_json(exclude_none=True)
        except GoalsortError as error:
            raise ToolException(for_an_agent(error)) from None

    return StructuredTool.from_function(
        call,
        name=f"goalsort_{method.__name__}",
        handle_tool_error=True,
        handle_validation_error=lambda error: f"Fix these arguments: {explain(error)}",  # pyright: ignore[reportArgumentType]
    )
