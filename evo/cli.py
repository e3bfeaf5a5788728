"""The evo command: flags in, study out. Heavy libraries load only when a command needs them."""

from __future__ import annotations

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import evo
from evo.errors import InputError, ReplicateError, refuse_unknown, unknown_name
from evo.study import catalogue, terminal

if TYPE_CHECKING:
    from evo.study.flags import Flags
    from evo.study.stored import Study

_NEGATIVE = r"-\.?\d"


class _Parser(argparse.ArgumentParser):
    """A parser whose every complaint is one line, with the nearest flag for an unknown one."""

    def __init__(self, command: str, **options: Any) -> None:
        options.setdefault("description", _COMMANDS[command].__doc__)
        super().__init__(f"evo {command}", allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        values, unknown = self.parse_known_intermixed_args(words)
        for word in unknown:
            if not word.startswith("-"):
                raise InputError(f"unexpected word {word.strip()!r}")
            flags = [flag for action in self._actions for flag in action.option_strings]
            raise unknown_name("flag", word.partition("=")[0], flags)
        return {name: _unshielded(value) for name, value in vars(values).items()}


def _shielded(word: str) -> str:
    """argparse takes a value such as -70,40 for a flag, unless something comes before the sign."""
    return f" {word}" if re.match(_NEGATIVE, word) else word


def _unshielded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unshielded, value))
    return re.sub(f"^ (?={_NEGATIVE})", "", value) if isinstance(value, str) else value


def _list(words: Sequence[str]) -> None:
    """List the scenarios, the operators or the strategies."""
    parser = _Parser("list")
    parser.add_argument("--operators", action="store_true", help="list the operators and their settings")
    parser.add_argument("--strategies", action="store_true", help="list the prisoner's dilemma strategies")
    asked = parser.read(words)
    if asked["operators"]:
        print(terminal.columns(catalogue.operator_rows()))
    if asked["strategies"]:
        rows = [(str(s.rank or ""), s.name, s.author, s.idea) for s in evo.ipd.all_strategies()]
        print(terminal.columns([("1980", "name", "author", "idea"), *rows]))
    if not any(asked.values()):
        print(
            terminal.columns([(n, catalogue.headline(p)) for n, p in catalogue.built_in_scenarios().items()])
        )


def _new(words: Sequence[str]) -> None:
    """Write a working scenario to start from."""
    parser = _Parser("new")
    parser.add_argument("name", metavar="NAME", help="the file is NAME.py")
    path = catalogue.new_scenario(parser.read(words)["name"])
    print(f"Wrote {path}. Run it with: evo run {path}")


def _run(words: Sequence[str]) -> None:
    """Run a scenario and write its report."""
    options = _read_study(_Parser("run", add_help=False), words)
    _carry_out(evo.run, [options.pop("scenario")], options)


def _compare(words: Sequence[str]) -> None:
    """Run variants of a scenario on shared seeds, and test which is better."""
    from evo.study.variation import parse_vary

    parser = _Parser("compare", add_help=False)
    parser.add_argument(
        "--vary", action="append", metavar="PARAMETER=A,B", help="values to try; repeat for a grid"
    )
    parser.add_argument("--measure", metavar="NAME:max|min", help="what to judge them by")
    options = _read_study(parser, words)
    _carry_out(evo.compare, [options.pop("scenario"), parse_vary(options.pop("vary") or [])], options)


def _resume(words: Sequence[str]) -> None:
    """Finish an interrupted study, or add replicates to one."""
    parser = _Parser("resume")
    parser.add_argument("folder", metavar="DIR", help="the run folder")
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="the study's own code, and inputs that moved"
    )
    parser.add_argument("--runs", type=int, metavar="N", help="replicates in all")
    _add_means(parser)
    options = parser.read(words)
    _carry_out(evo.resume, [options.pop("folder"), *options.pop("files")], options)


def _report(words: Sequence[str]) -> None:
    """Redraw a stored study's report."""
    parser = _Parser("report")
    parser.add_argument("folder", metavar="DIR", help="the run folder")
    parser.add_argument("scenario", nargs="?", metavar="FILE.py", help="the scenario, if it is not built in")
    parser.add_argument("--json", action="store_true", help="print summary.json, and nothing else")
    options = parser.read(words)
    _show(evo.report(options["folder"], options["scenario"]), as_json=options["json"], has_page=True)


_COMMANDS: dict[str, Callable[[Sequence[str]], None]] = {
    "list": _list,
    "new": _new,
    "run": _run,
    "compare": _compare,
    "resume": _resume,
    "report": _report,
}


def _add_means(parser: _Parser) -> None:
    parser.add_argument(
        "--jobs", type=int, metavar="J", help="processes side by side; by default what is fastest"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="send the replicates to this Dask scheduler")
    parser.add_argument("--json", action="store_true", help="print summary.json, and nothing else")
    parser.add_argument(
        "--no-report", dest="report", action="store_false", help="draw no figures and no page"
    )


