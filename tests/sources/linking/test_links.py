import io
from itertools import permutations

import pytest

from answerpath import Workspace

PRODUCTS = "id,name,supplier_id,stock\n1,Widget,2,1\n2,Pump,1,2\n"
SUPPLIERS = "id,name,city\n1,Arbo,Dorra\n2,Vexa,Tarn\n"
PLACES = "subject,relation,object\nTarn,region,Northmark\nVexa,owned_by,Zeno\n"


def exported(workspace):
    stream = io.BytesIO()
    workspace.export(stream)
    return sorted(stream.getvalue().splitlines())


@pytest.fixture
def files(write):
    return write("products.csv", PRODUCTS), write("suppliers.csv", SUPPLIERS), write("places.csv", PLACES)


def test_links_are_the_same_in_any_order_of_adding(ws, files, answers, tmp_path):
    ws.add(*files)
    assert answers('from("Widget") | follow(supplier_id/city/region)') == ["Northmark"]
    assert answers('from("Widget") | follow(supplier_id/owned_by)') == ["Zeno"]
    assert answers('from("Widget") | follow(stock)') == ["1"]
    for number, order in enumerate(permutations(files)):
        with Workspace(tmp_path / f"db{number}") as other:
            for file in order:
                other.add(file)
            assert exported(other) == exported(ws)


def test_removing_a_table_leaves_the_rest_as_if_it_had_never_been_added(ws, files, tmp_path):
    ws.add(*files)
    ws.remove("suppliers.csv")
    with Workspace(tmp_path / "other") as other:
        other.add(files[0], files[2])
        assert exported(ws) == exported(other)


def test_correcting_a_table_moves_the_links_to_it(ws, write, answers):
    ws.add(write("products.csv", "name,maker\nWidget,vexa\n"), write("suppliers.csv", SUPPLIERS))
    assert answers('from("Widget") | follow(maker/city)') == ["Tarn"]
    results = ws.add(write("suppliers.csv", "id,name,city\n1,Vexa,Dorra\n2,Miro,Tarn\n"))
    assert answers('from("Widget") | follow(maker/city)') == ["Dorra"]
    assert [added.status for added in results] == ["replaced"]


def test_a_linked_source_stands_on_its_own(ws, write, answers):
    ws.add(write("products.csv", "name,maker\nWidget,Vexa\n"), write("suppliers.csv", SUPPLIERS))
    assert answers('from("Widget") | follow(maker)', sources=["products.csv"]) == ["Vexa"]


def test_a_name_that_several_rows_share_is_reported_and_not_linked(ws, write, answers):
    inns = write("inns.csv", "id,name,town\nh1,Harbour Inn,Dorra\nh2,Harbour Inn,Tarn\n")
    guests = ws.add(write("guests.csv", "name,inn\nAnn,Harbour Inn\nBo,h2\n"), inns)[0]
    assert "Harbour Inn" in " ".join(guests.warnings)
    assert answers('from("Ann") | follow(inn/town)') == []
    assert answers('from("Bo") | follow(inn/town)') == ["Tarn"]


def test_tables_with_the_same_ids_for_other_things_stay_apart(ws, write, answers):
    ws.add(
        write("rooms.csv", "id,name,floor\nA1,Attic,3\n"), write("seats.csv", "id,name,floor\nA1,Aisle,0\n")
    )
    ws.add(write("bookings.csv", "name,room_id\nAnn,A1\n"))
    assert answers('from("Ann") | follow(room_id/floor)') == ["3"]


def test_a_city_is_not_the_state_of_the_same_name(ws, write, answers):
    ws.add(write("states.csv", "name,population\nNew York,19\nTexas,30\n"))
    ws.add(write("cities.csv", "name,state,population\nNew York,New York,8\nAlbany,New York,1\n"))
    assert answers('from("Albany") | follow(state/population)') == ["19"]


def test_a_table_may_refer_to_itself(ws, write, answers):
    ws.add(write("staff.csv", "id,name,manager_id,mentor\n1,Ann,,\n2,Bo,1.0,Cy\n3,Cy,2.0,Ann\n"))
    assert answers('from("Cy") | follow(manager_id/manager_id)') == ["Ann"]
    assert answers('from("Bo") | follow(mentor/mentor)') == ["Ann"]


def test_a_table_that_joins_two_others_is_their_edges(ws, write, answers):
    ws.add(write("roles.csv", "film_id,actor_id,part\n1,2.0,Hanna\n1,1,McCauley\n"))
    ws.add(write("films.csv", "id,title\n1,Heat\n"), write("actors.csv", "id,name\n1,De Niro\n2,Pacino\n"))
    assert answers('from("Heat") | follow(roles)') == ["De Niro", "Pacino"]
    assert answers('from("Heat") | follow(roles@part, to("Pacino"))') == ["Hanna"]


@pytest.mark.parametrize("content", ["supplier_id,score\n2,9\n", "supplier,score\nVexa,9\n"])
def test_a_table_may_say_more_about_the_rows_of_another(ws, files, write, answers, content):
    ws.add(write("audits.csv", content), *files[:2])
    assert answers('from("Widget") | follow(supplier_id/score)') == ["9"]
    assert answers('from("Widget") | follow(supplier_id)') == ["Vexa"]


def test_numbers_are_linked_only_by_their_heading_or_an_option(ws, files, write, answers):
    orders = write("orders.csv", "name,vendor_id\nFirst,2\n")
    assert "--link vendor_id=suppliers" in " ".join(ws.add(orders, files[1])[0].warnings)
    assert answers('from("First") | follow(vendor_id/city)') == []
    ws.add(orders, link={"vendor_id": "suppliers"})
    assert answers('from("First") | follow(vendor_id/city)') == ["Tarn"]


def test_keys_that_match_no_row_are_reported(ws, files, write):
    added = ws.add(write("products.csv", PRODUCTS + "3,Kit,9,0\n"), files[1])[0]
    assert "'9'" in " ".join(added.warnings)


def test_cells_link_to_the_labels_and_names_of_rdf(ws, files, write, answers):
    turtle = """@prefix : <http://e.org/> . :Dorra :region :South .
        :t1 <http://www.w3.org/2000/01/rdf-schema#label> "Tarn"@en ; :region :North ."""
    ws.add(files[1], write("places.ttl", turtle))
    assert answers("all(suppliers) | follow(city/region)") == ["North", "South"]


@pytest.mark.parametrize("edges", ["source,target,type\n1,2,knows\n", "Source,Target,Type\n1,2,Directed\n"])
def test_a_list_of_edges_links_to_its_table_of_nodes(ws, write, answers, edges):
    ws.add(write("knows.csv", edges), write("nodes.csv", "Id,Label\n1,Ann\n2,Bo\n"))
    assert answers('from("Ann") | follow(knows)') == ["Bo"]
