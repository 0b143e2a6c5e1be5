"""Rules as callers have them, and as the wire has them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import proto
from ._columns import name_of, names, number_of

_KINDS = names(proto.RuleKind)


@dataclass(frozen=True)
class Rule:
    """An extra rule, such as `Rule("cage", cells=[0, 1], value=3)`. Cells count from 0."""

    kind: str
    cells: Sequence[int] = ()
    value: int = 0
    digits: Sequence[int] = ()


OneRule: TypeAlias = Rule | str | Mapping[str, Any]
Rules: TypeAlias = OneRule | Iterable[OneRule]


def rules_to_wire(rules: Rules) -> list[proto.Rule]:
    listed: Iterable[OneRule] = [rules] if isinstance(rules, Rule | str | Mapping) else rules
    return [_to_wire(rule) for rule in listed]


def _to_wire(rule: OneRule) -> proto.Rule:
    if not isinstance(rule, Rule):
        rule = Rule(rule) if isinstance(rule, str) else Rule(**rule)
    return proto.Rule(
        kind=number_of("rules", proto.RuleKind, rule.kind),
        cells=np.ravel(list(rule.cells)).tolist(),
        value=rule.value,
        digits=list(rule.digits),
    )


def rule_from_wire(rule: proto.Rule) -> Rule:
    return Rule(name_of(_KINDS, rule.kind), tuple(rule.cells), rule.value, tuple(rule.digits))


def rule_to_dict(rule: Rule) -> dict[str, Any]:
    """The JSON Lines form, which leaves out what is empty."""
    parts = {"cells": list(rule.cells), "value": rule.value, "digits": list(rule.digits)}
    return {"kind": rule.kind, **{key: part for key, part in parts.items() if part}}
