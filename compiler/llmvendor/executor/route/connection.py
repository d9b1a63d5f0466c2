"""A route, as the connection that programs hold."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from random import Random
from typing import NoReturn

from llmvendor.errors import ConfigError, InvalidRequest, LLMError
from llmvendor.executor.connection import Connection, Suppliers
from llmvendor.executor.http.transport import Transport
from llmvendor.executor.options import Options
from llmvendor.executor.route.call import RouteCall
from llmvendor.executor.route.health import Health
from llmvendor.executor.runtime import Runtime
from llmvendor.executor.session import not_connected
from llmvendor.messages.request import Request
from llmvendor.messages.response import MemberStatus, Preview, Stats
from llmvendor.messages.turn import AssistantTurn
from llmvendor.plan.route import RoutePlan


class RouteConnection(Connection):
    def __init__(
        self,
        plan: RoutePlan,
        *,
        credentials: Suppliers | None = None,
        store: str | None = None,
        transport: Transport | None = None,
    ) -> None:
        suppliers = _by_member(plan, credentials)
        self._plan = plan
        self._connections = {
            each.name: Connection(
                each,
                credentials=suppliers.get(each.name),
                store=store if each.limits.uses_store else None,
                transport=transport,
            )
            for each in plan.connections
        }
        self.health = [Health(member, self._connections[member.connection]._session) for member in plan.members]
        self.chance = Random()
        self._options = Options.of(plan.limits)
        self._errors: list[LLMError | None] = [None]
        """The last error, where views see it too."""

    @property
    def plan(self) -> RoutePlan:
        return self._plan

    @property
    def model(self) -> str | None:
        """That of the first member."""
        return self.health[0].binding.model

    @property
    def has_resolved_secret(self) -> bool:
        keyed = [each for each in self._connections.values() if each.has_resolved_secret or each.plan.http.key_ref]
        return bool(keyed) and all(each.has_resolved_secret for each in keyed)

    @property
    def connected(self) -> bool:
        return self.health[0].session.transport is not None

    @property
    def last_error(self) -> LLMError | None:
        return self._errors[0]

    def _noted(self, error: LLMError) -> LLMError:
        self._errors[0] = error
        return error

    def _bind(self, model: str) -> NoReturn:
        raise self._noted(InvalidRequest(f"{self._plan.name!r} is a route, whose members each have their own model"))

    def _keyed_headers(self) -> set[str]:
        return {name for each in self._connections.values() for name in each._keyed_headers()}

    def masked(self, text: str) -> str:
        for connection in self._connections.values():
            text = connection.masked(text)
        return text

    def connect(self) -> None:
        """Checks every member's secret, so that a fallback does not fail on the day that it is needed."""
        try:
            for connection in self._connections.values():
                connection.connect()
        except LLMError as error:
            self.reset()
            self._noted(error)
            raise
        self._errors[0] = None

    def reset(self) -> None:
        for connection in self._connections.values():
            connection.reset()

    def stats(self) -> Stats:
        each = [connection.stats() for connection in self._connections.values()]
        counts = ("bytes_sent", "bytes_received", "request_count", "tokens_in", "tokens_out", "reply_chunks")
        costs = [stats.cost for stats in each if stats.request_count] or [each[0].cost]
        cost = None if None in costs else round(sum(filter(None, costs)), 9)
        sums = {name: sum(getattr(stats, name) for stats in each) for name in counts}
        return Stats(uptime_ms=each[0].uptime_ms, cost=cost, ended=each[0].ended, **sums)

    def members(self) -> tuple[MemberStatus, ...]:
        return tuple(health.status() for health in self.health)

    def preview(self, request: Request | str, *, stream: bool = False) -> Preview:
        """For the member that holds the conversation, else for the first that can express the request."""
        refusals = []
        for health in filter(None, (self._home(request), *self.health)):
            member = self._connections[health.member.connection]._view(_binding=health.binding, _options=self._options)
            try:
                return member.preview(request, stream=stream)
            except InvalidRequest as error:
                refusals.append(error)
        raise refusals[0]

    def _home(self, request: Request | str) -> Health | None:
        """The member of the pool that wrote the conversation's last turn, and so has it in its cache."""
        turns = request.turns if isinstance(request, Request) and type(request.turns) is tuple else ()
        last = next((turn for turn in reversed(turns) if isinstance(turn, AssistantTurn)), None)
        if last is None:
            return None
        return next((each for each in self.health if not each.member.tier and each.wrote(last)), None)

    def _call(self, request: Request | str, streaming: bool, runtime: Runtime) -> RouteCall:
        if not self.connected:
            raise self._noted(not_connected(self._plan.name))
        return RouteCall(self, self._home(request), request, streaming, runtime, self._options)


def _by_member(plan: RoutePlan, credentials: Suppliers | None) -> Mapping[str, Callable[[], str]]:
    names = [each.name for each in plan.connections]
    if credentials is None:
        return {}
    if not isinstance(credentials, Mapping) or not credentials.keys() <= set(names):
        raise ConfigError(
            "on a route, credentials= maps members' names to functions, so that no token reaches another vendor; "
            f"the members of {plan.name!r} are: {', '.join(names)}"
        )
    return credentials
