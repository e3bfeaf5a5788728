"""Rule firing, aggregation and defuzzification, compiled. Nothing here checks its arguments."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64
from numpy.typing import NDArray

from evo.compiled import kernel
from evo.fuzzy.shapes import Floats, Indices

Words: TypeAlias = NDArray[uint64]

MIN, PRODUCT, EINSTEIN_PRODUCT, MAX, SUM, PROBOR, EINSTEIN_SUM = range(7)
CENTROID, POLYLINE_CENTROID, BISECTOR, MEAN_OF_MAXIMA, SMALLEST_OF_MAXIMA, LARGEST_OF_MAXIMA = range(6)

# Output sets are padded to whole blocks of this many points, so that vector loops leave no remainder.
BLOCK = 16

# For code that allocates nothing. Counting references to a table's arrays would cost more than the inference.
_inner = kernel(_nrt=False, forceinline=True, error_model="numpy")


class RuleTable(NamedTuple):
    """The if-parts of rules. A condition is a line of `degrees` (conditions × rows)."""

    conditions: Indices
    """(rules × places): a condition, or -1 for none."""
    is_or: NDArray[np.bool_]
    weights: Floats
    vetoes: tuple[Words, Words]
    """(words × conditions): a bit for each rule that cannot fire when the condition is 0. Then the same with
    a bit for each word of those, none of whose rules can."""
    conjunction: int
    disjunction: int


class MamdaniTable(NamedTuple):
    """The then-parts of Mamdani rules."""

    conclusions: Indices
    """(outputs × rules): a line of `curves`, or -1."""
    curves: Floats
    """(sets × padded points)"""
    supports: Indices
    """(sets × 2): the first block in which a curve is above 0, and the block after the last."""
    grids: Floats
    """(outputs × padded points)"""
    points: int
    implication: int
    aggregation: int
    defuzzifier: int


class SugenoTable(NamedTuple):
    """The then-parts of Sugeno rules."""

    functions: Floats
    """(outputs × rules × (slopes + 1)), the constant last. There are no slopes if all are constant."""
    counted: NDArray[np.bool_]
    """(outputs × rules): whether the rule takes part in the output."""
    powers: Floats
    """(outputs × rules): the power to which the rule's strength is raised."""
    average: bool


class Firing(NamedTuple):
    """Room to list the rules that fire on a row."""

    rules: Indices
    strengths: Floats


def _room_to_fire(rules: RuleTable) -> Firing:
    """A Firing that can hold all `rules`."""
    return Firing(np.empty(len(rules.weights), np.int64), np.empty(len(rules.weights)))


@_inner
def _meet(method: int, a: float, b: float) -> float:
    if method == MIN:
        return min(a, b)
    return a * b if method == PRODUCT else a * b / (2 - (a + b - a * b))


@_inner
def _join(method: int, a: float, b: float) -> float:
    if method == MAX:
        return max(a, b)
    return a + b - a * b if method == PROBOR else (a + b) / (1 + a * b)


@_inner
def _strength(rules: RuleTable, rule: int, degrees: Floats, row: int) -> float:
    is_or = rules.is_or[rule]
    strength = 0.0 if is_or else 1.0
    for place in range(rules.conditions.shape[1]):
        condition = rules.conditions[rule, place]
        if condition < 0:
            continue
        degree = degrees[condition, row]
        if is_or:
            strength = _join(rules.disjunction, strength, degree)
        else:
            strength = _meet(rules.conjunction, strength, degree)
    return float(strength * rules.weights[rule])


@_inner
def _survivors(vetoes: Words, word: int, total: int, degrees: Floats, row: int) -> uint64:
    """A bit for each of the 64 things in `word`, of `total` in all, that no condition vetoes on this row."""
    vetoed = uint64(0)
    for condition in range(len(degrees)):
        vetoed |= vetoes[word, condition] * uint64(degrees[condition, row] == 0)
    return ~vetoed & (~uint64(0) >> uint64(max(0, 64 * (word + 1) - total)))


@_inner
def _take_first(word: int, bits: uint64) -> tuple[int, uint64]:
    """The number of the first thing left in `word`, and the bits of the others."""
    return 64 * word + int(np.int64(trailing_zeros(bits))), bits & (bits - uint64(1))


@_inner
def _fire(rules: RuleTable, degrees: Floats, row: int, fired: Firing) -> int:
    """List the rules that fire on a row, and their strengths. Return their number.

    Whole words of 64 rules are ruled out first and then single rules, so that a large rule base costs
    little more than the rules that fire.
    """
    count, (of_rules, of_words) = 0, rules.vetoes
    for group in range(len(of_words)):
        words = _survivors(of_words, group, len(of_rules), degrees, row) if len(of_rules) > 1 else uint64(1)
        while words:
            word, words = _take_first(group, words)
            left = _survivors(of_rules, word, len(rules.weights), degrees, row)
            while left:
                rule, left = _take_first(word, left)
                strength = _strength(rules, rule, degrees, row)
                fired.rules[count], fired.strengths[count] = rule, strength
                count += strength > 0
    return count


