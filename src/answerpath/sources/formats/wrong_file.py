"""Files that are not what they are called: a sign-in page, a server's refusal, an SQL dump."""

import json
import re

from answerpath.core.encoding import encoding_of
from answerpath.sources.documents import TEXT_SUFFIXES
from answerpath.sources.formats.detect import SUFFIXES
from answerpath.sources.reading import shown

_HEAD_BYTES = 1 << 16
_SHORT = 2000  # characters in a server's message
_PAGE = re.compile(
    r"(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|meta|script|title|form|div|table|h1)"
    r"[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_TITLE = re.compile(r"<title[^>]*>\s*([^<]*[^<\s])", re.IGNORECASE)
_PASSWORD = re.compile(r"""type=["']?password""", re.IGNORECASE)
_SIGN_IN = re.compile(r"\b(?:sign|log)[ -]?(?:in|on)\b|anmeld|authenticat", re.IGNORECASE)
_STATUS = re.compile(
    r"(?:HTTP/[\d.]+ |Error:? )?[45]\d\d:? (?:bad |unauthori|forbid|not found|too many|"
    r"internal|service|gateway)[^\n]*(?:\n[^,;\t|]*)?|unauthori[sz]ed|forbidden|not found|access denied\.?",
    re.IGNORECASE,
)
_XML_ERROR = re.compile(r"<Error>\s*<Code>([^<]+)</Code>")
_ERROR_KEYS = {"error", "errors", "message", "detail", "error_description"}
_BESIDE_ERRORS = {"status", "code", "statusCode", "status_code", "documentation_url", "ok", "success", "path"}
_DUMPED = re.compile(r"-- (?:MySQL|MariaDB|PostgreSQL database|phpMyAdmin SQL) dump", re.IGNORECASE)
_SQL_NOISE = re.compile(r"(?:--[^\n]*|/\*.*?\*/;?|\\\w+[^\n]*|\s+)*+", re.DOTALL)
_SQL = re.compile(
    r"create (?:table (?:if not exists )?\S+\s*\(|(?:database|schema) [^,\n]+;)|"
    r"insert into \S+\s*(?:\(|values)|"
    r"drop table (?:if exists )?\S+(?: cascade)?;|pragma \w+ ?=|(?:begin|start)(?: transaction)?;|"
    r"set (?:names \w+|@*\w+ ?=[^\n]*|\w+ (?:on|off));|use [^\s,;]+(?:;\n|\s+go\b)|"
    r"copy \S+ \([^)]*\) from stdin",
    re.IGNORECASE,
)
_AGAIN = "download it again"


def wrong_file(suffix: str, start: bytes, format: str | None) -> str | None:
    """Why a file cannot be the data that its name promises, and the remedy. `format` is what was detected."""
    named, head = SUFFIXES.get(suffix), start[:_HEAD_BYTES]
    if suffix in TEXT_SUFFIXES and format != "csv":
        return None  # a document may be about anything
    codec = encoding_of(head) if b"\0" in head else None
    text = head.decode(codec or "utf-8", "replace").lstrip("\ufeff").strip().replace("\r\n", "\n")
    comments = _SQL_NOISE.match(text)
    start_of_sql = comments.end() if comments else 0
    if _SQL.match(text, start_of_sql) or _DUMPED.search(text, 0, start_of_sql):
        return (
            "holds SQL statements, not rows; load them into a database and export its tables as CSV, or "
            "add a SQLite database made from them"
        )
    if named is None:
        return None
    if _PAGE.match(text):
        return _page(text, named)
    if text.startswith("version https://git-lfs."):
        return "is only Git LFS's pointer to the file; fetch the file with `git lfs pull`"
    if len(text) < _SHORT and (message := _refusal(text)):
        return f"holds a server's error message ({shown(message, 80)}), not data; {_AGAIN}"
    if named == "csv" and re.match(r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:', text):
        return "holds JSON, not rows of cells; rename it, or use --format json"
    if named == "csv" and text.startswith(("<?xml ", "{\\rtf")):
        return f"holds {'XML' if text[0] == '<' else 'rich text'}, not rows of cells; export it as CSV"
    return None


def _page(text: str, named: str) -> str | None:
    title = found[1] if (found := _TITLE.search(text)) else ""
    called = f" ({shown(' '.join(title.split()), 60)})" if title else ""
    if _PASSWORD.search(text) or _SIGN_IN.search(title):
        return f"is a web page that asks you to sign in{called}, not data; sign in, then {_AGAIN}"
    if named == "xlsx" and re.search(r"(?i)<table[\s>]", text):
        return None  # many programs export a table as a page, and call it a workbook
    return f"is a web page{called}, not data; {_AGAIN} from the link to the file itself, or use --format html"


def _refusal(text: str) -> str | None:
    if _STATUS.fullmatch(text):
        return text.partition("\n")[0]
    if text.startswith("<"):
        return found[1] if (found := _XML_ERROR.search(text)) else None
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(reply, dict) or not reply.keys() <= _ERROR_KEYS | _BESIDE_ERRORS:
        return None
    said = next((value for key, value in reply.items() if key in _ERROR_KEYS and value), None)
    if isinstance(said, list):  # a table may be called errors
        return None
    return said and str(said.get("message", said) if isinstance(said, dict) else said)
