"""What the names of columns and relations usually mean."""

import re
import unicodedata
from functools import lru_cache

from answerpath.core.rdf import RDF
from answerpath.core.records import Role
from answerpath.language.names import fold, local_name, split_humps

_HEADINGS_KEPT = 50_000  # linking compares each heading with every table


def _set(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


_VOCABULARIES = {
    RDF: {"type": Role.TYPE},
    "http://www.w3.org/2000/01/rdf-schema#": {
        "label": Role.LABEL,
        "comment": Role.DESCRIPTION,
        "subClassOf": Role.SUBTYPE,
    },
    "http://www.w3.org/2004/02/skos/core#": {
        "prefLabel": Role.LABEL,
        "altLabel": Role.ALIAS,
        "hiddenLabel": Role.ALIAS,
        "definition": Role.DESCRIPTION,
    },
    **{
        f"{scheme}://schema.org/": {
            "name": Role.LABEL,
            "alternateName": Role.ALIAS,
            "legalName": Role.ALIAS,
            "description": Role.DESCRIPTION,
        }
        for scheme in ("http", "https")
    },
    **{
        f"http://purl.org/dc/{part}/": {
            "title": Role.LABEL,
            "alternative": Role.ALIAS,
            "description": Role.DESCRIPTION,
        }
        for part in ("terms", "elements/1.1")
    },
    "http://xmlns.com/foaf/0.1/": {"name": Role.LABEL, "nick": Role.ALIAS},
    "http://www.w3.org/2006/vcard/ns#": {"fn": Role.LABEL, "nickname": Role.ALIAS},
    "http://www.wikidata.org/prop/direct/": {"P31": Role.TYPE, "P279": Role.SUBTYPE},
    "http://www.geonames.org/ontology#": {"name": Role.LABEL, "alternateName": Role.ALIAS},
    "http://www.geneontology.org/formats/oboInOwl#": {"hasExactSynonym": Role.ALIAS},
    "http://purl.obolibrary.org/obo/": {"IAO_0000115": Role.DESCRIPTION},
    "http://rdf.freebase.com/ns/": {"type.object.name": Role.LABEL, "common.topic.alias": Role.ALIAS},
}
RDF_ROLES = {base + name: role for base, names in _VOCABULARIES.items() for name, role in names.items()}
_ROLE_WORDS = {
    Role.TYPE: _set("type a is_a is_an isa instance_of is_instance_of rdf_type"),
    Role.SUBTYPE: _set("subclass_of sub_class_of subclassof subtype_of is_subclass_of rdfs_sub_class_of"),
    Role.LABEL: _set(
        "label name has_name has_label pref_label rdfs_label skos_pref_label foaf_name schema_name"
    ),
    Role.ALIAS: _set(
        "alias aliases has_alias aka also_known_as alt_label skos_alt_label synonym synonyms nickname "
        "alternate_name alternative_name other_names"
    ),
    Role.DESCRIPTION: _set("description has_description rdfs_comment schema_description"),
}
NAMING_ROLES = (Role.LABEL, Role.ALIAS, Role.DESCRIPTION)

# The relations that a table's rows are given, whatever its columns are called.
NAME, IS_A = "name", "is_a"
ROW_NAME = "row_name"  # in a database, where the column that names a row stays a relation of its own
# The likeliest first. The first three count before `<table> name`.
NAME_WORDS = (
    *(
        "name",
        "full name",
        "display name",
        "fullname",
        "title",
        "label",
        "nom",
        "nombre",
        "nome",
        "naam",
        "navn",
    ),
    *(
        "namn",
        "nazwa",
        "bezeichnung",
        "titel",
        "titre",
        "titulo",
        "titolo",
        "имя",
        "название",
        "名称",
        "名前",
        "이름",
    ),
)
ID_WORDS = _set("id uuid guid pk")
# Headings of codes that stand for their row, and that other tables refer to it by.
HANDLE_WORDS = _set(
    "iata icao iso iso2 iso3 iso_2 iso_3 alpha2 alpha3 alpha_2 alpha_3 cca2 cca3 abbr abbrev abbreviation "
    "ticker symbol isbn slug username login handle"
)
PEOPLE_WORDS = _set("person user employee staff member customer client contact author agent account")
# Headings of columns that describe a row, and so neither name it nor hold relations.
TRAIT_WORDS = _set(
    "category status state country city town region department dept genre colour color gender sex group team "
    "brand language currency class size grade role email address location"
)
EVENT_WORDS = _set("order sale invoice transaction booking payment shipment visit review loan purchase log")
_OWN_KIND_WORDS = _set(
    "manager parent boss supervisor reports mentor father mother spouse successor predecessor"
)
_PERSON_WORDS = _set(
    "owner author director assignee assigned creator writer lead head by buyer seller rep contact composer"
)

KEY_WORDS = _set("id ids key uuid guid code no nr num number ref sku pk fk")
_CODE_WORDS = _set(
    "id ids uuid guid sku zip zipcode postcode postal plz phone telephone tel mobile fax isbn issn ean upc "
    "gtin barcode iban ssn version code serial"
)
_DATE_WORDS = _set("datum fecha birthday dob born founded released launched hired deadline")
_QUANTITY_WORDS = _set(
    "year date born died founded released age price cost amount total count quantity qty salary "
    "revenue budget "
    "population area length height width depth weight mass size rating score rank duration runtime minutes "
    "hours days capacity stock votes percent rate value distance speed temperature elevation number"
)


@lru_cache(_HEADINGS_KEPT)
def words(name: str) -> str:
    """A column's or relation's name as plain lower-case words: `supplierID` gives `supplier id`."""
    return fold(split_humps(re.sub(r"IDs\b", "Ids", name)))


def relation_for(header: str) -> str:
    """The relation for a column. Case and spacing do not count: `Unit Price` gives `unit_price`."""
    header = split_humps(re.sub(r"IDs\b", "Ids", unicodedata.normalize("NFC", header)))
    return re.sub(r"[\s_-]+", "_", header.lower()).strip("_") or header


def table_name(name: str) -> str:
    """A file's name without the schema and the time that database tools put around the table's."""
    return re.sub(r"(?i)^(?:public|dbo|main)\.|^tbl_|[_-]20\d{10}(?:\d\d)?$", "", name) or name


def role_of(relation: str) -> Role:
    if relation in RDF_ROLES:
        return RDF_ROLES[relation]
    name = words(relation)
    return next((role for role, names in _ROLE_WORDS.items() if name in names), Role.PLAIN)


def holds_codes(name: str) -> bool:
    """Whether digits under this name are an identifier and not an amount."""
    parts = words(local_name(name)).split()
    if len(parts) > 1 and parts[-1] in ("number", "no", "nr"):
        parts.pop()
    return bool(parts) and parts[-1] in _CODE_WORDS and "of" not in parts


def holds_dates(name: str) -> bool:
    parts = words(local_name(name)).split()
    if "to" in parts:  # sales to date
        return False
    return bool(parts) and ("date" in parts or parts[-1] in _DATE_WORDS or " ".join(parts).endswith("ed on"))


def holds_quantities(name: str) -> bool:
    return not _QUANTITY_WORDS.isdisjoint(words(local_name(name)).split())


def refers_to_own_kind(name: str) -> bool:
    """Whether such a column usually refers to another row of its own table."""
    return not _OWN_KIND_WORDS.isdisjoint(words(name).split())


def refers_by_role(name: str) -> bool:
    """Whether a column is named for the part that someone plays, and not for their table."""
    return refers_to_own_kind(name) or not _PERSON_WORDS.isdisjoint(words(name).split())


@lru_cache(_HEADINGS_KEPT)
def singular(name: str) -> str:
    """Near enough to compare the name of a table with that of a column."""
    for plural, one in (("people", "person"), ("children", "child"), ("movies", "movie"), ("ies", "y")):
        if name.endswith(plural):
            return name.removesuffix(plural) + one
    if name.endswith(("sses", "xes", "ches", "shes", "tuses", "buses")):
        return name[:-2]
    return name[:-1] if name.endswith("s") and not name.endswith(("ss", "us", "is")) else name


@lru_cache(_HEADINGS_KEPT)
def key_stem(header: str) -> str | None:
    """What a key column is the key of: `supplier` for `supplier_id`, empty for `id`, None if it is no key."""
    parts = words(header).split()
    if parts and parts[-1] in KEY_WORDS:
        return " ".join(parts[:-1])
    if len(parts) > 1 and parts[0] in ("id", "fk"):
        return " ".join(parts[1:])
    if len(parts) == 1 and len(parts[0]) > 5 and re.search(r"(?<![aiouy])(?<!br)(?<!val)(?<!m)id$", parts[0]):
        return parts[0][:-2]  # supplierid, but not liquid or hybrid
    return None
