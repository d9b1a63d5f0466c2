"""The body, against the <field> facts of the user's vendor files and the shipped ones."""

from itertools import islice
from typing import Any

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.path_tokens import PathError
from llmvendor.descriptor.structure import BAD_VALUE
from llmvendor.diagnostics.rule import Rule
from llmvendor.knowledge.facts import Dossier, Fact, bearing_on, shipped_bearing_on
from llmvendor.knowledge.limits import LIMITS, broken_limits, kinds_fitting, matcher, spelt
from llmvendor.knowledge.shapes import camel_case
from llmvendor.lint.checks.body_part import Written
from llmvendor.lint.checks.fact_conditions import Circumstances, clauses, in_words, is_one_of
from llmvendor.lint.checks.field_rules import (
    FIELD_VALUE,
    UNKNOWN_FIELD,
    UNSUPPORTED_FIELD,
    limit_words,
    type_words,
    vendor_title,
)
from llmvendor.lint.checks.template import FIGHTS_EXECUTOR
from llmvendor.lowering.build import default_max_tokens
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.paths import Location
from llmvendor.plan.template import holes_in
from llmvendor.support.spelling import squashed

_VERBS = {"ignored": "ignores", "refused": "refuses", "deprecated": "may refuse"}
_PARSERS = {"pattern": matcher, "keys": matcher, "among": clauses, "beside": clauses, "without": clauses}


def own_facts(resolved: Resolved) -> list[Fact]:
    """Those in vendor files, the latest first. One that cannot be read is reported and left out."""
    facts = []
    for fact in reversed(resolved.vendor.field_facts):
        element = fact.element
        for attribute, parse in _PARSERS.items():
            try:
                if attribute in element.attributes:
                    parse(element.get(attribute))
            except (PathError, ValueError) as error:
                help = error.help if isinstance(error, PathError) else "write a regular expression with no look-around"
                resolved.findings.add(BAD_VALUE, element.value_span(attribute), f"{attribute} cannot be read", help)
                break
        else:
            facts.append(Fact(element.attributes, fact.routes))
    return facts


def _squashed_names(tree: Any) -> frozenset[str]:
    """Of the fields at any depth."""
    names: set[str] = set()
    pending = [tree]
    for value in pending:
        if isinstance(value, dict):
            names.update(value)
            pending += value.values()
        elif isinstance(value, list):
            pending += value
    return frozenset(map(squashed, names))


class Verdicts:
    """What facts have decided, on which later facts and the shape have no say."""

    def __init__(self) -> None:
        self.settled: set[Location] = set()
        """Accepted or reported, with all that is inside."""
        self.limits: set[tuple[Location, str]] = set()
        self.nested: list[tuple[Location, Any, str]] = []
        """The values that hold fields of another API, each with that API's shape."""

    def holders(self) -> set[Location]:
        """The places with something settled inside them."""
        return {place[:depth] for place in self.settled for depth in range(len(place))}

    def cover(self, location: Location, limit: str = "") -> bool:
        return (location, limit) in self.limits or any(
            location[:depth] in self.settled for depth in range(len(location) + 1)
        )


