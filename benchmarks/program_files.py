"""Check that hgnn reads and writes MPS and LP files as HiGHS and SCIP do."""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import highspy
import pyscipopt

Row = tuple[float, float, tuple[tuple[str, float], ...]]


@dataclass(frozen=True)
class Program:
    """By the names of its variables, since the formats need not keep their order."""

    direction: float
    constant: float
    variables: dict[str, tuple[float, float, float, bool]]  # cost, bounds, integer
    rows: list[Row]

    def by_sides(self) -> "Program":
        """With a row for each finite side, as writers of LP files treat ranges and free rows."""
        rows = [(low, math.inf, terms) for low, _, terms in self.rows if low > -math.inf]
        rows += [(-math.inf, high, terms) for _, high, terms in self.rows if high < math.inf]
        return replace(self, rows=sorted(rows))


def assemble(parts: dict[str, Any]) -> Program:
    names = [name.replace(" ", "_") for name in parts["names"]]
    numbers = (map(float, parts[key]) for key in ("costs", "lower", "upper"))
    terms: list[list[tuple[str, float]]] = [[] for _ in parts["row_lower"]]
    for row, column, value in parts["entries"]:
        if abs(value) > 1e-9:  # HiGHS drops the others
            terms[row].append((names[column], value))
    sides = zip(parts["row_lower"], parts["row_upper"], terms, strict=True)
    return Program(
        parts["direction"],
        parts["constant"],
        dict(zip(names, zip(*numbers, parts["integer"], strict=True), strict=True)),
        [(float(low), float(high), tuple(sorted(row))) for low, high, row in sides],
    )


def highs_with(file: Path) -> Any:
    highs = highspy.Highs()
    highs.silent()
    return None if highs.readModel(str(file)) == highspy.HighsStatus.kError else highs


def read_by_highs(file: Path) -> Program | None:
    if (highs := highs_with(file)) is None:
        return None
    lp = highs.getLp()
    starts, rows, values = lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_
    whole = [kind == highspy.HighsVarType.kInteger for kind in lp.integrality_]
    return assemble(
        {
            "direction": 1 if lp.sense_ == highspy.ObjSense.kMinimize else -1,
            "constant": lp.offset_,
            "names": lp.col_names_,
            "costs": lp.col_cost_,
            "lower": lp.col_lower_,
            "upper": lp.col_upper_,
            "row_lower": lp.row_lower_,
            "row_upper": lp.row_upper_,
            "integer": whole or [False] * lp.num_col_,
            "entries": [
                (rows[at], column, values[at])
                for column in range(lp.num_col_)
                for at in range(starts[column], starts[column + 1])
            ],
        }
    )


def read_by_hgnn(program: Path, files: list[Path], *flags: str) -> list[Program | str]:
    lines = subprocess.check_output([program, *flags, *files], text=True).splitlines()
    return [parts.get("refused") or assemble(parts) for parts in map(json.loads, lines)]


def random_program(draw: random.Random) -> Program:
    """Numbers are eighths, which every writer's digits keep."""

    def number() -> float:
        return draw.choice([-1, 1]) * draw.randint(1, 4000) / draw.choice([1, 8])

    def interval() -> tuple[float, float]:
        low, high = sorted([round(number()), round(number())])
        kinds = [(low, high), (low, low), (low, math.inf), (-math.inf, high), (0, math.inf)]
        return draw.choice([*kinds, (0, 1), (-math.inf, math.inf)])

    names = [f"{'x' * draw.randint(1, 11)}{n}" for n in range(draw.randint(1, 8))]
    rows = []
    for _ in range(draw.randint(1, 6)):
        members = sorted(draw.sample(names, draw.randint(0, len(names))))
        rows.append((*interval(), tuple((name, number()) for name in members)))
    variables = {name: (number(), *interval(), draw.random() < 0.4) for name in names}
    return Program(draw.choice([1, -1]), draw.choice([0, number()]), variables, rows)


