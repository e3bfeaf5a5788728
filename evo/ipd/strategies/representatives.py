"""The eight entries of 1980 that stand in for the whole field in the first experiment."""

import numpy as np

from evo.compiled import kernel
from evo.ipd.coding import coded
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.roster import Strategy

_ONE, _TWO, _THREE, _FIVE, _EIGHT = map(np.float32, (1, 2, 3, 5, 8))


@coded(author="Jim Graaskamp and Ken Katzen", rank=6, memory={"given_up": False})
def graaskamp_katzen(game: Game, memory: Memory) -> int:
    """Tit for tat that audits its score six times, and defects for good if it falls short."""
    audit = game.round == 101 or (game.round % 10 == 1 and 11 <= game.round <= 51)
    if audit and game.my_score < 3 * game.round - 10:
        memory.given_up = True
    return D if memory.given_up else game.their_last


@coded(
    author="Craig Feathers",
    rank=27,
    memory={
        "last_probe": -2,
        "probes": 1,
        "probe_points": 5,
        "sequel_points": 0,
        "marked_score": 0,
        "their_run": 0,
    },
)
def feathers(game: Game, memory: Memory) -> int:
    """The tranquilizer: while it is doing well it probes with a defection, and learns what probing pays."""
    t = game.round
    last_payoff, memory.marked_score = game.my_score - memory.marked_score, game.my_score
    memory.their_run = (memory.their_run + 1) * game.their_last
    if memory.last_probe == t - 1:
        memory.probes += 1
        memory.probe_points += last_payoff
        return C
    if memory.last_probe == t - 2:
        memory.sequel_points += last_payoff
    if game.my_score >= 2.25 * t:
        probing_pays = (memory.probe_points + memory.sequel_points) / memory.probes
        if game.u <= 0.95 - (probing_pays - 5) / 15 + 1 / (t * t) - 0.25 * game.their_last:
            return C
        memory.last_probe = t
        return D
    if game.my_score >= 1.75 * t:
        cooperations, lead = t - game.their_defections, game.my_score - game.their_score
        return C if game.u <= 0.25 + cooperations / t - memory.their_run / 4 + lead / 100 + 4 / t else D
    return game.their_last


_PINKLEY_POLICIES = np.array(
    [
        [letter == "D" for letter in replies]
        for replies in (
            "CCCC",
            "CDCC",
            "CDCD",
            "CDDC",
            "DCCC",
            "DCCD",
            "DCDC",
            "DDCC",
            "DDCD",
            "DDDC",
            "DDDD",
        )
    ],
    np.int64,
)