class FactCheck:
    def __init__(self, resolved: Resolved, body: Written, at: Location, tree: Any, around: Circumstances) -> None:
        """`tree` is the object `at` a place in the body."""
        self._resolved, self._body, self._at, self._tree, self._around = resolved, body, at, tree, around

    def apply(self, own: list[Fact], known: Dossier, verdicts: Verdicts) -> None:
        if not (own or known.facts):
            return
        written = [name for name in self._tree if self._body.part_at((*self._at, name))]
        fields, names = frozenset((*written, *map(camel_case, written))), _squashed_names(self._tree)
        for fact in (*bearing_on(own, fields, names), *shipped_bearing_on(known, fields, names)):
            depends_on_body = fact.get("beside") or fact.get("without") or fact.get("is") == "required"
            if (self._body.whole or not depends_on_body) and self._around.hold_for(fact):
                self._apply(fact, verdicts)

    def _apply(self, fact: Fact, verdicts: Verdicts) -> None:
        if fact.get("is") == "required":
            self._require(fact, verdicts)
            return
        only = fact.words("only")
        seen: set[str] = set()
        selected = self._around.select(self._tree, fact.routes)
        for count, (inner, value) in enumerate(selected, 1):
            location = (*self._at, *inner)
            if verdicts.cover(location) or (only and not is_one_of(value, only)):
                continue
            if not inner or not self._around.hold_at(fact, inner):
                continue
            if fact.get("shape"):
                verdicts.nested.append((location, value, fact.get("shape")))
            elif fault := self._crowding(fact, value, count, seen):
                self._report(FIELD_VALUE, fact, location, f'"{path_text(location)}" {fault[0]}', fault[1])
                verdicts.settled.add(location)
            elif self._judge(fact, location, value, verdicts):
                verdicts.settled.add(location)

    def _require(self, fact: Fact, verdicts: Verdicts) -> None:
        for route in fact.routes:
            for inner, owner in self._around.select(self._tree, (route[:-1],)):
                location, lacks = (*self._at, *inner), not self._around.select(owner, (route[-1:],))
                wanted = (*location, str(route[-1]))
                if not isinstance(owner, dict) or verdicts.cover(wanted):
                    continue
                if lacks and self._around.hold_at(fact, (*inner, "")):
                    message = f'{path_text(location)} lacks "{route[-1]}"'
                    self._report(UNKNOWN_FIELD, fact, location, message, f'add "{route[-1]}"')
                    verdicts.settled.add(wanted)

    def _crowding(self, fact: Fact, value: Any, count: int, seen: set[str]) -> tuple[str, str] | None:
        """What is wrong with a value among the others that the fact selects."""
        if count - 1 == (most := fact.number("maxcount")):
            return "is one too many", f"keep at most {most:g}"
        if fact.flag("unique"):
            if spelt(value) in seen:
                return f"repeats {spelt(value)}", "make each one different"
            seen.add(spelt(value))
        return None

    def _judge(self, fact: Fact, location: Location, value: Any, verdicts: Verdicts) -> bool:
        """Whether the fact settles the place."""
        treatment, name = fact.get("is"), path_text(location)
        if treatment in ("", "accepted"):
            if fault := value is not None and self._value_fault(fact, location, value, verdicts):
                self._report(FIELD_VALUE, fact, location, f'"{name}" {fault[0]}', fault[1])
            return bool(fault) or treatment == "accepted"
        may_be_fine = fact.get("values") or treatment in ("deprecated", "unreadable")
        null_is_fine = may_be_fine or fact.get("beside") or fact.get("without")
        is_hole = isinstance(value, str) and holes_in(value)
        if is_one_of(value, fact.words("values")) or (is_hole and may_be_fine) or (value is None and null_is_fine):
            return False
        if treatment == "unreadable":
            part = self._body.part_at(location)
            if part and part.kind != "streaming":
                message = f'the template sets "{name}", which the executor cannot work with'
                self._report(FIGHTS_EXECUTOR, fact, location, message, "remove it", on_key=True)
            return True
        subject = f'{spelt(value)} as "{name}"' if fact.get("only") else f'"{name}"'
        message = f"{vendor_title(self._resolved)} {_VERBS[treatment]} {subject}"
        self._report(UNSUPPORTED_FIELD, fact, location, message, "remove it", on_key=not fact.get("only"))
        return True

    def _value_fault(self, fact: Fact, location: Location, value: Any, verdicts: Verdicts) -> tuple[str, str] | None:
        """What is wrong, and what to do."""
        if isinstance(value, str) and holes_in(value):
            return None
        # The shape checks the type of every field that it has.
        numeric = fact.get("is") and fact.get("min")
        if (kinds := fact.words("type") or (numeric and ["number"])) and set(kinds).isdisjoint(kinds_fitting(value)):
            return f"must be {type_words(tuple(kinds))}", f"write {type_words(tuple(kinds))}"
        broken = [limit for limit in broken_limits(value, fact.form) if not verdicts.cover(location, limit)]
        verdicts.limits |= {(location, limit) for limit in (*LIMITS, "type") if fact.get(limit)}
        if broken:
            return limit_words(broken[0], fact.form, value)
        if fact.flag("belowlimit") and type(value) is int and value >= (limit := default_max_tokens(self._resolved)):
            help = f"lower it, or raise {path_text(self._resolved.vendor.limit_at)}"
            return f"must be less than the limit on output tokens, which is {limit}", help
        for clause in clauses(fact.get("among")):
            names = self._around.names(clause, location[len(self._at) :])
            if names and spelt(value) not in names and not holes_in(list(names)):
                help = f"write one of {', '.join(islice(names, 20))}"
                return f'names {spelt(value)}, which is not in "{path_text(clause.routes[0])}"', help
        return None

    def _report(
        self, rule: Rule, fact: Fact, location: Location, message: str, help: str, on_key: bool = False
    ) -> None:
        if not (part := self._body.part_at(location)):
            return
        help = fact.get("help") or help
        instead = help.removeprefix("write ")
        self._resolved.findings.add(
            rule,
            part.key_span(location) if on_key else part.span(location),
            message + in_words(fact),
            help,
            note=fact.citation,
            fix=instead if on_key and instead.isidentifier() and not self._has(location[:-1], instead) else None,
            certain=self._resolved.on_vendor_host and fact.get("is") != "deprecated" and not fact.flag("uncertain"),
        )

    def _has(self, owner: Location, name: str) -> bool:
        return bool(self._around.select(self._body.tree, ((*owner, name),)))
