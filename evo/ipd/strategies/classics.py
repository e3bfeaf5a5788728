"""The textbook strategies. Being automata, they need no compiling, and their payoffs can be had exactly."""

from evo.ipd.automata import Machine, MemoryOne, Table

# A table of memory one reads: the moves after CC, CD, DC and DD, then the imagined round before the first.
tit_for_tat = Table(
    "CDCD" + "CC",
    name="tit_for_tat",
    author="Anatol Rapoport",
    rank=1,
    idea="Cooperates first, then copies their last move.",
)
always_cooperate = Table("CCCC" + "CC", name="always_cooperate", idea="Never defects.")
always_defect = Table("DDDD" + "CC", name="always_defect", idea="Never cooperates.")
win_stay_lose_shift = Table(
    "CDDC" + "CC",
    name="win_stay_lose_shift",
    author="Martin Nowak and Karl Sigmund",
    idea="Repeats its move if they cooperated, and changes it if they defected.",
)
tit_for_two_tats = Machine(
    [("C", 0, 1), ("C", 0, 2), ("D", 0, 2)],
    name="tit_for_two_tats",
    author="John Maynard Smith",
    rank=24,
    idea="Defects only after two defections running.",
)
grudger = Machine(
    [("C", 0, 1), ("D", 1, 1)],
    name="grudger",
    author="James W. Friedman",
    rank=52,
    idea="Cooperates until their first defection, then defects for good.",
)
random = MemoryOne((0.5, 0.5, 0.5, 0.5), opening=0.5, name="random", rank=62, idea="Tosses a coin.")
generous_tit_for_tat = MemoryOne(
    (1, 1 / 3, 1, 1 / 3),
    name="generous_tit_for_tat",
    author="Martin Nowak and Karl Sigmund",
    idea="Tit for tat that lets one defection in three pass.",
)
extortioner = MemoryOne(
    (11 / 13, 1 / 2, 7 / 26, 0),
    name="extortioner",
    author="William Press and Freeman Dyson",
    idea="Takes three times the opponent's gain over mutual defection, whatever the opponent does.",
)