def write_by_highs(program: Program, file: Path) -> None:
    highs = highspy.Highs()
    highs.silent()
    for column, (name, (cost, low, high, whole)) in enumerate(program.variables.items()):
        highs.addCol(cost, low, high, 0, [], [])
        highs.passColName(column, name)
        if whole:
            highs.changeColIntegrality(column, highspy.HighsVarType.kInteger)
    for low, high, terms in program.rows:
        columns = [list(program.variables).index(name) for name, _ in terms]
        highs.addRow(low, high, len(terms), columns, [value for _, value in terms])
    highs.changeObjectiveOffset(program.constant)
    if program.direction < 0:
        highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    highs.writeModel(str(file))


def write_by_scip(program: Program, file: Path) -> None:
    model = pyscipopt.Model()
    model.hideOutput()
    variables = {
        name: model.addVar(name, "I" if whole else "C", max(low, -1e20), min(high, 1e20), cost)
        for name, (cost, low, high, whole) in program.variables.items()
    }
    for low, high, terms in program.rows:
        total = pyscipopt.quicksum(value * variables[name] for name, value in terms)
        model.addCons(pyscipopt.ExprCons(total, max(low, -1e20), min(high, 1e20)))
    model.addObjoffset(program.constant)
    if program.direction < 0:
        model.setMaximize()
    model.writeProblem(str(file), verbose=False)


def respace(file: Path, draw: random.Random) -> Path:
    def gap() -> str:
        return draw.choice([" " * draw.randint(1, 12), "\t"])

    lines = [
        (gap() if line[:1].isspace() else "") + "".join(word + gap() for word in line.split())
        for line in file.read_text().splitlines()
    ]
    copy = file.with_stem(file.stem + "-respaced")
    copy.write_text(draw.choice(["\n", "\r\n"]).join(lines))
    return copy


def check_folder(program: Path, folder: Path) -> None:
    files = sorted([*folder.rglob("*.mps"), *folder.rglob("*.lp")])
    same = 0
    for file, ours in zip(files, read_by_hgnn(program, files), strict=True):
        theirs = read_by_highs(file)
        if ours == theirs:
            same += 1
        elif isinstance(ours, str):
            print(f"refused: {ours}")
        else:
            print(f"{file.name}: HiGHS {'reads another program' if theirs else 'refuses it'}")
    print(f"{same} of {len(files)} files are the same program as in HiGHS")


def check_random(program: Path, folder: Path, count: int) -> bool:
    draw = random.Random(0)
    cases = []
    for n in range(count):
        made = random_program(draw)
        for writer, write in {"HiGHS": write_by_highs, "SCIP": write_by_scip}.items():
            for ending in ("mps", "lp"):
                file = folder / f"{n}-{writer}.{ending}"
                write(made, file)
                cases += [(writer, made, file), (f"{writer}, respaced", made, respace(file, draw))]
    right: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    read = read_by_hgnn(program, [file for _, _, file in cases], "--write")
    for (writer, made, file), ours in zip(cases, read, strict=True):
        found = {f"{file.suffix} by {writer}": ours}
        for ending in (".mps", ".lp") if writer == "HiGHS" and file.suffix == ".mps" else ():
            theirs = read_by_highs(Path(f"{file}.hgnn{ending}"))
            found[f"{ending} by hgnn, read by HiGHS"] = theirs or "refused"
        for label, other in found.items():
            tried[label] += 1
            if isinstance(other, Program) and other.by_sides() == made.by_sides():
                right[label] += 1
            elif tried[label] == right[label] + 1:
                print(f"{label}:\n{file.read_text()}\nwritten: {made}\nread: {other}")
    for label in sorted(tried):
        print(f"{label}: {right[label]} of {tried[label]} are the program that was written")
    return right == tried


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True, help="a folder of .mps and .lp files")
    parser.add_argument("--count", type=int, default=500)
    args = parser.parse_args()
    check_folder(args.program, args.data)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not check_random(args.program, Path(folder), args.count))


if __name__ == "__main__":
    main()
