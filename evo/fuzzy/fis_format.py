"""MATLAB's .fis files, read and written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from evo.errors import InputError, check_count
from evo.files import save_text
from evo.fuzzy.rules import Clause, Rule
from evo.fuzzy.shapes import SHAPES, SUGENO_SHAPES
from evo.fuzzy.system import MOST_POINTS, System, check_rule, check_setting, check_system, check_term
from evo.fuzzy.variables import Term, Variable
from evo.text import read_text

MOST_BYTES = 20_000_000

_METHODS = {
    "AndMethod": "and_method",
    "OrMethod": "or_method",
    "ImpMethod": "implication",
    "AggMethod": "aggregation",
    "DefuzzMethod": "defuzzifier",
}
_OCTAVE_NAMES = {"algebraic_product": "prod", "algebraic_sum": "probor"}
# The format has no keys for these, so they travel in comments: `% evo points=1001`.
_OWN_SETTINGS = ("points", "integration", "silent_rules")

_OWN_SETTING = re.compile(rf"%\s*evo\s+({'|'.join(_OWN_SETTINGS)})\s*=\s*(\S+)", re.IGNORECASE)
_REMARK = re.compile(r"(?<!\w)[%#]")
# A name ends at the quote before a function, a remark or the end. In 'players' % share' that is the last.
_TO_END_OF_NAME = re.compile(r"""\w+\s*=\s*(['"]).*?\1\s*(?=:\s*['"]|$|[%#](?![^'"]*\1\s*(?::|$)))""")
_HEADING = re.compile(r"\[\s*(system|rules|input|output)\s*([0-9]{0,6})\s*\]", re.IGNORECASE)
_TERM = re.compile(r"""(['"])(.*)\1\s*:\s*['"]([^'"]*)['"][\s,]*(\[[^\[\]]*\])""")
_RULE = re.compile(r"([^,()]*),([^,()]*)\(([^()]*)\)\s*:\s*(\S+)")
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf)", re.IGNORECASE)


def read_fis(path: str | Path) -> System:
    """The system in a .fis file."""
    return parse_fis(read_text(path, MOST_BYTES), str(path))


def parse_fis(text: str, source: str = "the .fis text") -> System:
    """The system in the text of a .fis file. Errors name `source` and the line."""
    reader = _Reader()
    try:
        return reader.read(text)
    except InputError as error:
        raise InputError(f"{source}{f', line {reader.line}' if reader.line else ''}: {error}") from None


def write_fis(system: System, path: str | Path) -> None:
    """Save `system` as a .fis file, in UTF-8."""
    save_text(path, format_fis(system))


def format_fis(system: System) -> str:
    """The text of a .fis file that reads back as `system`, to the last digit."""
    check_system(system)
    as_matlab = replace(
        system,
        points=System.points,
        integration="sum",
        silent_rules=_matlab_silence(system.kind, system.outputs, system.rules),
    )
    lines = [
        f"% evo {name}={getattr(system, name)}"
        for name in _OWN_SETTINGS
        if getattr(system, name) != getattr(as_matlab, name)
    ]
    lines += ["[System]", f"Name='{system.name}'", f"Type='{system.kind}'", "Version=2.0"]
    lines += [f"Num{part.title()}={len(getattr(system, part))}" for part in ("inputs", "outputs", "rules")]
    lines += [f"{key}='{getattr(system, setting)}'" for key, setting in _METHODS.items()]
    for role, variables in (("Input", system.inputs), ("Output", system.outputs)):
        for number, variable in enumerate(variables, 1):
            lines += ["", f"[{role}{number}]", f"Name='{variable.name}'"]
            lines += [f"Range=[{_digits(variable.low, variable.high)}]", f"NumMFs={len(variable.terms)}"]
            for k, term in enumerate(variable.terms, 1):
                lines.append(f"MF{k}='{term.name}':'{term.shape}',[{_digits(*term.parameters)}]")
    for line in lines[lines.index("[System]") :]:
        if _without_remark(line) != line:
            raise InputError(f"part of the name in {_excerpt(line)} would be read as a comment; rename it")
    lines += ["", "[Rules]"]
    for number, rule in enumerate(system.rules, 1):
        given = _indices(number, rule.conditions, system.inputs)
        wanted = _indices(number, rule.conclusions, system.outputs)
        lines.append(f"{given}, {wanted} ({_digits(rule.weight)}) : {1 if rule.connective == 'and' else 2}")
    return "\n".join(lines) + "\n"


def _digits(*values: float) -> str:
    return " ".join(repr(value).removesuffix(".0") for value in values)


