"""The grammar that the planner is trained on."""

from answerpath.planner.moves import ARGUMENTS, MODES, Op
from answerpath.planner.words import SLOTS
from training.planner.english import chance, pick, rng
from training.planner.questions import question
from training.planner.sets import Writer
from training.planner.worlds import written_worlds


def test_every_operation_is_taught_and_every_slot_belongs_to_a_move_that_can_take_it(data):
    worlds = written_worlds(data)
    rng.seed(0)
    taught = set()
    for _ in range(6000):
        text, moves = question(Writer(pick(worlds).classes, chance(0.5)))
        taught |= {(move.op, move.mode) for move in moves}
        assert all(word in ARGUMENTS[move.op] for word, move in text if word in SLOTS and move in moves)
    assert taught == {(op, mode) for op in Op for mode in MODES[op]} - {(Op.STOP, ""), (Op.RIVAL, "<=")}