def firing_strengths(rules: RuleTable, degrees: Floats) -> Floats:
    """(rows × rules)"""
    table = np.zeros((degrees.shape[1], len(rules.weights)))
    _fill_strengths(rules, degrees, _room_to_fire(rules), table)
    return table


@_inner
def _fill_strengths(rules: RuleTable, degrees: Floats, fired: Firing, table: Floats) -> None:
    for row in range(len(table)):
        for k in range(_fire(rules, degrees, row, fired)):
            table[row, fired.rules[k]] = fired.strengths[k]


@_inner
def _is_complete(rows: Floats, row: int) -> bool:
    complete = True
    for column in range(rows.shape[1]):
        complete &= np.isfinite(rows[row, column])
    return complete


@_inner
def _support(table: MamdaniTable, curve: int) -> tuple[int, int]:
    """The points outside which a curve is 0."""
    return BLOCK * table.supports[curve, 0], BLOCK * table.supports[curve, 1]


@_inner
def _add_set(table: MamdaniTable, curve: int, height: float, aggregate: Floats) -> None:
    """Cut or scale a curve to `height`, and merge it into `aggregate`."""
    curves, cut, method = table.curves, table.implication == MIN, table.aggregation
    first, end = _support(table, curve)
    # Unsigned indices spare the test for negative ones, which would keep the loop from being vectorised.
    for point in range(uint64(first), uint64(end)):
        old, degree = aggregate[point], curves[curve, point]
        new = min(height, degree) if cut else height * degree
        aggregate[point] = max(old, new) if method == MAX else old + new - (method == PROBOR) * old * new


@_inner
def _aggregate(
    table: MamdaniTable, output: int, fired: Firing, count: int, heights: Floats, aggregate: Floats
) -> None:
    """Fill `aggregate` from the first `count` fired rules. `heights` is room for a number a curve."""
    for curve in range(len(heights)):
        heights[curve] = 0.0
    for point in range(len(aggregate)):
        aggregate[point] = 0.0
    for k in range(count):
        curve = table.conclusions[output, fired.rules[k]]
        if curve < 0:
            continue
        # Where the methods allow, rules that share a set merge first, and the set is drawn once.
        if table.aggregation == MAX:
            heights[curve] = max(heights[curve], fired.strengths[k])
        elif table.aggregation == SUM and table.implication == PRODUCT:
            heights[curve] += fired.strengths[k]
        else:
            _add_set(table, curve, fired.strengths[k], aggregate)
    for curve in range(len(heights)):
        if heights[curve] > 0:
            _add_set(table, curve, heights[curve], aggregate)


@kernel(_nrt=False, fastmath={"reassoc"})
def _area_and_moment(grids: Floats, output: int, aggregate: Floats) -> tuple[float, float]:
    """As plain sums over the grid."""
    area = moment = 0.0
    for point in range(len(aggregate)):
        area += aggregate[point]
        moment += aggregate[point] * grids[output, point]
    return area, moment


@_inner
def _is_cut_in(curves: Floats, heights: Floats, curve: int, cell: int) -> bool:
    """Whether a curve passes its height between two neighbouring grid points."""
    return bool((curves[curve, cell] < heights[curve]) != (curves[curve, cell + 1] < heights[curve]))


@_inner
def _next_vertex(curves: Floats, heights: Floats, cell: int, after: float) -> tuple[float, float]:
    """The next place in a grid cell, from 0 to 1, at which a curve meets its cut, and the aggregate there."""
    place, degree = 1.0, 0.0
    for curve in range(len(heights)):
        if _is_cut_in(curves, heights, curve, cell):
            cut = (heights[curve] - curves[curve, cell]) / (curves[curve, cell + 1] - curves[curve, cell])
            place = min(place, cut) if cut > after else place
    for curve in range(len(heights)):
        between = (1 - place) * curves[curve, cell] + place * curves[curve, cell + 1]
        degree = max(degree, min(heights[curve], between))
    return place, degree


@_inner
def _cell_surplus(curves: Floats, heights: Floats, aggregate: Floats, cell: int) -> tuple[float, float]:
    """The area and moment, in cells from its left end, that the cuts in a cell add to one straight line."""
    start, left = 0.0, aggregate[cell]
    area, moment = -(left + aggregate[cell + 1]) / 2, -(left + 2 * aggregate[cell + 1]) / 6
    while start < 1:
        end, right = _next_vertex(curves, heights, cell, start)
        piece = (end - start) * (left + right) / 2
        area += piece
        moment += piece * start + (end - start) ** 2 * (left + 2 * right) / 6
        start, left = end, right
    return area, moment


