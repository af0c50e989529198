"""Countries by name and by adjective, so that "a French film" and "born in France" agree."""

import re

_TABLE = """
Afghanistan Afghan; Albania Albanian; Algeria Algerian; Angola Angolan; Argentina Argentine Argentinian;
Armenia Armenian; Australia Australian; Austria Austrian; Azerbaijan Azerbaijani; Bangladesh Bangladeshi;
Belarus Belarusian; Belgium Belgian; Bolivia Bolivian; Bosnia Bosnian; Brazil Brazilian; Bulgaria Bulgarian;
Cambodia Cambodian; Cameroon Cameroonian; Canada Canadian; Chile Chilean; China Chinese; Colombia Colombian;
Costa_Rica Costa_Rican; Croatia Croatian; Cuba Cuban; Cyprus Cypriot; Denmark Danish; Ecuador Ecuadorian;
Czechia/Czech_Republic/Czechoslovakia Czech Czechoslovak; Egypt Egyptian; Estonia Estonian; Ethiopia
Ethiopian; Finland Finnish; France French; Germany German; Ghana Ghanaian; Greece Greek; Hong_Kong; Hungary
Hungarian; Iceland Icelandic; India Indian; Indonesia Indonesian; Iran/Persia Iranian Persian; Iraq Iraqi;
Ireland Irish; Israel Israeli; Italy Italian; Jamaica Jamaican; Japan Japanese; Jordan Jordanian; Kazakhstan
Kazakh; Kenya Kenyan; Korea Korean; Latvia Latvian; Lebanon Lebanese; Libya Libyan; Lithuania Lithuanian;
Luxembourg Luxembourgish; Malaysia Malaysian; Mali Malian; Malta Maltese; Mexico Mexican; Moldova Moldovan;
Mongolia Mongolian; Morocco Moroccan; Myanmar/Burma Burmese; Nepal Nepali Nepalese; Netherlands/Holland
Dutch; New_Zealand; Nigeria Nigerian; Norway Norwegian; Pakistan Pakistani; Panama Panamanian; Paraguay
Paraguayan; Peru Peruvian; Philippines Filipino Philippine; Poland Polish; Portugal Portuguese; Romania
Romanian; Saudi_Arabia Saudi; Russia/Soviet_Union/USSR Russian Soviet; Senegal Senegalese; Serbia Serbian;
Singapore Singaporean; Slovakia Slovak; Slovenia Slovenian Slovene; South_Africa South_African; Spain
Spanish; Sri_Lanka Sri_Lankan; Sudan Sudanese; Sweden Swedish; Switzerland Swiss; Syria Syrian; Taiwan
Taiwanese; Tanzania Tanzanian; Thailand Thai; Tunisia Tunisian; Turkey Turkish; Uganda Ugandan; Ukraine
Ukrainian; Uruguay Uruguayan; Uzbekistan Uzbek; United_Kingdom/UK/Britain/England/Scotland/Wales British
English Scottish Welsh; Venezuela Venezuelan; United_States/USA/US/U.S./America American; Vietnam
Vietnamese; Yemen Yemeni; Yugoslavia Yugoslav; Zambia Zambian; Zimbabwe Zimbabwean
"""
_ENTRIES = [[form.replace("_", " ") for form in entry.split()] for entry in _TABLE.split(";")]
_COUNTRIES = {form: names.split("/")[0] for names, *rest in _ENTRIES for form in (*names.split("/"), *rest)}
_DEMONYMS = frozenset(form for _, *rest in _ENTRIES for form in rest)
_ANY = "|".join(map(re.escape, sorted(_COUNTRIES, key=len, reverse=True)))
_FORM = (
    rf"(?<!New )(?<!Latin )(?<!North (?=Am))(?<!South (?=Am))\b(?:{_ANY})"
    r"(?!\w|[- ]+(?:language|born|speaking)\b| ?:)"
)


def nations(text: str) -> list[str]:
    """The countries that a text names, in order."""
    return list(dict.fromkeys(_COUNTRIES[form] for form in re.findall(_FORM, text)))


def is_demonym(text: str) -> bool:
    return text in _DEMONYMS
