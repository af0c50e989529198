"""Other ways to write what a question names: in the singular, or as the place of a people."""

import re

_PLACES = {
    "american": "united states", "america": "united states", "us": "united states", "usa": "united states",
    "u s": "united states", "u s a": "united states", "united states": "usa", "british": "united kingdom",
    "britain": "united kingdom", "uk": "united kingdom", "danish": "denmark", "dutch": "netherlands",
    "holland": "netherlands", "french": "france", "greek": "greece", "norwegian": "norway",
    "polish": "poland", "portuguese": "portugal", "spanish": "spain", "swiss": "switzerland",
    "welsh": "wales", "thai": "thailand", "finnish": "finland", "irish": "ireland", "scottish": "scotland",
    "english": "england", "german": "germany", "belgian": "belgium", "mexican": "mexico",
    "peruvian": "peru", "czech": "czech republic",
}  # fmt: skip
_PEOPLE = re.compile(r"(\w{3,}?)(?:ian|an|ese|ish|i)")
_PLACE_ENDINGS = ("", "a", "e", "y", "ia", "en", "ey")


def singulars(phrase: str) -> list[str]:
    """What a folded phrase may be the plural of."""
    if phrase.endswith("men"):
        return [phrase[:-3] + "man"]
    if len(phrase) < 4 or not phrase.endswith("s") or phrase.endswith("ss"):
        return []
    forms = [phrase[:-1]]
    if phrase.endswith("es"):
        forms.append(phrase[:-3] + "y" if phrase.endswith("ies") else phrase[:-2])
    return forms


def places(phrase: str) -> list[str]:
    """What a folded phrase may be the adjective or short name of: `brazil` for `brazilian`."""
    for form in (phrase, *singulars(phrase)):
        if place := _PLACES.get(form):
            return (
                [place, "united states of america"]
                if place == "united states" or form == "united states"
                else [place]
            )
        if found := _PEOPLE.fullmatch(form):
            return [found[1] + ending for ending in _PLACE_ENDINGS if len(found[1] + ending) > 3]
    return []
