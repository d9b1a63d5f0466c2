"""The body of a plain call, against its models and its API."""

from msgspec import Struct

from llmvendor.diagnostics.source import Span
from llmvendor.lint.checks import model_settings, request
from llmvendor.lint.checks.body_part import Written
from llmvendor.lint.checks.endpoint import EndpointVerdict
from llmvendor.lint.checks.template import TemplateVerdict
from llmvendor.lowering.models import KnownModel
from llmvendor.lowering.resolve import Resolved


class CallCheck(Struct, frozen=True):
    """Holds what a connection's earlier checks found, as a route runs it again with its own model and values."""

    endpoint: EndpointVerdict
    template: TemplateVerdict
    reported: set[Span]

    def run(self, resolved: Resolved, body: Written, models: list[KnownModel]) -> None:
        refused_by_model = model_settings.check(resolved, body, models)
        if self.endpoint.fits_family:
            request.check(resolved, body, self.template, self.reported, refused_by_model)
