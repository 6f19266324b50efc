"""Serves the example shop, crawls it with products.json and shows the results."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from examples import shop

EXAMPLES_DIRECTORY = Path(__file__).parent
TASKS_ORIGIN = "http://127.0.0.1:8000"
OUTPUT_PATH = Path("demo.jsonl")


def copy_task(name: str, origin: str, directory: Path) -> Path:
    """Copy the task `name` and the function files to `directory`, with URLs set to `origin`."""
    for function in EXAMPLES_DIRECTORY.glob("*.js"):
        shutil.copy(function, directory)
    task = directory / name
    task.write_text((EXAMPLES_DIRECTORY / name).read_text().replace(TASKS_ORIGIN, origin))
    return task


def build_product_table(records: list[dict]) -> Table:
    table = Table("Product", "Category", Column("Price", justify="right"), "In stock", "Page")
    for record in records:
        if "errorInfo" in record:
            table.add_row(record["errorInfo"], "", "", "", record["url"], style="red")
            continue
        product = record["pageFunctionResult"]
        price, in_stock = f"${product['price']:.2f}", "yes" if product["inStock"] else "no"
        table.add_row(product["name"], product["category"], price, in_stock, record["url"])
    return table


def main() -> None:
    console = Console(highlight=False, markup=False)
    with shop.serve_shop() as origin, tempfile.TemporaryDirectory() as directory:
        console.print(f"Crawling the example shop at {origin} with examples/products.json\n")
        task = copy_task("products.json", origin, Path(directory))
        crawl = ["crawl", "legacy", "-a", f"input={task}", "-O", OUTPUT_PATH]
        if status := subprocess.call([sys.executable, "-m", "scrapy", *crawl]):
            sys.exit(status)

    records = [json.loads(line) for line in OUTPUT_PATH.read_text().splitlines()]
    console.print(build_product_table(records))
    console.print(
        f"The {len(records)} full records are in {OUTPUT_PATH.resolve()}\n\n"
        "To run a task yourself:\n"
        "  .venv/bin/python examples/shop.py &\n"
        "  .venv/bin/scrapy crawl legacy -a input=examples/reviews.json -O out.jsonl",
        soft_wrap=True,
    )


if __name__ == "__main__":
    main()
