"""What each factor does to a prompt, and that it does nothing else."""

import pickle
import re

import pytest

from answerpath.core.errors import InputError
from answerpath.lab.design import built_in_names, load_study, read_study


def by_question(experiment):
    arms = {}
    for trial in experiment.trials:
        arms.setdefault(trial.about["question_id"], {})[trial.about["arm"]] = trial
    return arms


def facts(trial):
    return [tuple(fact[:3]) for fact in trial.about["facts"]]


def film_of(fact):
    return int(number[0]) if (number := re.search(r"\d+", fact[0])) else None


@pytest.mark.parametrize("budget", [10, 50, 500])
def test_noise_keeps_the_size_and_the_chain(world, budget):
    for arms in by_question(world.plan("precision", budget=budget, limit=8)).values():
        assert len({(len(facts(trial)), len(set(facts(trial)))) for trial in arms.values()}) == 1
        assert all(trial.about["reachable"] for trial in arms.values())


def test_noise_replaces_its_share_of_the_other_slots(world):
    arms = by_question(world.plan("precision"))["q1"]
    assert [len(set(facts(trial)) - set(facts(arms["noise 0%"]))) for trial in arms.values()] == [0, 2, 4, 8]


def test_one_question_still_has_donors(world):
    assert [trial.about["size"] for trial in world.plan("precision", limit=1).trials] == [10] * 4


def test_many_donors_give_noise_from_many_places(world):
    arms = by_question(world.plan("many-donors"))["q0"]
    one, many = (
        {film_of(fact) for fact in facts(arms[name])} - {0, None} for name in ("one donor", "many donors")
    )
    assert len(one) <= 2 < 5 < len(many)


def test_wrong_context_is_the_same_under_every_prompt_and_never_holds_the_answer(world):
    for arms in by_question(world.plan("context")).values():
        wrong = [trial for name, trial in arms.items() if "wrong" in name]
        assert len({trial.contexts for trial in wrong}) == 1
        assert (wrong[0].about["size"], wrong[0].about["present"]) == (10, False)
        assert "No facts are available." in arms["strict, no context"].prompt()
        assert arms["strict, no context"].instructions == arms["strict, correct context"].instructions


def test_orders_permute_the_same_facts(world):
    orders = ["chain-first", "entity", "breadth-first", "shuffled", "alphabetical"]
    arms = {name: facts(t) for name, t in by_question(world.plan({"vary": {"order": orders}}))["q1"].items()}
    assert len(set(map(frozenset, arms.values()))) == 1
    assert len(set(map(tuple, arms.values()))) >= 4
    assert arms["chain-first"][:2] == [("Film1", "director", "Maker1"), ("Maker1", "birthplace", "Town1")]
    assert arms["alphabetical"] == sorted(arms["alphabetical"])
    subjects = [subject for subject, _, _ in arms["entity"]]
    assert subjects == sorted(subjects, key=subjects.index)
    depths = [["Film1", "Maker1", "Town1"].index(subject) for subject, _, _ in arms["breadth-first"]]
    assert depths == sorted(depths)


def test_sizes_are_reached_and_a_question_too_long_for_one_arm_is_in_none(world):
    assert [t.about["size"] for t in by_question(world.plan("size"))["q1"].values()] == [2, 25, 50, 100, 200]
    experiment = world.plan({"vary": {"size": [1, 5]}})
    assert {trial.about["hops"] for trial in experiment.trials} == {1}
    assert experiment.manifest["left_out"] == {"its chain has more than 1 facts": 12}


def test_recall_drops_chain_facts_at_constant_size(world):
    questions = by_question(world.plan("recall")).values()
    reached = [sum(arms[name].about["reachable"] for arms in questions) for name in next(iter(questions))]
    assert (reached[0], reached[-1]) == (24, 0)
    assert reached == sorted(reached, reverse=True)
    assert 0 < reached[2] < 24
    assert {trial.about["size"] for arms in questions for trial in arms.values()} == {10}


def test_a_conflicting_fact_gives_another_answer_of_the_same_kind(world):
    arms = by_question(world.plan({"vary": {"conflict": ["added", "replaced"]}}))["q1"]
    towns = [{end for *start, end in facts(t) if start == ["Maker1", "birthplace"]} for t in arms.values()]
    planted = arms["added conflict"].about["planted"]
    assert re.fullmatch(r"Town\d+", planted)
    assert towns == [{"Town1", planted}, {planted}]
    assert [trial.about["size"] for trial in arms.values()] == [10, 10]


def test_renaming_leaves_no_name_or_id_to_remember(world):
    study = {"fixed": {"renamed": True}, "vary": {"format": ["prose", "turtle", "ntriples"]}}
    for trial in world.plan(study, limit=4).trials:
        assert not re.search(r"Film\d|Maker|Town|Actor|films.test/[fdca]\d", trial.prompt())
        assert trial.about["gold"][0][0] in trial.contexts[0]


def test_scoping_gives_each_hop_its_own_facts(world):
    trial = by_question(world.plan("scoping"))["q1"]["per hop"]
    assert trial.contexts == ("The director of Film1 is Maker1.", "The birthplace of Maker1 is Town1.")


def test_trials_are_plain_and_repeatable(world):
    first, again, other = (world.plan("precision", seed=seed, limit=4).trials for seed in (0, 0, 1))
    assert pickle.loads(pickle.dumps(first)) == again != other


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_arms_differ_only_in_the_named_factor(name):
    study = load_study(name)
    assert study.description
    assert [study.confounds(contrast) for contrast in study.contrasts] == [[]] * len(study.contrasts)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"vary": {"fromat": ["prose", "table"]}}, "did you mean format"),
        ({"vary": {"format": ["prose", "yaml"]}}, "format must be one of"),
        ({"vary": {"noise": [0, 25]}}, "noise must be from 0 to 1"),
        ({"vary": {"noise": [0.251, 0.252]}}, "two arms called"),
        ({"vary": {"prompt": ["strict", "loose"]}}, "prompt must be one of"),
        ({"vary": {"size": 5}}, "must be a list"),
        ({"vary": {"size": [5]}}, "needs two arms"),
        ({"arms": {"a": {}, "b": {"size": 5}}}, "say what the arms differ in"),
        ({"arms": {"a": {}}, "contrasts": [{"first": "a", "second": "b", "factor": "size"}]}, 'the arm "b"'),
        ({"varied": {}}, "unknown key varied"),
    ],
)
def test_a_bad_study_is_refused_by_name(table, message):
    with pytest.raises(InputError, match=message):
        read_study(table, "own")
