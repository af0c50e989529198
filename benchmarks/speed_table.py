"""The seeded table of orders that the speed benchmark imports."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_AT_ONCE = 100_000
_FINISHES = ["Oak", "Steel", "Copper", "Linen", "Slate", "Bamboo", "Glass", "Wool", "Cork", "Enamel"]
_WARES = ["lamp", "shelf", "kettle", "stool", "basket", "mirror", "planter", "tray", "clock", "bench"]
_SIZES = ["small", "medium", "large", "tall", "wide", "compact"]
_STATUSES = {"delivered": 0.7, "shipped": 0.12, "pending": 0.08, "cancelled": 0.06, "returned": 0.04}
_NOTES = [
    ("Leave at number ", " if nobody is in"),
    ("Gift wrap, and put card ", " inside"),
    ("Call extension ", " before delivery"),
    ("Replaces claim ", ", which came damaged"),
    ("Quote order ", " on the invoice"),
]
_NOTED = 0.2  # of the orders


def write_orders(path: Path, orders: int) -> None:
    """Three years of orders, twenty to a customer. Nearly every note is unlike the others."""
    random = np.random.default_rng(0)
    products = [f"{finish} {ware} {size}" for finish in _FINISHES for ware in _WARES for size in _SIZES]
    cents = random.integers(300, 40_000, len(products))

    def text(values: np.ndarray) -> pa.Array:
        return pa.array(values).cast(pa.string())

    with path.open("wb") as file:
        file.write(b"order_id,customer_id,product,order_date,ship_date,quantity,unit_price,status,note\n")
        for first in range(0, orders, _AT_ONCE):
            numbers = np.arange(first, min(first + _AT_ONCE, orders))
            count = len(numbers)
            product = random.integers(len(products), size=count)
            ordered = np.datetime64("2022-01-01") + numbers * 1096 // orders
            status = random.choice(list(_STATUSES), count, p=list(_STATUSES.values()))
            unsent = np.isin(status, ["pending", "cancelled"])
            price = cents[product] * random.integers(70, 101, count) // 100  # after a discount
            start, end = np.array(_NOTES)[random.integers(len(_NOTES), size=count)].T
            note = pc.binary_join_element_wise(start, text(random.integers(1, 10**5, count)), end, "")
            columns = [
                text(numbers + 1_000_001),
                text(random.integers(1, max(orders // 20, 2), count)),
                pa.array(products).take(product),
                text(ordered),
                pc.if_else(unsent, "", text(ordered + random.integers(1, 8, count))),
                text(random.integers(1, 21, count)),
                pc.binary_join_element_wise(text(price // 100), pc.utf8_lpad(text(price % 100), 2, "0"), "."),
                pa.array(status),
                pc.if_else(random.random(count) < _NOTED, note, ""),
            ]
            # Only a cell that holds a comma is quoted, as a spreadsheet saves it.
            commas = pc.match_substring(columns[-1], ",")
            columns[-1] = pc.if_else(
                commas, pc.binary_join_element_wise('"', columns[-1], '"', ""), columns[-1]
            )
            file.write("\n".join([*pc.binary_join_element_wise(*columns, ",").to_pylist(), ""]).encode())