def _indices(rule: int, clauses: Sequence[Clause], variables: Sequence[Variable]) -> str:
    indices = ["0"] * len(variables)
    for variable, term, negated, power in clauses:
        if indices[variable] != "0":
            name = variables[variable].name
            raise InputError(f"rule {rule} names {name!r} twice, which a .fis file cannot hold; split it")
        if round(power, 1) != power or power >= 10:
            raise InputError(
                f"rule {rule} has a hedge of power {power:g}; a .fis file holds 0.1, 0.2, ... 9.9"
            )
        hedge = "" if power == 1 else f".{round(10 * power):02}"
        indices[variable] = f"{'-' if negated else ''}{term + 1}{hedge}"
    return " ".join(indices)


def _matlab_silence(kind: str, outputs: Sequence[Variable], rules: Sequence[Rule]) -> str:
    """MATLAB's `silent_rules`, or the default where it makes no difference."""
    matters = kind == "sugeno" and any(len(rule.conclusions) < len(outputs) for rule in rules)
    return "zero" if matters else "skip"


@dataclass
class _Section:
    title: str
    line: int
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The line and value of each key, in lower case. The keys of [Rules] are its line numbers."""


class _Reader:
    """Reads one file. `line` follows whatever is being read, so that any error can name it."""

    def __init__(self) -> None:
        self.line = 0
        self.sections: dict[str, _Section] = {}
        self.settings: dict[str, Any] = {}

    def read(self, text: str) -> System:
        self.split(text)
        self.line = 0
        if "System" not in self.sections:
            raise InputError("there is no [System] section; is this a .fis file?")
        head = self.sections["System"]
        kind = self.word(head, "Type").lower()
        check_setting("kind", kind, kind)
        for key, setting in _METHODS.items():
            method = self.word(head, key).lower()
            self.settings[setting] = _OCTAVE_NAMES.get(method, method)
            check_setting(setting, self.settings[setting], kind)
        inputs = self.variables("Input", is_function=False, inputs=0)
        outputs = self.variables("Output", is_function=kind == "sugeno", inputs=len(inputs))
        rules = self.rules(kind, inputs, outputs)
        self.settings.setdefault("silent_rules", _matlab_silence(kind, outputs, rules))
        name, self.line = self.name(head, "system"), 0
        return System(kind, inputs, outputs, rules, name=name, **self.settings)

    def split(self, text: str) -> None:
        section = None
        for self.line, raw in enumerate(text.splitlines(), 1):
            line = raw.strip()
            if not line or line[0] in "%#":
                self.comment(line)
            elif heading := _HEADING.fullmatch(line := _without_remark(line)):
                title = heading[1].title() + heading[2].lstrip("0")
                if title in self.sections:
                    raise InputError(f"[{title}] is already on line {self.sections[title].line}")
                section = self.sections[title] = _Section(title, self.line)
            elif section is None:
                raise InputError(f"expected [System], not {_excerpt(line)}; is this a .fis file?")
            elif section.title == "Rules":
                section.entries[str(self.line)] = self.line, line
            else:
                self.entry(section, line)

    def comment(self, line: str) -> None:
        if not (found := _OWN_SETTING.fullmatch(line)):
            return
        setting, value = found[1].lower(), found[2].lower()
        if setting == "points":
            self.settings[setting] = check_count(setting, _whole(value), 2, MOST_POINTS)
        else:
            check_setting(setting, value, "")
            self.settings[setting] = value

    def entry(self, section: _Section, line: str) -> None:
        key, equals, value = (part.strip() for part in line.partition("="))
        if not equals:
            raise InputError(f"expected Key=value or a section such as [Input1], not {_excerpt(line)}")
        if key.lower() in section.entries:
            raise InputError(f"{key} is already on line {section.entries[key.lower()][0]}")
        section.entries[key.lower()] = self.line, value

    def value(self, section: _Section, key: str) -> str:
        self.line, value = section.entries.get(key.lower(), (section.line, None))
        if value is None:
            raise InputError(f"[{section.title}] has no {key}")
        return value

    def word(self, section: _Section, key: str) -> str:
        value = self.value(section, key)
        if not value.startswith(("'", '"')):
            return value
        if not value[1:].endswith(value[0]):
            raise InputError(f"expected {key} to end with its closing quote, not {_excerpt(value)}")
        return value[1:-1]

    def name(self, section: _Section, default: str) -> str:
        return ("name" in section.entries and self.word(section, "Name").strip()) or default

    def count(self, section: _Section, key: str, found: int, least: int = 0) -> range:
        """The numbers from 1 to `found`, if `key` declares as many: a file cut short must not pass."""
        declared = check_count(key, _whole(self.value(section, key)), least)
        if declared != found:
            raise InputError(f"{key} is {declared:,}, but the file gives {found:,}")
        return range(1, found + 1)

    def variables(self, role: str, is_function: bool, inputs: int) -> list[Variable]:
        found = sum(title.startswith(role) for title in self.sections)
        variables: dict[str, Variable] = {}
        for number in self.count(self.sections["System"], f"Num{role}s", found, least=1):
            if not (section := self.sections.get(f"{role}{number}")):
                raise InputError(f"there is no [{role}{number}] section")
            terms = self.terms(section, is_function, inputs)
            name = self.name(section, section.title.lower())
            while name in variables:  # MATLAB goes by position, and lets variables share a name.
                name += f"_{number}"
            if len(ends := _numbers(self.value(section, "Range"))) != 2:
                raise InputError(f"Range needs 2 numbers, not {len(ends)}")
            variables[name] = Variable(name, ends[0], ends[1], terms)
        return list(variables.values())

    def terms(self, section: _Section, is_function: bool, inputs: int) -> list[Term]:
        terms = []
        for number in self.count(section, "NumMFs", sum(key.startswith("mf") for key in section.entries)):
            value = self.value(section, f"MF{number}")
            if not (found := _TERM.fullmatch(value)):
                raise InputError(f"expected 'name':'function',[parameters], not {_excerpt(value)}")
            shape = found[3].strip().lower()
            known = shape in SHAPES or shape in SUGENO_SHAPES
            parameters = _without_surplus(shape, _numbers(found[4])) if known else []
            terms.append(Term(found[2].strip() or f"mf{number}", shape, parameters))
            check_term(terms[-1], is_function, inputs)
        return terms

    def rules(self, kind: str, inputs: list[Variable], outputs: list[Variable]) -> list[Rule]:
        lines = self.sections["Rules"].entries.values() if "Rules" in self.sections else ()
        rules, sound = [], set[tuple[bool, object]]()
        for self.line, line in lines:
            if not (found := _RULE.fullmatch(line)):
                raise InputError(f"expected a rule like '1 -2 0, 3 (0.5) : 1', not {_excerpt(line)}")
            if (connective := _number(found[4])) not in (1, 2):
                raise InputError(f"the connective must be 1 (and) or 2 (or), not {found[4]}")
            sides = _clauses(found[1], "inputs", len(inputs)), _clauses(found[2], "outputs", len(outputs))
            rules.append(Rule(*sides, "and" if connective == 1 else "or", _number(found[3].strip())))
            check_rule(rules[-1], kind, inputs, outputs, sound)
        self.count(self.sections["System"], "NumRules", len(rules))
        return rules


def _without_remark(line: str) -> str:
    """`line` up to a comment at its end. Between quotes, % and # belong to a name."""
    named = _TO_END_OF_NAME.match(line)
    remark = _REMARK.search(line, named.end() if named else 0)
    return line[: remark.start()].rstrip() if remark else line


