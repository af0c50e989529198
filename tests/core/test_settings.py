import pytest

from answerpath.core.errors import InputError
from answerpath.core.settings import Settings, load_settings

FULL = """\
min_confidence = 1

[vocabulary.entities]
"the Bavarian capital" = "München"

[vocabulary.terms]
"major city" = "all(City) | where(population > 150000)"
"""


def test_no_file_means_the_defaults(tmp_path):
    assert load_settings(tmp_path / "absent") == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_read_however_an_editor_saved_them(tmp_path, encoding):
    (tmp_path / "answerpath.toml").write_text(FULL, encoding, newline="\r\n")
    settings = load_settings(tmp_path)
    assert settings.min_confidence == 1.0
    assert settings.vocabulary.entities == {"the Bavarian capital": "München"}
    assert list(settings.vocabulary.terms) == ["major city"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("min-confidence = 0.5", "unknown key min-confidence; did you mean min_confidence"),
        ("[vocabulary.people]", "unknown key vocabulary.people; the keys here are entities"),
        ('min_confidence = "high"', "min_confidence must be a number"),
        ("min_confidence = true", "min_confidence must be a number"),
        ("min_confidence = 50", "from 0 to 1"),
        ("min_confidence = nan", "from 0 to 1"),
        ('[strategies]\nhops = "far"', "strategies.hops must be one of relation, entity, not 'far'"),
        ('[models.prices."openai:a"]\noutput = 1', "models.prices.openai:a.input is missing"),
        ("vocabulary = 3", "must be a table"),
        ('[vocabulary]\nentities = "Marty"', r"under a line \[vocabulary.entities\]"),
        ('[vocabulary.terms]\nx = "all(A) | table(b) | distinct"', "must name a set"),
        ("[limits]\nrows = 0", "rows must be above 0"),
        ("[limits]\nmemory = 5", "did you mean memory_mb"),
        ("[vocabulary.types]\ntown = 1", "vocabulary.types.town must be text"),
        ('[vocabulary.terms]\nbig = "all(City) | wher(x)"', 'term "big" cannot be read .* character 13'),
        ('[vocabulary.terms]\nbig = "all(City) | count"', "must name a set"),
        ("\n\nmin_confidence 0.5", "not valid TOML.*line 3"),
    ],
)
def test_a_bad_setting_is_refused_by_file_and_name(tmp_path, text, problem):
    (tmp_path / "answerpath.toml").write_text(text)
    with pytest.raises(InputError, match=f"answerpath.toml: .*{problem}"):
        load_settings(tmp_path)
