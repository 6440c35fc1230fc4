"""Measure a live service: what an append costs, and the rate of `hgnn serve` under wrk.

run.sh builds the programs and calls this. Nothing else should run meanwhile.
"""

import argparse
import http.client
import json
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

SPEND = "PREDICT SUM(orders.total, 0, 30, days) FOR EACH customers.id"
NEXT = "PREDICT LIST_DISTINCT(orders.product_id, 0, 30, days) RANK TOP 10 FOR EACH customers.id"
FORECASTS = """wrk.method = "POST"
request = function()
  return wrk.format(nil, nil, nil, '{"ids": [' .. math.random(0, %d) .. ']}')
end
"""


def write_shop(folder: Path, events: int) -> Path:
    """A year of orders, with 20 for each customer and 500 for each product. Both are skewed."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    customers, products = events // 20, events // 500
    price = random.integers(1, 90, products)

    def write(name: str, header: str, *columns: Any) -> None:
        with open(folder / f"{name}.csv", "a") as file:
            file.write(header + "\n" if file.tell() == 0 else "")
            rows = zip(*(map(str, column.tolist()) for column in columns), strict=True)
            file.writelines(",".join(row) + "\n" for row in rows)

    write("customers", "id,age", np.arange(customers), random.integers(18, 80, customers))
    write("products", "id,price", np.arange(products), price)
    for first in range(0, events, 1_000_000):
        ids = np.arange(first, min(first + 1_000_000, events))
        customer, product = (
            (count * random.random(len(ids)) ** 2).astype(int) for count in (customers, products)
        )
        seconds = (ids * (365 * 86_400 / events)).astype("timedelta64[s]")
        placed = np.datetime_as_string(np.datetime64("2024-01-01") + seconds)
        total = price[product] * random.integers(1, 4, len(ids))
        write(
            "orders",
            "id,customer_id,product_id,placed,total",
            ids,
            customer,
            product,
            placed,
            total,
        )
    return folder


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, stderr=subprocess.DEVNULL)


def appends(programs: Path, folder: Path) -> None:
    shops = [write_shop(folder / f"shop-{n}", n) for n in (1_000_000, 10_000_000)]
    output(programs / "hgnn", "train", folder / "shop", "--ask", NEXT, "--out", folder / "lists")
    print("| Run | Events | Appends | Load | Median | 99th percentile | Load / median | Peak MiB |")
    work = [("run", shop, 2000) for shop in shops]
    for run, shop, count in (*work, ("run", shops[1], 1_000_000), ("lists", shops[0], 3)):
        own = json.loads(output(programs / "hgnn_bench_live", folder / run, shop, count))
        times = f"{own['load']:.3g} s | {1000 * own['median']:.3g} ms | {1000 * own['p99']:.3g} ms"
        peaks = ", ".join(f"{mib:.0f}" for mib in own["mib"])
        ratio = own["load"] / own["median"]
        print(
            f"| {run} | {shop.name[5:]} | {count} | {times} | {ratio:.0f} | {peaks} |", flush=True
        )


def change_all_the_time(port: int, done: threading.Event, statuses: list[int]) -> None:
    """Sends 50 rows a second, each in its own request, and replaces the run every 5 seconds."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    while not done.wait(0.02):
        n = len(statuses)
        placed = time.strftime("2025-01-01T%H:%M:%S", time.gmtime(n))
        row = {"id": 10**9 + n, "customer_id": n, "product_id": 1, "placed": placed, "total": 9}
        path = "/reload" if n % 250 == 100 else "/rows"
        connection.request("POST", path, json.dumps({"table": "orders", "rows": [row]}))
        response = connection.getresponse()
        response.read()
        statuses.append(response.status)


def rates(programs: Path, folder: Path) -> None:
    (folder / "forecasts.lua").write_text(FORECASTS % 9999)
    command = [
        f"{programs}/hgnn",
        "serve",
        "run",
        "shop",
        "--port=0",
        "--json",
        "--journal=journal",
    ]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        url = json.loads(server.stdout.readline())["url"]
        done, statuses = threading.Event(), list[int]()
        port = int(url.rsplit(":", 1)[1])
        writer = threading.Thread(target=change_all_the_time, args=(port, done, statuses))
        writer.start()
        try:
            for path in 3 * ["/health", "/predict"]:
                script = ["-s", folder / "forecasts.lua"] if path == "/predict" else []
                said = output("wrk", "-t1", "-c8", "-d10", "--latency", *script, url + path)
                figures = re.findall(r"(?:50%|99%|Requests/sec:|Non-2xx.*:|Socket errors:).*", said)
                print(
                    path, *(" ".join(figure.split()) for figure in figures), sep=" | ", flush=True
                )
        finally:
            done.set()
            writer.join()
            server.terminate()
    print(f"changes meanwhile: {len(statuses)}, refused: {sum(own != 200 for own in statuses)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=["appends", "rates"])
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shop = write_shop(folder / "shop", 200_000)
        output(programs / "hgnn", "train", shop, "--ask", SPEND, "--out", folder / "run")
        for part in arguments.parts:
            {"appends": appends, "rates": rates}[part](programs, folder)


if __name__ == "__main__":
    main()