def _read_study(parser: _Parser, words: Sequence[str]) -> dict[str, Any]:
    """Read twice: the scenario's name says which further flags there are."""
    parser.usage = "%(prog)s NAME|FILE.py [--PARAMETER VALUE]... [options]"
    parser.add_argument("scenario", nargs="?", help="a name from `evo list`, or your own file")
    runs = parser.add_argument("--runs", type=int, metavar="N", help="replicates")
    parser.add_argument(
        "--seed", type=int, metavar="S", help="by default a fresh one is drawn, shown and stored"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the run folder; by default runs/NAME-TIMESTAMP"
    )
    _add_means(parser)
    known, others = parser.parse_known_args(words)
    name = known.scenario
    if name is not None and set(others) & set(words[: words.index(name)]) - {"-h", "--help"}:
        raise InputError("name the scenario first, and then its flags")
    parser.add_argument(
        "-h", "--help", action="help", help="show this, with a scenario's flags if one is named"
    )
    if name is None:
        parser.read(words)
        raise InputError("name a scenario; `evo list` shows them")
    from evo.study.flags import Words
    from evo.study.scenario import Scenario

    scenario = Scenario(catalogue.find_scenario(name))
    parser.description = scenario.about.replace("%(", "%%(")
    runs.help = f"replicates (default: {scenario.runs}; to compare, at least 30)"
    _add_parameters(parser, scenario.flags, wants_help="-h" in words or "--help" in words)
    options = parser.read(words)
    for name in options.keys() & scenario.flags.types.keys():
        if isinstance(options[name], list):
            options[name] = Words(options[name])
    return options


def _add_parameters(parser: _Parser, flags: Flags, *, wants_help: bool) -> None:
    from evo.study.flags import flag

    group = parser.add_argument_group("the scenario's parameters")
    texts = flags.help_texts() if wants_help else {}
    for name, kind in flags.types.items():
        options: dict[str, Any] = {"metavar": flags.placeholder(name)}
        if kind in (bool, bool | None):
            options = {"action": argparse.BooleanOptionalAction}
        elif flags.takes_several(name):
            options |= {"action": "extend", "nargs": "+"}
        text = texts.get(name, "").replace("%", "%%")
        group.add_argument(flag(name), dest=name, default=argparse.SUPPRESS, help=text, **options)


def _carry_out(command: Callable[..., Study], arguments: list[Any], options: dict[str, Any]) -> None:
    as_json = options.pop("json")
    # With --json, whatever a user's own code prints must not mix with the summary.
    with (
        terminal.showing_progress(str(arguments[0])) as progress,
        redirect_stdout(sys.stderr if as_json else sys.stdout),
    ):
        study = command(*arguments, progress=progress, **options)
    _show(study, as_json=as_json, has_page=options["report"])


def _show(study: Study, *, as_json: bool, has_page: bool) -> None:
    if as_json:
        print((study.folder / "summary.json").read_text(encoding="utf-8"), end="")
    else:
        print(terminal.findings_of(study, has_page=has_page))


def _dispatch(words: Sequence[str]) -> None:
    if not words or words[0] in ("-h", "--help", "help"):
        commands = terminal.columns([(name, run.__doc__ or "") for name, run in _COMMANDS.items()], "  ")
        print(f"usage: evo COMMAND [--help]\n\n{commands}\n\nTo begin: evo run ipd_coevolve")
    elif words[0] == "--version":
        from evo.study.versions import package_versions

        print(", ".join(f"{name} {version}" for name, version in package_versions().items()))
    else:
        refuse_unknown(words[:1], _COMMANDS, "command")
        _COMMANDS[words[0]](list(map(_shielded, words[1:])))


def main(words: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status: 2 for a user's mistake, 1 for a fault, 130 for Ctrl-C."""
    if words is None:
        # Replicates use BLAS on one thread, and starting its pool only slows the imports.
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
        # Imports make many objects and little garbage, and looking for it takes a tenth of a short run.
        gc.set_threshold(50_000)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # A terminal may lack some of a finding's signs.
    try:
        _dispatch(sys.argv[1:] if words is None else words)
    except InputError as error:
        return _complain(f"evo: {' '.join(str(error).splitlines())}", error, 2)
    except ReplicateError as error:
        return _complain(str(error), error, 1)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; Python would complain again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _complain(f"evo: {error}.", error, 1)
    except KeyboardInterrupt as error:
        return _complain("evo: interrupted.", error, 130)
    return 0


def _complain(message: str, error: BaseException, status: int) -> int:
    print(terminal.printable(" ".join([message, *getattr(error, "__notes__", [])])), file=sys.stderr)
    return status
