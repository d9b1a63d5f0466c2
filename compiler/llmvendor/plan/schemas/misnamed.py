"""A class ignores keys that it does not know, so a field that the model misnamed would silently take its default."""

import re

from llmvendor.plan.schemas.tree import Node, walk

_OTHER_RULES = frozenset({"additionalProperties", "patternProperties", "unevaluatedProperties", "if"})


def refuse_misnamed(tree: Node) -> None:
    """Closes each object, for a value that has none of its fields or that spells an optional one in another way."""
    for node in [node for _, node in walk(tree) if node.get("properties") and _OTHER_RULES.isdisjoint(node)]:
        names = list(node["properties"])
        if optional := [name for name in names if name not in node.get("required", ())]:
            known = {"enum": names}
            misspelt = {"pattern": f"^(?:{'|'.join(map(_spellings, optional))})$", "not": known}
            node["if"] = {"anyOf": [{"propertyNames": {"not": known}}, {"not": {"propertyNames": {"not": misspelt}}}]}
            node["then"] = {"properties": dict.fromkeys(names, True), "additionalProperties": False}


def _spellings(name: str) -> str:
    """A pattern by which `first_name` is also `FirstName` and `first name`."""
    letters = [f"(?:{letter.lower()}|{letter.upper()})" for letter in re.findall(r"[^\W_]", name)]
    return "[-_ ]*".join(["", *letters, ""])
