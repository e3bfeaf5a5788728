"""The genetic algorithm with edge assembly crossover (Nagata and Kobayashi, 2013).

A child is its parent A with a few edges of B: `ab_cycles` finds sets of edges that can be exchanged,
`block2` combines them, `subtours` makes the exchange in a `child`, `merge` mends it, and `generation` picks
the child that gains most for the diversity that it costs the `population`.
"""
