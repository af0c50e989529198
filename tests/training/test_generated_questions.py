"""The questions about graphs that the networks are trained on."""

from answerpath.planner.graphs.search.moves import ARGUMENTS, MODES, Op
from answerpath.planner.words import SLOTS
from training.graphs import written
from training.graphs.chain_examples import ChainExamples
from training.graphs.grammar.english import chance, pick, rng
from training.graphs.grammar.questions import question
from training.graphs.grammar.sets import Writer
from training.graphs.worlds import lexicon_worlds, written_worlds


def test_every_operation_is_taught_and_every_slot_belongs_to_a_move_that_can_take_it(data):
    worlds = list(written_worlds(data).values())
    rng.seed(0)
    taught = set()
    for _ in range(6000):
        text, moves = question(Writer(pick(worlds).classes, chance(0.5)))
        taught |= {(move.op, move.mode) for move in moves}
        assert all(word in ARGUMENTS[move.op] for word, move in text if word in SLOTS and move in moves)
    assert taught == {(op, mode) for op in Op for mode in MODES[op]} - {(Op.STOP, ""), (Op.RIVAL, "<=")}


def test_every_written_question_fits_its_lexicon():
    faults = []
    counts = [len(list(written.questions(name, world, faults))) for name, world in lexicon_worlds().items()]
    assert (faults, min(counts) > 50) == ([], True)


def test_a_drawn_example_depends_on_its_seed_alone_and_makes_only_choices_that_are_allowed(data):
    examples = ChainExamples(data)
    drawn = [examples.draw(str(seed)) for seed in range(150)]
    assert all(one.allowed[one.choice] for _, decisions in drawn for one in decisions)
    again, _ = examples.draw("7")
    assert (again.question, again.texts) == (drawn[7][0].question, drawn[7][0].texts)
