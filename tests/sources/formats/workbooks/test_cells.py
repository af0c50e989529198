import datetime
import io
import re
import zipfile

import openpyxl
import pytest

from answerpath.sources.formats.workbooks.number_formats import shown_as

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
NOON = datetime.datetime(2024, 2, 9, 12, 5, 7)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.07, "0%", "7%"),
        (7, '0"%"', "7%"),
        (0.1 + 0.2, "General", "0.3"),
        (1234.5, ACCOUNTING, "$1234.5"),
        (-3, ACCOUNTING, "-$3"),
        (0, ACCOUNTING, "$0"),
        (-3, "0;[Red]0", "-3"),
        (-0.001, "0.00", "0"),
        (0.04, "+0.0%;-0.0%", "4%"),
        (1234.5, "#\\ ##0.00\\ [$zł-415]", "1234.5 zł"),
        (12345678, "[>=10000000][$₹]##\\,##\\,##\\,##0;[$₹]#,##0", "₹12345678"),
        (45_600, '0.0,"K"', "45.6 thousand"),
        (45_600, "#,##0,", "46"),
        (12, "0.0 m", "12 m"),
        (12, 'General" kg"', "12 kg"),
        (1.75, "# ?/?", "1.75"),
        (123456, "0.0E+00", "120000"),
        (5, "000.00", "5"),
        (1200, "0,000", "1200"),
        (12345678, "000-00-0000", "012-34-5678"),
        (5550123, "[<=9999999]###-####;(###) ###-####", "555-0123"),
        (123456, "000", "123456"),
        (1, '"Yes";"Yes";"No"', "Yes"),
        (9, ";;;", ""),
        ("Lee", '"Dr "@', "Dr Lee"),
        (NOON, "m/d/yy", "2024-02-09"),
        (NOON, "dd.mm.yyyy hh:mm:ss", "2024-02-09T12:05:07"),
        (NOON, "yyyy", "2024"),
        (NOON, "mmm", "Feb"),
        (NOON, "h:mm AM/PM", "12:05 PM"),
        (45331, "[$-411]yyyy/m/d", "2024-02-09"),
        (datetime.time(0, 1, 23, 400_000), "mm:ss.0", "0 h 1 min 23.4 sec"),
        (datetime.timedelta(minutes=-90), "[h]:mm", "-1 h 30 min"),
        (10**9, "yyyy-mm-dd", "1000000000"),
    ],
)
def test_a_value_is_written_as_its_format_shows_it(value, code, text):
    assert shown_as(value, code).text == text


def workbook(rows, formats=(), merged=()):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, code in dict(formats).items():
        book.active[cell].number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(data)
    return data.getvalue()


def rewritten(data, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return result.getvalue()


def test_numbers_typed_as_text_take_the_sheets_decimal_mark_and_stored_ones_need_none(read):
    rows = [["name", "price", "stock", "mass"], ["Awl", "7,25", "2.400", 1.125], ["Bit", 1.375, 30, 2.5]]
    found = read("tools.xlsx", workbook(rows))
    assert [found.objects(name) for name in rows[0][1:]] == [[7.25, 1.375], [2400, 30], [1.125, 2.5]]
    assert not found.warnings


def test_a_typed_number_that_nothing_settles_names_its_option(read):
    data = workbook([["name", "stock"], ["Awl", "2.400"], ["Bit", 1.125]])
    assert "'2.400' was read as 2.4; if the decimal mark is a comma" in read("a.xlsx", data).warnings
    assert read("a.xlsx", data, decimal="comma").objects("stock") == [2400, 1.125]


def test_a_unit_that_only_the_format_knows_is_kept_and_never_mixed(read):
    rows = [["name", "fee"], ["Awl", 5], ["Bit", 7]]
    one = read("a.xlsx", workbook(rows, {"B2": "0 [$Kč-405]", "B3": "0 [$Kč-405]"}))
    assert one.objects("fee") == [5, 7]
    assert "Kč" in one.rows[-1]["qualifiers"]
    two = read("a.xlsx", workbook(rows, {"B2": "0 [$Kč-405]", "B3": "0 [$Ft-40E]"}))
    assert two.objects("fee") == ["5 Kč", "7 Ft"]
    assert "mixes units" in two.warnings


def test_an_amount_merged_over_rows_counts_once(read):
    rows = [["trip", "guest", "fare"], ["Coast", "Ann", 90], [None, "Bo", None], ["Hill", "Cy", 40]]
    assert read("a.xlsx", workbook(rows, merged=["A2:A3", "C2:C3"])).objects("fare") == [90, 40]


def test_a_row_that_a_formula_sums_is_a_total_whatever_it_is_called(read):
    data = workbook([["item", "cost"], ["Rope", 4], ["Sail", 9], ["Outlay", 13]])
    summed = rewritten(data, lambda _, xml: xml.replace(b"<v>13</v>", b"<f>SUM(B2:B3)</f><v>13</v>"))
    assert read("a.xlsx", data).objects("cost") == [4, 9, 13]
    assert read("a.xlsx", summed).objects("cost") == [4, 9]


def test_formats_are_found_where_cells_have_no_addresses(read):
    data = workbook([["name", "share"], ["Awl", 0.25], ["Bit", 0.5]], {"B2": "0%", "B3": "0%"})
    bare = rewritten(data, lambda name, xml: re.sub(rb' r="\w+"', b"", xml) if "sheet1" in name else xml)
    assert read("a.xlsx", bare).objects("share") == [25, 50]


def test_formats_that_cannot_be_read_get_a_warning(read):
    data = workbook([["name", "share"], ["Awl", 0.25]], {"B2": "0%"})
    odd = rewritten(data, lambda name, xml: xml.replace(b'numFmtId="9"', b'numFmtId="x"'))
    assert "number formats and hidden rows cannot be read" in read("a.xlsx", odd).warnings


def test_words_that_spell_the_sign_are_no_units():
    cells = [shown_as(value, '0.00 "Dr";0.00 "Cr"') for value in (200, -50)]
    assert [(cell.text, cell.unit) for cell in cells] == [("200", ""), ("-50", "")]


def test_dates_that_show_the_same_weekday_head_different_columns(read):
    days = [datetime.date(2024, 3, day) for day in (4, 5, 11, 12)]
    rows = [["name", *days], ["Ann", "early", "off", "late", "off"], ["Bo", "night", "late", "off", "early"]]
    found = read("rota.xlsx", workbook(rows, {f"{column}1": "ddd" for column in "BCDE"}))
    assert (found.objects("mon"), found.objects("mon_2")) == (["early", "night"], ["late", "off"])