# NumPy's error model has no test for zero before each division, so the eleven can be done side by side.
@kernel(error_model="numpy", boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _best_pinkley_policy(memory: Memory) -> int:
    """Several of these are not the policies' true payoffs. They are the original's, in single precision."""
    x, z, y, w = memory.chance[0], memory.chance[1], memory.chance[2], memory.chance[3]
    not_x, not_z, not_y = memory.complement[0], memory.complement[1], memory.complement[2]
    not_w = np.float32(0.999)  # the original never updates it
    yz_wz, xy, wx, zy = y * z + w * not_z, x * y, w * not_x, z * not_y
    zw_wx = z * not_w + w * x
    values = (
        _THREE * z / (z + not_x),
        (_THREE * yz_wz + _FIVE * z * not_x + not_x * not_z) / (yz_wz + not_x + z * not_x + not_x * not_z),
        (_THREE * w * y + _FIVE * w * not_x + not_x * not_z) / (w * y + _TWO * wx + not_x * not_z),
        (_THREE * w * not_y + _FIVE * z * not_x + not_x * not_y)
        / (w * not_y + not_x * not_y + z * not_x + not_x * not_y),
        (_THREE * z + _FIVE * x * z + z * not_x) / (_ONE - xy - wx + _TWO * z),
        (_EIGHT * w * z + z * not_x) / (_TWO * w * z + w * not_y + z * not_x),
        (_THREE * z * not_y + _FIVE * x * z + zy) / (_TWO * zy + not_w * not_y + x * z),
        (_THREE * yz_wz + _FIVE * zw_wx + _ONE - xy - zy)
        / (yz_wz + _TWO - _TWO * xy - wx + z * not_w + w * x - zy),
        (_THREE * w * y + _FIVE * w + _ONE - xy - zy) / (_TWO * w + _ONE - xy - zy),
        (_THREE * w * not_y + _FIVE * zw_wx + not_y) / (not_y + z * not_w + w * x + not_y),
        (_FIVE * w + not_y) / (w + not_y),
    )
    best, highest = 0, values[0]
    for policy in range(1, len(values)):
        if values[policy] > highest:
            best, highest = policy, values[policy]
    return best


@coded(
    author="Jonathan Pinkley",
    rank=30,
    memory={
        "chance": np.array([0.999, 0.999, 0.001, 0.001], np.float32),
        "complement": np.array([0.001, 0.001, 0.999, 0.999], np.float32),
        "cooperations": np.array([1.999, 1.999, 0.001, 0.001], np.float32),
        "observations": np.array([2, 2, 2, 2], np.float32),
    },
)
def pinkley(game: Game, memory: Memory) -> int:
    """Estimates how they answer each outcome, and follows the memory-one policy that looks best."""
    if game.round >= 3:
        answered = 2 * game.mine[-2] + game.theirs[-2]
        memory.observations[answered] += _ONE
        memory.cooperations[answered] += np.float32(1 - game.their_last)
        memory.chance[answered] = memory.cooperations[answered] / memory.observations[answered]
        memory.complement[answered] = _ONE - memory.chance[answered]
    return int(_PINKLEY_POLICIES[_best_pinkley_policy(memory), 2 * game.my_last + game.their_last])


@coded(author="Nelson Weiderman", rank=34, memory={"their_run": 0})
def weiderman(game: Game, memory: Memory) -> int:
    """Cooperates until they defect three times running, then defects for good."""
    if memory.their_run < 3:
        memory.their_run = (memory.their_run + 1) * game.their_last
    return D if memory.their_run == 3 else C


@coded(author="Robert Adams", rank=35, memory={"grievance": 0, "leniency": 0.8, "last_strike": -1})
def robert_adams(game: Game, memory: Memory) -> int:
    """Counts grievances and strikes back on two counts in three, with ever less leniency on the third."""
    if game.their_last == D:
        memory.grievance += 1 if game.round <= 2 else 2
        memory.leniency /= 2
    if game.round <= 2:
        return C
    if game.their_last == C and memory.last_strike == game.round - 1:
        return D
    if memory.grievance % 3 < 2 and (game.their_last == D or memory.grievance > 2):
        memory.last_strike = game.round
        memory.leniency /= 2
        return D
    if game.their_last == C:
        return C
    lenient = game.u < memory.leniency
    memory.leniency /= 2
    return C if lenient else D


@coded(author="George Zimmerman", rank=41, memory={"stance": C, "tally": 0, "patience": 4, "price": 8})
def zimmerman(game: Game, memory: Memory) -> int:
    """Holds a stance until they have gone against it often enough, and sets a price on making peace."""
    memory.tally += game.their_last != memory.stance
    if memory.stance == C and memory.tally >= memory.patience:
        memory.stance, memory.tally = D, 0
        memory.price = int(1.6667 * (memory.patience + 1))
    elif memory.stance == D and memory.tally >= memory.price:
        memory.stance, memory.tally = C, 0
        memory.patience = max(1, memory.patience - 3 + game.my_score // game.round)
    return int(memory.stance)


@coded(author="David Gladstein", rank=46)
def gladstein(game: Game) -> int:
    """The tester: defects every other round until they defect, then apologises and plays tit for tat."""
    if game.their_defections == 0:
        return D if game.round == 1 or (game.round >= 4 and game.round % 2 == 0) else C
    return C if game.their_defections == 1 else game.their_last


_ALWAYS_C, _GENEROUS, _TIT_FOR_TAT, _SNEAKY, _ALWAYS_D = range(5)


@coded(
    author="Scott Feld", rank=55, memory={"level": _TIT_FOR_TAT, "yields": np.full(5, 100), "marked_score": 0}
)
def feld(game: Game, memory: Memory) -> int:
    """Climbs among five levels of toughness, towards the one that last paid best over twenty rounds."""
    provoked = game.their_last
    if game.round % 20 == 1 and game.round > 1:
        earned, memory.marked_score = game.my_score - memory.marked_score, game.my_score
        memory.yields[memory.level] = earned
        if memory.level < _ALWAYS_D and memory.yields[memory.level + 1] > earned:
            memory.level += 1
        elif memory.level > _ALWAYS_C and memory.yields[memory.level - 1] > earned:
            memory.level -= 1
            provoked = C
    if provoked == D:
        return C if memory.level == _ALWAYS_C or (memory.level == _GENEROUS and game.u > 0.75) else D
    return D if memory.level == _ALWAYS_D or (memory.level == _SNEAKY and game.u > 0.75) else C


# A linear model, fitted to our re-run of the tournament, by which the points in one game of 151 rounds
# against each of the eight predict an entry's score against all 63 (R² = 0.983).
INTERCEPT = 108.7345
WEIGHTS: dict[Strategy, float] = {
    graaskamp_katzen: 0.1722,
    pinkley: 0.1371,
    robert_adams: 0.0431,
    gladstein: 0.0592,
    feathers: 0.1009,
    weiderman: 0.0657,
    zimmerman: 0.0749,
    feld: 0.0719,
}
