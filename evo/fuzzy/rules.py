"""Rules, and the sentences that they are read from and written as."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evo.errors import InputError, check_chance, check_count, check_number, unknown_name
from evo.fuzzy.shapes import Floats
from evo.fuzzy.variables import Variable, tuple_of

HEDGES = {"very very": 4.0, "extremely": 3.0, "very": 2.0, "somewhat": 0.5}

_WEIGHT = r"(?:with\s+)?weight\s+(\S+?)|with\s+(\S+?)|\(\s*([^()\s]+)\s*\)"
_ENDING = rf"(?:,?\s*(?:{_WEIGHT}))?\s*\.?$"
_AFTER_TERM = re.compile(rf"\s*\)?\s*(?:[,(]|(?<=[\s)])(?:and|or|then)\b|{_ENDING})", re.IGNORECASE)
_AFTER_VARIABLE = re.compile(r"\s+is\s", re.IGNORECASE)


class Clause(NamedTuple):
    """That a variable is a term, both counted from 0. The degree is raised to `power`, then negated."""

    variable: int
    term: int
    negated: bool = False
    power: float = 1.0

    def modify(self, degrees: Floats) -> Floats:
        """The degrees of the clause, given those of its term."""
        hedged = degrees**self.power
        return 1 - hedged if self.negated else hedged


@dataclass(frozen=True)
class Rule:
    """If the `conditions` on inputs hold, joined by `connective`, then the `conclusions` on outputs do."""

    conditions: Sequence[Clause]
    conclusions: Sequence[Clause]
    connective: Literal["and", "or"] = "and"
    weight: float = 1.0

    def __post_init__(self) -> None:
        for side in ("conditions", "conclusions"):
            clauses = tuple_of(Clause, f"a rule's {side}", getattr(self, side))
            object.__setattr__(self, side, tuple(sorted(clauses)))
        if self.connective not in ("and", "or"):
            raise unknown_name("connective", self.connective, ("and", "or"))
        object.__setattr__(self, "weight", check_chance("a rule's weight", self.weight))


def check_clause(clause: Clause, variables: Sequence[Variable]) -> None:
    """Refuse a clause that points at no term of `variables`."""
    variable = variables[check_count("a clause's variable", clause.variable, 0, len(variables) - 1)]
    check_number("a clause's power", clause.power, positive=True)
    if check_count("a clause's term", clause.term, 0) >= len(variable.terms):
        raise InputError(
            f"the rule points at term {clause.term + 1} of {variable.name!r}, which has {len(variable.terms)}"
        )


def term_words(clause: Clause, variables: Sequence[Variable]) -> str:
    """What follows "is" in a clause, such as "not very good"."""
    words = variables[clause.variable].terms[clause.term].name
    if clause.power != 1:
        hedges = [hedge for hedge, power in HEDGES.items() if power == clause.power]
        words = f"{hedges[0]} {words}" if hedges else f"{words}^{clause.power:g}"
    return f"not {words}" if clause.negated else words


def write_sentence(rule: Rule, inputs: Sequence[Variable], outputs: Sequence[Variable]) -> str:
    """`rule` in words."""

    def side(clauses: Sequence[Clause], variables: Sequence[Variable], connective: str) -> str:
        said = (f"{variables[clause.variable].name} is {term_words(clause, variables)}" for clause in clauses)
        return f" {connective} ".join(said)

    conditions = side(rule.conditions, inputs, rule.connective)
    conditions = conditions or ("anything" if rule.connective == "and" else "nothing")
    weight = "" if rule.weight == 1 else f" with weight {rule.weight:.6g}"
    return f"if {conditions} then {side(rule.conclusions, outputs, 'and') or 'nothing'}{weight}"


def read_sentence(sentence: str, inputs: Sequence[Variable], outputs: Sequence[Variable]) -> Rule:
    """The rule of a sentence like "if food is not good or wait is long then tip is low with weight 0.5"."""
    try:
        return _Sentence(sentence).rule(inputs, outputs)
    except InputError as error:
        raise InputError(f"in the rule {sentence.strip()!r}: {error}") from None


class _Sentence:
    """Reads from left to right by the names that it knows, so that a name may hold spaces or keywords."""

    def __init__(self, text: str) -> None:
        self.rest = text.strip()

    def rule(self, inputs: Sequence[Variable], outputs: Sequence[Variable]) -> Rule:
        self.expect(r"(?:\d+\.\s*)?if\b", "'if'")
        conditions, connectives = [], set()
        if not self.take(r"anything(?=\s+then\b)"):
            conditions.append(self.clause("input", inputs))
        while connective := self.take(r"(and|or)\b"):
            connectives.add(connective[1].lower())
            conditions.append(self.clause("input", inputs))
        if len(connectives) > 1:
            raise InputError("'and' and 'or' cannot share a rule; write a rule for each alternative")
        self.expect(r",?\s*then\b", "'and', 'or' or 'then'")
        conclusions = [self.clause("output", outputs)]
        while not re.match(_ENDING, self.rest, re.IGNORECASE):
            self.expect(r",?\s*and\b|,|(?=\()", "'and', 'with weight' or the end")
            conclusions.append(self.clause("output", outputs))
        return Rule(conditions, conclusions, "or" if "or" in connectives else "and", self.weight())

    def clause(self, role: str, variables: Sequence[Variable]) -> Clause:
        names = [variable.name for variable in variables]
        index = self.name(names, _AFTER_VARIABLE)
        bracketed = index is None and self.take(r"\(")
        if bracketed:
            index = self.name(names, _AFTER_VARIABLE)
        if index is None:
            if unknown := self.take(r"(.+?)\s+is\s"):
                raise unknown_name(role, unknown[1], names)
            raise self.missing(f"'{role.upper()} is TERM'")
        self.take("is")
        clause = self.term(index, variables[index])
        if bracketed:
            self.expect(r"\)", "')'")
        return clause

    def term(self, index: int, variable: Variable) -> Clause:
        names = [term.name for term in variable.terms]
        negated, power = False, 1.0
        # A term called "very low" goes before the hedge "very" on "low".
        while (term := self.name(names, _AFTER_TERM)) is None:
            if not negated and power == 1 and self.take(r"not\s"):
                negated = True
            elif hedge := self.take(r"(very|extremely|somewhat)\s"):
                power *= HEDGES[hedge[1].lower()]
            else:
                end = _AFTER_TERM.search(self.rest)
                raise unknown_name(
                    f"term of {variable.name}", self.rest[: end.start() if end else None], names
                )
        return Clause(index, term, negated, power)

    def name(self, names: Sequence[str], follower: re.Pattern[str]) -> int | None:
        """Take the longest of `names` that stands next, before `follower`. Letter case only breaks ties."""
        fits = {
            index: (len(name), self.rest.startswith(name))
            for index, name in enumerate(names)
            if self.rest[: len(name)].lower() == name.lower() and follower.match(self.rest, len(name))
        }
        if not fits:
            return None
        best = max(fits, key=fits.__getitem__)
        if list(fits.values()).count(fits[best]) > 1:
            raise InputError(f"{names[best]!r} names more than one thing")
        self.rest = self.rest[len(names[best]) :].lstrip()
        return best

    def weight(self) -> float:
        written = next(filter(None, self.expect(_ENDING, "the end").groups()), "1")
        try:
            return float(written)
        except ValueError:
            raise InputError(f"the weight must be a number from 0 to 1, not {written!r}") from None

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.rest, re.IGNORECASE):
            self.rest = self.rest[found.end() :].lstrip()
        return found

    def expect(self, pattern: str, what: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise self.missing(what)

    def missing(self, what: str) -> InputError:
        return InputError(f"expected {what} {f'before {self.rest!r}' if self.rest else 'at the end'}")
