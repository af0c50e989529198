"""What totals are called, in sheets and in printed tables."""

import re

_SURE = (  # what nothing else is called
    "totals|grand totals?|sub-? ?totals?|total result|zwischensumme|gesamtsumme|gesamtergebnis|sous-total|"
    "total général|total general|total geral|subtotaal|eindtotaal|subtotale|totale complessivo|"
    "итого|общий итог|合计|合計|小计|小計|总计|総計|總計|합계|소계"
)
_PLAIN = f"{_SURE}|total|summe|gesamt|insgesamt|totale|totaal|totalt|razem|всего"
WORD = f"(?:{_PLAIN}|sum|summa|suma|overall)"
PLAIN_TOTAL = re.compile(rf"(?i)(?:{_PLAIN})(?: \(.*\))?:?")
TOTAL = re.compile(rf"(?i){WORD}:?")
CERTAIN = re.compile(rf"(?i)(?:{_SURE}):?")
_FUNCTION = "(?:result|ergebnis|count|average|max|min)"  # as a spreadsheet's Subtotals command writes them
_DUE = "(?:amount|balance) (?:due|payable)|(?:amount |balance )?to pay"  # at the foot of a bill
_CARRIED = "(?:balance )?(?:(?:carried|brought) (?:forward|over)|[bc]/fw?d?)|übertrag"  # from page to page
CARRIED = re.compile(rf"(?i)(?:{_CARRIED}):?")
DUE = re.compile(rf"(?i)(?:{_DUE}):?")
LABEL = rf"(?i)^{WORD}(?:[ :(].*)?$|^all(?: \w+s)?$| (?:{WORD}|{_FUNCTION}):?$|^(?:{_DUE}|{_CARRIED}):?$"
STATISTIC = re.compile(rf"(?i)(?!{WORD}\b).* (count|average|max|min):?")
ALL = re.compile(r"(?i)all (\w+s)")
OF_GROUP = re.compile(rf"(?i){WORD}(?: for| of|:| -)? (.+?):?|(.+?)(?: -)? (?:{WORD}|{_FUNCTION}):?")
MEAN = re.compile(r"(?i)(?:(?:grand )?averages?|avg\.?|mean|mittelwert|durchschnitt|moyenne):?")


def is_total_label(text: str) -> bool:
    return re.search(LABEL, text) is not None
