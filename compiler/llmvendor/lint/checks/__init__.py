"""The rules that look at a resolved descriptor. Rules about syntax live with the parsers that apply them."""

from llmvendor.lint.checks import (
    credentials,
    definition,
    endpoint,
    gateways,
    headers,
    limits,
    models,
    needs,
    prices,
    reply,
    template,
    tls,
)
from llmvendor.lint.checks.body_part import written_body
from llmvendor.lint.checks.call import CallCheck
from llmvendor.lowering.resolve import Resolved


def run_checks(resolved: Resolved) -> CallCheck:
    """Each check returns what later ones need to know, so that they do not report its findings in other words."""
    misplaced_keys = credentials.check(resolved)
    of_endpoint = endpoint.check(resolved)
    headers.check(resolved, of_endpoint.fits_family)
    gateways.check(resolved)
    tls.check(resolved)
    of_template = template.check(resolved, of_endpoint.well_formed)
    usable_models = models.check(resolved, of_endpoint.fits_family, of_endpoint.sound)
    body = written_body(resolved)
    call = CallCheck(of_endpoint, of_template, misplaced_keys | of_template.reported)
    call.run(resolved, body, usable_models)
    if of_endpoint.fits_family:
        reply.check(resolved)
    if of_endpoint.fits_family and of_template.usable:
        needs.check(resolved, body)
    prices.check(resolved)
    limits.check(resolved, of_template.usable)
    definition.check(resolved, of_endpoint.well_formed and of_template.usable and of_template.has_prompt)
    return call
