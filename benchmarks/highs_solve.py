"""Solve a linear program with HiGHS, and print the status, the objective and the time as JSON.

Usage: highs_solve.py FILE SOLVER PRESOLVE TOLERANCE SECONDS THREADS
"""

import json
import sys

import highspy


def main() -> None:
    file, solver, presolve, tolerance, seconds, threads = sys.argv[1:]
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(file)
    options = {
        "solver": solver,
        "presolve": presolve,
        "kkt_tolerance": float(tolerance),
        "time_limit": float(seconds),
        "threads": int(threads),
    }
    for name, value in options.items():
        if highs.setOptionValue(name, value) != highspy.HighsStatus.kOk:
            sys.exit(f"HiGHS refuses the option {name}")
    before = highs.getRunTime()
    highs.run()
    report = {
        "status": highs.modelStatusToString(highs.getModelStatus()).lower(),
        "objective": highs.getObjectiveValue(),
        "seconds": highs.getRunTime() - before,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
