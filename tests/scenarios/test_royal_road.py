import evo


def test_the_climber_beats_the_ga(tmp_path):
    study = evo.run("royal_road", runs=4, seed=1, jobs=1, out=tmp_path)
    summary = study.summary
    # Around the published 61,334 and 6,179, as widely as four runs need.
    assert 20_000 < summary["ga_mean_evaluations"] < 150_000
    assert 3_000 < summary["hill_climbing_mean_evaluations"] < 12_000
    assert [128 * len(run.history["best"]) for run in study.outcomes] == list(
        study.replicates["ga_evaluations"]
    )
