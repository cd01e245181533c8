"""Runs the benchmark's parts, or those named. A whole run also writes the docs' figures."""
import os
import re
import sys
from pathlib import Path

import filters
import functions
import inserts
import lookups
import migrations
import partitions
import polling
from measure import connect
from report import Report

PARTS = [
    functions.generate,
    functions.cache,
    functions.memory,
    functions.text_and_order,
    functions.public_ids,
    inserts.bulk,
    inserts.copy,
    inserts.single_rows,
    inserts.first_insert,
    inserts.portable,
    inserts.locality,
    polling.polling,
    filters.time_queries,
    filters.planning,
    lookups.lookups,
    migrations.widening,
    migrations.adoption_plan,
    partitions.partition_upkeep,
]


def describe_setting():
    with connect() as session:
        version = session.execute("SHOW server_version").fetchone()[0].split()[0]
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else os.uname().machine
    return f"PostgreSQL {version} on {os.cpu_count()} cores of {processor}."


def main(names):
    known = {part.__name__: part for part in PARTS}
    if not set(names) <= set(known):
        sys.exit(f"the parts are: {' '.join(known)}")
    report = Report(describe_setting())
    for part in [known[name] for name in names] or PARTS:
        with connect(
            host=os.environ["SMALL_SERVER"] if part is inserts.locality else None
        ) as session:
            session.execute("CREATE EXTENSION IF NOT EXISTS snowid")
            part(session, report)
    print("\n" + report.markdown())
    if not names:
        report.write(Path(__file__).resolve().parents[2] / "docs")


if __name__ == "__main__":
    main(sys.argv[1:])
