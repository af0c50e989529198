"""Learning from questions and answers alone."""

from answerpath import Example

TOWNS = [f"Town{number}" for number in range(24)]
# No planner could know which of two opaque relations a made-up word means.
OPAQUE = "\n".join(
    f"{town},r1,Alpha{number}\n{town},r2,Beta{number}\n{town},r3,Gamma{number}"
    for number, town in enumerate(TOWNS)
)


def wordings(numbers):
    return [
        Example(f"What is the {word} of Town{number}?", (f"{answer}{number}",))
        for number in numbers
        for word, answer in (("blick", "Gamma"), ("wug", "Alpha"))
    ]


def test_examples_teach_new_words_and_the_report_is_on_held_out_ones(graph_of):
    workspace = graph_of(OPAQUE)
    report = workspace.learn(wordings(range(20)))
    assert (report.examples, report.held_out, report.unexplained) == (40, 40, [])
    assert report.before <= 0.6
    assert report.after == 1
    for example in wordings(range(20, 24)):
        answer = workspace.ask(example.question)
        assert (tuple(answer.answers), answer.confidence > 0.7) == (example.answers, True)


def test_lessons_outlive_a_change_to_the_data(graph_of):
    workspace = graph_of(OPAQUE)
    workspace.learn(wordings(range(20)))
    graph_of("Town3,r1,Delta\nTown3,r2,Omega\nTown3,a0,Other")
    assert workspace.ask("What is the wug of Town3?").answers == ["Delta"]


def test_examples_that_no_plan_explains_are_listed(graph_of):
    wrong = Example("What is the wug of Town1?", ("Nowhere",))
    report = graph_of(OPAQUE).learn([*wordings(range(2, 5)), wrong])
    assert report.unexplained == [wrong.question]
    assert report.before is None


def test_leaving_out_the_start_can_be_learned(graph_of):
    workspace = graph_of("\n".join(f"Book{number},written_by,Author{number // 3}" for number in range(60)))

    def example(number):
        others = tuple(
            f"Book{other}" for other in range(number // 3 * 3, number // 3 * 3 + 3) if other != number
        )
        return Example(f"Which books did the writer of Book{number} write?", others)

    assert len(workspace.ask(example(59).question).answers) == 3
    workspace.learn([example(number) for number in range(0, 45, 3)])
    assert sorted(workspace.ask(example(59).question).answers) == ["Book57", "Book58"]


def test_a_word_that_stands_for_a_threshold_is_found(graph_of):
    sizes = {f"Lake{number}": 10 + number * 37 % 200 for number in range(60)}
    workspace = graph_of(
        "\n".join(
            f"{lake},type,Lake\n{lake},located_in,Shire{number % 10}\n{lake},area,{size}"
            for number, (lake, size) in enumerate(sizes.items())
        )
    )

    def example(shire):
        lakes = tuple(lake for number, lake in enumerate(sizes) if number % 10 == shire and sizes[lake] > 100)
        return Example(f"Which notable lakes are in Shire{shire}?", lakes)

    report = workspace.learn([example(shire) for shire in range(9)])
    assert [term.partition(" = ")[0] for term in report.terms] == ["notable lakes"]
    assert sorted(workspace.ask(example(9).question).answers) == sorted(example(9).answers)