@_inner
def _polyline_centroid(table: MamdaniTable, output: int, heights: Floats, aggregate: Floats) -> float:
    """scikit-fuzzy's centroid: of the straight lines through the grid points and the ends of the cuts."""
    last, curves = table.points - 1, table.curves
    low, high = table.grids[output, 0], table.grids[output, last]
    step = (high - low) / last
    area, moment = _area_and_moment(table.grids, output, aggregate)
    # Plain sums are exact for straight lines, but for the half cell that they add beyond each end.
    area -= (aggregate[0] + aggregate[last]) / 2
    moment -= (aggregate[0] * (low - step / 3) + aggregate[last] * (high + step / 3)) / 2
    for curve in range(len(heights)):
        first, end = _support(table, curve)
        for cell in range(max(first - 1, 0), min(end, last) if heights[curve] > 0 else 0):
            if _is_cut_in(curves, heights, curve, cell):
                earlier = 0
                while not _is_cut_in(curves, heights, earlier, cell):
                    earlier += 1
                if earlier == curve:  # A cell is mended once, however many curves are cut in it.
                    extra_area, extra_moment = _cell_surplus(curves, heights, aggregate, cell)
                    area += extra_area
                    moment += extra_area * table.grids[output, cell] + extra_moment * step
    return float(moment / area)


@_inner
def _bisector(grid: Floats, aggregate: Floats) -> float:
    total = area = 0.0
    for point in range(len(grid)):
        total += aggregate[point]
    for point in range(len(grid)):
        area += aggregate[point]
        if area >= total / 2 and area > 0:
            return float(grid[point])
    return np.nan


@_inner
def _of_maxima(method: int, grid: Floats, aggregate: Floats) -> float:
    top, total, count, first, last = 0.0, 0.0, 0, 0, 0
    for point in range(len(grid)):
        if aggregate[point] > top:
            top, total, count, first = aggregate[point], 0.0, 0, point
        if aggregate[point] == top:
            total, count, last = total + grid[point], count + 1, point
    if top == 0:
        return np.nan
    if method == MEAN_OF_MAXIMA:
        return total / count
    return float(grid[first if method == SMALLEST_OF_MAXIMA else last])


@_inner
def _defuzzify(table: MamdaniTable, output: int, heights: Floats, aggregate: Floats) -> float:
    """The crisp value of `aggregate`, or NaN if it is empty."""
    if table.defuzzifier == CENTROID:
        area, moment = _area_and_moment(table.grids, output, aggregate)
        return moment / area
    if table.defuzzifier == POLYLINE_CENTROID:
        return _polyline_centroid(table, output, heights, aggregate)
    if table.defuzzifier == BISECTOR:
        return _bisector(table.grids[output], aggregate)
    return _of_maxima(table.defuzzifier, table.grids[output], aggregate)


def infer_mamdani(
    rules: RuleTable, table: MamdaniTable, rows: Floats, degrees: Floats, crisp: Floats
) -> Floats:
    """Fill `crisp` (rows × outputs). Return the aggregate sets of the last row, (outputs × padded points)."""
    heights, aggregates = np.zeros(len(table.curves)), np.zeros(table.grids.shape)
    _mamdani_rows(rules, table, rows, degrees, _room_to_fire(rules), heights, aggregates, crisp)
    return aggregates


@_inner
def _mamdani_rows(
    rules: RuleTable,
    table: MamdaniTable,
    rows: Floats,
    degrees: Floats,
    fired: Firing,
    heights: Floats,
    aggregates: Floats,
    crisp: Floats,
) -> None:
    for row in range(len(rows)):
        count = _fire(rules, degrees, row, fired) if _is_complete(rows, row) else 0
        for output in range(len(aggregates)):
            _aggregate(table, output, fired, count, heights, aggregates[output])
            crisp[row, output] = _defuzzify(table, output, heights, aggregates[output])


def infer_sugeno(rules: RuleTable, table: SugenoTable, rows: Floats, degrees: Floats, crisp: Floats) -> None:
    """Fill `crisp` (rows × outputs)."""
    _sugeno_rows(rules, table, rows, degrees, _room_to_fire(rules), crisp)


@_inner
def _sugeno_rows(
    rules: RuleTable, table: SugenoTable, rows: Floats, degrees: Floats, fired: Firing, crisp: Floats
) -> None:
    slopes = table.functions.shape[2] - 1
    for row in range(len(rows)):
        count = _fire(rules, degrees, row, fired) if _is_complete(rows, row) else 0
        for output in range(crisp.shape[1]):
            total = weighted = 0.0
            for k in range(count):
                rule = fired.rules[k]
                value, power = table.functions[output, rule, slopes], table.powers[output, rule]
                for column in range(slopes):
                    value += table.functions[output, rule, column] * rows[row, column]
                strength = (
                    fired.strengths[k] if power == 1 else fired.strengths[k] ** power
                ) * table.counted[output, rule]
                total += strength
                weighted += strength * value
            crisp[row, output] = np.nan if total == 0 else weighted / total if table.average else weighted
