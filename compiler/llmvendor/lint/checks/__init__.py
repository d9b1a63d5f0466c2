"""The rules that look at a resolved descriptor. Rules about syntax live with the parsers that apply them."""

from llmvendor.lint.checks import credentials, definition, endpoint, headers, limits, models, reply, request, template
from llmvendor.lowering.resolve import Resolved


def run_checks(resolved: Resolved) -> None:
    credentials.check(resolved)
    fits_family = endpoint.check(resolved)
    headers.check(resolved, fits_family)
    template.check(resolved)
    if fits_family:
        request.check(resolved)
        reply.check(resolved)
    models.check(resolved, fits_family)
    limits.check(resolved)
    definition.check(resolved)