def _clauses(text: str, role: str, count: int) -> list[Clause]:
    indices = text.split()
    if len(indices) != count:
        raise InputError(f"the rule needs an index for each of {count} {role}, not {len(indices)}")
    return [clause for variable, index in enumerate(indices) if (clause := _clause(variable, index))]


@lru_cache(maxsize=4096)
def _clause(variable: int, index: str) -> Clause | None:
    """The clause for an index. In Octave's files the hundredths are a hedge: 2.30 is term 2 cubed."""
    value = _number(index)
    if value == 0:
        return None
    if not 1 <= abs(value) < 1e9 or round(value, 2) != value:
        raise InputError(f"the index {index} points at no term")
    term, hedge = divmod(round(100 * abs(value)), 100)
    return Clause(variable, term - 1, value < 0, hedge / 10 or 1.0)


def _without_surplus(shape: str, parameters: list[float]) -> list[float]:
    """MATLAB pads parameters with zeros, and leaves old ones behind smf and zmf. Any others are a mistake."""
    if shape not in SHAPES or SHAPES[shape].repeats:
        return parameters
    needed = len(SHAPES[shape].roles)
    return parameters[:needed] if shape in ("smf", "zmf") or not any(parameters[needed:]) else parameters


def _numbers(text: str) -> list[float]:
    inside = text.removeprefix("[").removesuffix("]").strip()
    if re.search(r"\d,\d", inside) and re.search(r"[^,\s]\s+[^,\s]", inside):
        raise InputError(f"{_excerpt(text)} seems to have decimal commas; write 1.5, not 1,5")
    return [_number(word) for word in inside.replace(",", " ").split()]


def _number(word: str) -> float:
    if not _NUMBER.fullmatch(word := word.replace("−", "-")):
        raise InputError(f"expected a number, not {_excerpt(word)}")
    return float(word)


def _whole(word: str) -> float:
    """A number, as an int if it is whole."""
    value = _number(word)
    return int(value) if value.is_integer() else value


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "...")
