"""Units of measure and currencies, as people write them after a number or in a heading."""

import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from answerpath.language.names import split_humps

# For each dimension: a symbol, its size in the base unit, and its other spellings. `(s)` may be left out.
# Scales with different zeros and currencies convert by no fixed factor, so each is a dimension of its own.
_TABLE = {
    "length": "mm .001 millimetre(s); cm .01 centimetre(s); m 1 metre(s); km 1e3 kilometre(s), kms; "
    "in .0254 inch(es); ft .3048 foot, feet; yd .9144 yard(s), yds; mi 1609.344 mile(s)",
    "area": "m² 1 m2, sqm, sq m, square metre(s); km² 1e6 km2, sqkm, sq km, square kilometre(s); "
    "ft² .09290304 ft2, sqft, sq ft, square foot, square feet; ha 1e4 hectare(s); "
    "mi² 2589988.110336 mi2, sqmi, sq mi, square mile(s); acre 4046.8564224 acres",
    "mass": "mg 1e-6 milligram(s); g .001 gram(s); kg 1 kilo(s), kilogram(s), kgs; t 1e3 tonne(s), ton(s); "
    "oz .028349523125 ounce(s); lb .45359237 lbs, pound(s)",
    "volume": "ml .001 millilitre(s); l 1 litre(s)",
    "time": "ms .001 millisecond(s); s 1 sec(s), second(s); min 60 mins, minute(s); h 3600 hr(s), hour(s); "
    "d 86400 day(s), working day(s), business day(s); wk 604800 wks, week(s); mo 2629800 month(s); "
    "yr 31557600 yrs, year(s)",
    "speed": "m/s 1 metres per second; km/h 5/18 kph, kmh, kilometres per hour; mph .44704 miles per hour",
    "data": "B 1 byte(s); KB 1e3 kilobyte(s); MB 1e6 megabyte(s); GB 1e9 gigabyte(s); TB 1e12 terabyte(s)",
    "power": "W 1 watt(s); kW 1e3 kilowatt(s); MW 1e6 megawatt(s); GW 1e9 gigawatt(s); mW .001 milliwatt(s); "
    "hp 745.69987158227022 horsepower",
    "energy": "J 1 joule(s); kJ 1e3 kilojoule(s); kcal 4184 kilocalorie(s); kWh 3.6e6 kilowatt hour(s)",
    "frequency": "Hz 1 hertz; kHz 1e3 kilohertz; MHz 1e6 megahertz; GHz 1e9 gigahertz",
    "voltage": "V 1 volt(s); kV 1e3 kilovolt(s)",
    "charge": "Ah 1 ampere hour(s); mAh .001",
    "pressure": "Pa 1 pascal(s); kPa 1e3; bar 1e5; psi 6894.757293168",
    "share": "% .01 percent, per cent, pct",
    "celsius": "°C 1 celsius, degrees celsius",
    "fahrenheit": "°F 1 fahrenheit, degrees fahrenheit",
    "USD": "$ 1 USD, US$, dollar(s), US dollar(s)",
    "EUR": "€ 1 EUR, euro(s)",
    "GBP": "£ 1 GBP, pound(s) sterling",
    "JPY": "¥ 1 JPY, yen",
    "INR": "₹ 1 INR, rupee(s)",
    "CNY": "CNY 1 yuan",
    "CAD": "CAD 1 C$, CA$",
    "AUD": "AUD 1 A$, AU$",
    "PLN": "zł 1 PLN",
    "crown": "kr 1 kr.",  # of any Nordic country
    "KRW": "₩ 1 KRW",
    "RUB": "₽ 1 RUB",
    "TRY": "₺ 1",
    "ILS": "₪ 1 ILS",
    "THB": "฿ 1 THB",
} | {code: f"{code} 1" for code in ("CHF", "SEK", "NOK", "DKK")}

CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|zł|kr\.?"
"""A pattern for the signs and codes that stand beside an amount of money."""

CELL_UNIT = (
    "mm cm m km ft mi miles mg g kg lb lbs oz tonnes ml mL l L ms sec seconds min mins minutes h hr hrs "
    "hours days weeks months years yrs m² m2 km² km2 ha acres km/h mph W kW MW GW kWh V mAh Hz MHz GHz "
    "KB MB GB TB °C °F kcal hp"
).replace(" ", "|")
"""A pattern for the spellings that are taken off a cell. One more would change what a table is stored as."""

