"""Makes this process's callers wait their turn, in order, and deals with the ledgers for all of them at once.

The work is done in rounds, one at a time. A round sends each ledger one batch: what is owed, and the claims at the head
of the line. A caller runs a round itself when it can. The keeper, a thread that lives only while it has work, runs
those that would block an event loop, watches for room, and renews leases.
"""

from __future__ import annotations

import atexit
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from itertools import count, islice, takewhile
from queue import Empty, SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING

from llmvendor.errors import LLMError, StoreUnavailable
from llmvendor.executor.limits import policy
from llmvendor.executor.limits.account import Account, Book, books_of
from llmvendor.executor.limits.ledger import Denial
from llmvendor.executor.limits.overload import Pace
from llmvendor.executor.limits.stores import MEMORY, WouldBlock
from llmvendor.executor.limits.ticket import Ticket
from llmvendor.plan.limits import Limits
from llmvendor.plan.types import Plan
from llmvendor.support.forking import on_fork

if TYPE_CHECKING:
    from llmvendor.executor.runtime import Runtime, Signal

_MOST_CLAIMS = 128
_IDLE_SECONDS, _WAITING_SECONDS, _WATCHING_SECONDS = 0.25, 0.025, 0.004
"""How long the keeper sleeps: with no line, with one, and when another process may free a slot at any moment."""


