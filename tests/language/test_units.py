import pytest

from answerpath.documents.values import quantity
from answerpath.language.units import CELL_UNIT, read_unit, unit_of_heading
from answerpath.planner.graphs.linking.readings import readings


@pytest.mark.parametrize("spelling", CELL_UNIT.split("|"))
def test_a_unit_of_a_cell_is_read_in_a_passage_and_a_question(spelling):
    unit = read_unit(spelling)
    assert quantity(f"about 12 {spelling} in all").dimension in (unit.dimension, unit.symbol)
    assert [v.value.key for v in readings(f"over 12 {spelling}?", [])[0].values.values()] == ["12"]


@pytest.mark.parametrize(
    ("large", "small", "times"),
    [("Kilometers", "metre", 1000), ("mile", "ft.", 5280), ("hours", "min", 60), ("sq mi", "acres", 640)],
)
def test_factors_are_exact(large, small, times):
    assert read_unit(large).dimension == read_unit(small).dimension
    assert read_unit(large).factor / read_unit(small).factor == times


def test_each_currency_is_a_dimension():
    assert [read_unit(text).dimension for text in ("$", "usd", "euros", "CHF")] == [
        "USD",
        "USD",
        "EUR",
        "CHF",
    ]


def test_case_tells_milli_from_mega():
    assert read_unit("MW").factor / read_unit("mW").factor == 10**9


@pytest.mark.parametrize(
    ("heading", "symbol"),
    {
        **{"Weight (kg)": "kg", "runtime_minutes": "min", "priceUSD": "$", "dist_km": "km", "Price [€]": "€"},
        **{
            "height_m": "m",
            "Height (in)": "in",
            "height in cm": "cm",
            "duration_min": "min",
            "age_years": "yr",
        },
        **{"area_sq_km": "km²", "speed_km_h": "km/h", "energy_kWh": "kWh", "Time (s)": "s", "size_gb": "GB"},
        **dict.fromkeys(
            ["qty_min", "start_year", "check_in", "class_m", "year", "Revenue (m)", "country_gb"]
        ),
        **dict.fromkeys(["price_per_kg", "dose_mg_kg", "price_pounds", "Name (official)", "items", ""]),
    }.items(),
)
def test_the_unit_of_a_heading(heading, symbol):
    unit = unit_of_heading(heading)
    assert (unit and unit.symbol) == symbol