_LONGEST = 3  # words in a spelling
_WORDS = frozenset({"in", "s", "d", "b", "j", "mo", "pa", "ah", "rub"})  # `5 in Paris`, `the 1990s`
# Endings that as often mean something else, with the words of a heading that settle it.
_DOUBTFUL = "min sec pound pounds ton foot yard bar pascal cad aud rub second minute hour day week month year"
_PLAIN = frozenset({"mm", "cm", "km", "mg", "kg", "lb", "ml", "kw", "hz", "m2", "m²", "°c", "°f"})
_MEASURED = {
    "length": "length height width depth dist distance elevation altitude radius diameter thickness span",
    "area": "area size",
    "mass": "weight mass load payload dose",
    "volume": "volume capacity",
    "time": "duration runtime length elapsed delay latency timeout wait",
    "data": "size memory ram storage disk capacity",
    "power": "power capacity output engine",
    "energy": "energy",
    "voltage": "voltage",
    "charge": "battery capacity",
    "pressure": "pressure",
} | dict.fromkeys(("CAD", "AUD", "RUB", "PLN", "crown"), "price cost amount salary revenue total fee")


class Unit(NamedTuple):
    """An amount times `factor` is that amount in the base unit of `dimension`. Factors are exact."""

    symbol: str
    dimension: str
    factor: Fraction


@cache
def _units() -> dict[str, Unit]:
    """Each spelling as it is listed, and in lower case. Of `MW` and `mW`, the first listed is `mw`."""
    units: dict[str, Unit] = {}
    for dimension, entries in _TABLE.items():
        for entry in entries.split("; "):
            symbol, factor, *others = entry.split(" ", 2)
            names = ", ".join([symbol, *others])
            names = re.sub(r"\(e?s\)", "", names) + ", " + re.sub("[()]", "", names)
            names += ", " + names.replace("tre", "ter")
            units |= dict.fromkeys(names.split(", "), Unit(symbol, dimension, Fraction(factor)))
    return {name.lower(): unit for name, unit in reversed(units.items())} | units


def read_unit(text: str) -> Unit | None:
    """The unit that the whole text spells: `km`, `Kilometers`, `sq ft`, `€`."""
    text = " ".join(text.split())
    return _units().get(text) or _units().get(text.lower().replace(".", ""))


def leading_unit(text: str) -> Unit | None:
    """The unit that running text starts with, as it goes on after a number. `km/s` is not `km`."""
    words = re.match(rf"[\w°/%$€£¥]+(?: [^\W\d_]+(?![\w/])){{0,{_LONGEST - 1}}}", text)
    parts = words[0].split() if words else []
    spellings = (" ".join(parts[:count]) for count in range(len(parts), 0, -1))
    return next(filter(None, (read_unit(one) for one in spellings if one.lower() not in _WORDS)), None)


def unit_of_heading(name: str) -> Unit | None:
    """The unit that a heading or a relation's name ends with: `Weight (kg)`, `runtime_minutes`, `priceUSD`.

    A short or doubtful ending counts only after a word for what it measures: `height_m`, but not `class_m`.
    """
    bracketed = re.search(r"[(\[](?:in )?([^()\[\]]+)[)\]]\s*$", name)
    words = re.findall(r"[^\s_,:()\[\]-]+", split_humps(name[: bracketed.start()] if bracketed else name))
    if bracketed:
        endings = [(words, bracketed[1].strip())]
    else:  # `speed_km_h` lost its slash, and `energy_kWh` was split at its hump
        starts = range(max(len(words) - _LONGEST, 0), len(words))
        endings = [(words[:at], gap.join(words[at:])) for at in starts for gap in (" ", "/", "")]
    for before, ending in endings:
        if unit := read_unit(ending):
            said, ending = [word.lower() for word in before], ending.lower()
            if not bracketed and ("per" in said[-2:] or (said and said[-1] in _PLAIN)):
                return None  # a rate: `price_per_kg`, `dose_mg_kg`
            short = len(ending) <= 2 and ending.isalpha() and ending not in _PLAIN
            doubtful = ending in _DOUBTFUL.split() or (ending in ("m", "b", "d") if bracketed else short)
            return (
                None if doubtful and set(said).isdisjoint(_MEASURED.get(unit.dimension, "").split()) else unit
            )
    return None
