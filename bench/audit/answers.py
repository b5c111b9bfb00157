"""Builds a study's artifact with the default settings, and asks it or `solve` for answers."""

import csv

from judging import INSTANCE, REACH, Answer, Answers
from product import Product, settings
from study import Point, Study


def build(product: Product, study: Study) -> str:
    """The artifact's file, whether or not it passed its gate."""
    file = study.write(product.folder / "study.toml")
    return str(product.result("run", file.name, "--ranks=1")["artifact"])


def solved(product: Product, study: Study, points: list[Point]) -> Answers:
    """A release that states no error claims none."""
    file = study.write(product.folder / "study.toml")
    results = [product.result("solve", file.name, *settings(point)) for point in points]
    return [
        {
            name: Answer.normal(
                result.get("status", "ok"), value, (result.get("errors", {}).get(name) or 0) / REACH
            )
            for name, value in result["outputs"].items()
        }
        for result in results
    ]


def predicted(
    product: Product, artifact: str, names: list[str], point: Point, *options: str
) -> dict[str, Answer]:
    result = product.result("predict", artifact, *settings(point), *options)
    if result["status"] == "refused":
        return {name: Answer("refused") for name in names}
    return {
        name: Answer(
            result["status"],
            *(one["mean"], one["sd"], one["low"], one["high"]),
            one.get("parts", {}).get("model", one["sd"]),
        )
        for name, one in result["outputs"].items()
        if name in names
    }


def held_for(
    product: Product, artifact: str, names: list[str], point: Point, instants: list[float]
) -> dict[str, Answer]:
    return {
        f"{name}{INSTANCE}{number}": answer
        for number, instant in enumerate(instants)
        for name, answer in predicted(product, artifact, names, point, f"--after={instant}").items()
    }


def tabulated(product: Product, artifact: str, name: str, points: list[Point]) -> Answers:
    columns = [name + ending for ending in ("", "_sd", "_low", "_high")]
    return [
        {name: Answer(row["status"], *(float(row[column] or "nan") for column in columns))}
        for row in product.predict_table(artifact, points)
    ]


def field_values(product: Product, artifact: str, name: str, point: Point) -> list[Answer]:
    """Each component at each node, or nothing for a refusal."""
    status = product.result("field", artifact, *settings(point), "--to=field.csv")["status"]
    if status == "refused":
        return []
    with (product.folder / "field.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    endings = [""] if name in rows[0] else ["_1", "_2", "_3"]
    return [
        Answer.normal(status, float(row[name + ending]), float(row[f"{name}_sd{ending}"]))
        for row in rows
        for ending in endings
    ]
