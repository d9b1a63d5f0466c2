"""The models that a connection is known to call, wherever it names them."""

import re

from llmvendor.lowering.build import fixed_model
from llmvendor.lowering.models import KnownModel, know_model
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.url_models import model_in_path


def models_in_use(resolved: Resolved) -> dict[str, KnownModel]:
    """The listed ones, or else the one that the body or the URL names outright."""
    if resolved.known:
        return resolved.known
    name = fixed_model(resolved) or _in_url(resolved)
    return (
        {name: know_model(name, resolved.vendor, resolved.on_vendor_host)} if re.fullmatch(r"[\w.:/@-]+", name) else {}
    )


def _in_url(resolved: Resolved) -> str:
    path = resolved.url.path if resolved.url else ""
    return "" if "%model%" in path else model_in_path(path, resolved.vendor) or model_in_path(path, resolved.base)
