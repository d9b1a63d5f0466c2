"""The `llm_cassette` fixture. Pytest loads this in every project that has llmvendor, so it imports nothing early."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from llmvendor.testing import Cassette


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--llm-record", action="store_true", help="make real LLM calls, and rewrite the cassettes")


@pytest.fixture
def llm_cassette(request: pytest.FixtureRequest) -> Iterator[Cassette]:
    """Replays cassettes/MODULE/TEST.json beside the test's file."""
    from llmvendor.testing import Cassette

    name = re.sub(r"[^\w.-]+", "_", request.node.nodeid.partition("::")[2])
    path = request.path.parent / "cassettes" / request.path.stem / f"{name}.json"
    with Cassette(path, record=request.config.getoption("--llm-record")) as cassette:
        yield cassette