class Gate:
    def __init__(self, books: tuple[Book, ...]) -> None:
        self._books = books
        self._shared = any(book.store is not MEMORY for book in books)
        self._start()
        on_fork(after_in_child=self._start)
        atexit.register(self._settle_at_exit)

    def _start(self) -> None:
        """A forked child has none of its parent's calls."""
        self.lock, self._round_lock = threading.RLock(), threading.RLock()
        self.accounts = [Account(book, self.lock) for book in self._books]
        self.line: OrderedDict[Ticket, None] = OrderedDict()
        self.flying: dict[Ticket, None] = {}
        self.denial: Denial | None = None
        """Why the first in line waits. None if it has not been asked for."""
        self._denier, self._denied_at = self.accounts[0], 0.0
        self._crowded = self._in_round = False
        self._pace, self._claims, self._usual_tokens = Pace(), _MOST_CLAIMS, 1
        self._listeners: list[Signal] = []
        self._bell: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, it is safe to use from a finalizer.
        self._keeper: threading.Thread | None = None
        self._name, self._numbers = os.urandom(6).hex(), count()

    def ticket(self, plan: Plan, cost: int, tokens: int = 0) -> Ticket:
        self._usual_tokens = tokens or 1
        return Ticket(self, f"{self._name}-{next(self._numbers)}", plan, cost, tokens)

    def has_room(self, limits: Limits) -> bool:
        """Whether a call like the last would go without waiting, as far as this process knows. It never blocks."""
        flying = list(self.flying)
        if self._crowded or (limits.concurrent and len(flying) + len(self.line) >= limits.concurrent):
            return False
        ledger, clock_ahead = self.accounts[0].last_seen
        tokens = self._usual_tokens + sum([each.tokens for each in flying]) if limits.tokens_per_minute else 0
        return not policy.rate_denial(ledger, time.time() + clock_ahead, limits, 1 + len(self.line), tokens)

    def join(self, ticket: Ticket) -> bool:
        """Whether a round is worth running for it."""
        with self.lock:
            rate, denial = ticket.limits.requests_per_minute, self.denial
            opens_at = self._denied_at + (denial.retry_after or 0) if denial else 0
            if rate and max(monotonic(), opens_at) + len(self.line) // rate * 60 > ticket.gives_up and self.line:
                raise ticket.too_late(Denial("maxrequestspermin", 60))
            self.line[ticket], ticket.waiting = None, True
            return denial is None

    def answer(self, ticket: Ticket, refusal: LLMError | None = None) -> None:
        """Takes a ticket out of the line, to go or be refused. The lock must be held."""
        if next(iter(self.line)) is ticket:
            self.denial = None
        ticket.refusal, ticket.waiting = refusal, False
        del self.line[ticket]
        self._crowded = self._crowded and bool(self.line)
        if refusal:
            for account in self.accounts:
                account.release(ticket.name)
        if ticket.signal:
            ticket.signal.set()

    def release(self, ticket: Ticket, cost: int, tokens: int) -> bool:
        """Whether there is anything for a round to do."""
        with self.lock:
            if ticket in self.line:
                self.answer(ticket)
            elif ticket in self.flying:
                del self.flying[ticket]
                if ticket.entered:
                    now = monotonic()
                    self._pace.ended(now, now - ticket.admitted_at, self._crowded)
            for account in self.accounts:
                account.release(ticket.name, cost, tokens, ticket.entered)
        if ticket.refusal and self.owes():
            self.ring()  # Nothing was spent, so the caller need not wait for a store that may be failing.
        return not ticket.refusal and self.owes()

    def owes(self) -> bool:
        return any(account.owed for account in self.accounts)

    def advance(self, runtime: Runtime, needed: Callable[[], bool]) -> bool:
        """Runs a round, unless another has done what was needed. Returns False if it is left to the keeper."""
        done = False
        if runtime.blocks:
            failures = self.accounts[-1].failures
            with self._round_lock:  # Callers that queued behind a store that hung do not each wait for it again.
                done = not needed() or (failures == self.accounts[-1].failures and self._round(may_block=True))
        elif self._round_lock.acquire(blocking=False):
            try:
                done = self._round(may_block=False)
            finally:
                self._round_lock.release()
        unkept = self._keeper is None and self._shared and (self.flying or self.owes())
        if not done or unkept or (self.line and self.denial is None):
            self.ring()
        return done or runtime.blocks

    async def next_round(self, signal: Signal) -> None:
        with self.lock:
            self._listeners.append(signal)
        self.ring()
        await signal.wait(30)

    def _round(self, may_block: bool) -> bool:
        if self._in_round:  # A stream that the garbage collector closed, in the middle of a round.
            return False
        try:
            self._in_round = True
            with self.lock:
                listeners, tickets = self._listeners[:], self._head_of_line()
            self._deal(tickets, may_block)
            with self.lock:
                del self._listeners[: len(listeners)]
            for signal in listeners:
                signal.set()
            return True
        except WouldBlock:
            return False
        finally:
            self._in_round = False

    def _head_of_line(self) -> list[Ticket]:
        if self._crowded and self.line:
            self._shed(monotonic())
        head = list(islice(self.line, self._claims))
        return head if len(head) < 2 else list(takewhile(lambda ticket: ticket.limits == head[0].limits, head))

    def _shed(self, now: float) -> None:
        """Refuses those at the head of the line who no longer have a fair chance."""
        self._pace.foresee(now, next(iter(self.line)), next(reversed(self.line)), len(self.line))
        while ticket := next(iter(self.line), None):
            timeout = max(ticket.timeout, ticket.limits.timeout)
            if ticket.has_time(now, self._pace.to_wait(now, timeout, len(self.line) - 1)):
                return
            self._pace.overloaded(now, ticket.timeout)
            self.answer(ticket, ticket.too_late(self.denial))

    def _deal(self, tickets: list[Ticket], may_block: bool) -> None:
        """A ticket needs every ledger's consent, and holds nothing in one while it waits for another."""
        denied: list[Ticket] = []
        denial = None
        for account in self.accounts:
            if not (tickets or account.has_business()):
                continue
            try:
                tickets, verdict = account.send(tickets, may_block)
            except StoreUnavailable as error:
                with self.lock:
                    for ticket in list(self.line) if tickets else ():
                        self.answer(ticket, StoreUnavailable(str(error), False))
                tickets = []
                continue
            if verdict.denial:
                tickets, denied = tickets[: verdict.admitted], tickets[verdict.admitted :]
                denial, self._denier = verdict.denial, account
        with self.lock:
            for ticket in tickets:
                self._admit(ticket)
            for ticket in denied:
                self.accounts[0].release(ticket.name)
            if denial:
                self._deny(denied[0], denial)
            if denial or tickets:
                self._claims = min(_MOST_CLAIMS, 2 * len(tickets) + 4)
        if denial and self._denier is not self.accounts[0]:
            with suppress(StoreUnavailable):
                self.accounts[0].send([], may_block)

    def _admit(self, ticket: Ticket) -> None:
        if not ticket.waiting:
            return
        now = ticket.admitted_at = monotonic()
        if self._crowded and not ticket.has_time(now, self._pace.to_send(ticket.timeout)):
            self.answer(ticket, ticket.too_late(None))
        else:
            self.flying[ticket] = None
            self.answer(ticket)

    def _deny(self, ticket: Ticket, denial: Denial) -> None:
        if not ticket.waiting:
            return
        now = monotonic()
        if denial.reason == "costceiling":
            self.answer(ticket, ticket.over_ceiling(denial))
        elif denial.retry_after and now + denial.retry_after > ticket.gives_up:
            self.answer(ticket, ticket.too_late(denial))
        else:
            if not self._crowded:
                self._pace.line_formed()
            self.denial, self._denied_at, self._crowded = denial, now, True

    def ring(self) -> None:
        """Wakes the keeper, or starts it."""
        with self.lock:
            self._bell.put(None)
            if self._keeper is None or not self._keeper.is_alive():
                keeper = threading.Thread(target=self._keep, name="llmvendor limits", daemon=True)
                keeper.start()
                self._keeper = keeper

    def _keep(self) -> None:
        tidied = monotonic()
        while True:
            rung = self._sleep()
            if monotonic() - tidied >= _IDLE_SECONDS:
                tidied = monotonic()
                self._release_overdue()
            if not rung and not self.line:
                for book in self._books:
                    book.store.rest(book.key)
            with self._round_lock:
                if self._round_is_due() and self._round(may_block=True) and self.line and self.denial is None:
                    self._bell.put(None)
            with self.lock:
                if not (rung or self.line or self.owes() or (self._shared and self.flying)) and self._bell.empty():
                    self._keeper = None
                    return

    def _sleep(self) -> bool:
        """Returns whether the bell was rung."""
        seconds, denial = _WAITING_SECONDS if self.line else _IDLE_SECONDS, self.denial
        if denial and denial.retry_after is None and self._denier.book.store is not MEMORY:
            seconds = _WATCHING_SECONDS
        try:
            self._bell.get(timeout=seconds)
        except Empty:
            return False
        while not self._bell.empty():
            self._bell.get()
        return True

    def _release_overdue(self) -> None:
        """A stream that nobody reads or closes loses its slot once its time is up, and is charged in full."""
        with self.lock:
            now = monotonic()
            for ticket in [ticket for ticket in list(self.flying) if ticket.deadline + 1 < now]:
                self.release(ticket, *((ticket.cost, ticket.tokens) if ticket.entered else (0, 0)))

    def _round_is_due(self) -> bool:
        with self.lock:
            head = self._head_of_line()[:1]
        if self._listeners or any(account.has_business(waiting=bool(head)) for account in self.accounts):
            return True
        if not head or self.denial is None or monotonic() - self._denied_at > policy.PLACE_SECONDS / 2:
            return bool(head)
        try:
            return self._denier.book.store.worth_asking(self._denier.book.key, self._denier.batch(head))
        except StoreUnavailable:
            return True

    def _settle_at_exit(self) -> None:
        if self._shared and self.owes():
            with self._round_lock:
                self._deal([], may_block=True)


_gates: dict[tuple[Book, ...], Gate] = {}


def gate_for(plan: Plan, store_url: str | None) -> Gate:
    books = books_of(plan, store_url)
    return _gates.get(books) or _gates.setdefault(books, Gate(books))
