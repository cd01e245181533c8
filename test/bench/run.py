"""Runs the benchmark's parts, or those named. Each prints its figures and targets."""
import os
import re
import sys
import time
from pathlib import Path

import adoption
import counts
import filters
import functions
import inserts
import lookups
import partitions
import polling
import retype
from measure import connect
from page import publish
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
    inserts.adopted,
    inserts.first_insert,
    inserts.portable,
    inserts.large_table,
    counts.instructions,
    polling.polling,
    filters.time_queries,
    filters.planning,
    lookups.lookups,
    retype.widening,
    retype.conversion,
    adoption.adoption_report,
    adoption.adoption_plan,
    partitions.partition_upkeep,
]
# The variables that name the servers of those parts that need their own.
SERVERS = {
    inserts.large_table: "SMALL_SERVER",
    counts.instructions: "COUNTED_SERVER",
    polling.polling: "POLLED_SERVER",
}


def describe_setting(session):
    server = session.execute("SHOW server_version").fetchone()[0].split()[0]
    snowid = session.execute("SELECT extversion FROM pg_extension WHERE extname = 'snowid'")
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{os.cpu_count()} cores of {model[1] if model else os.uname().machine}"
    return f"snowid {snowid.fetchone()[0]} on PostgreSQL {server} and {machine}."


def run(part):
    start = time.monotonic()
    host = os.environ[SERVERS.get(part, "PGHOST")]
    with connect(host=host) as installer:
        installer.execute("CREATE EXTENSION IF NOT EXISTS snowid")
        report, setting = Report(part.__name__), describe_setting(installer)
    with connect(host=host) as session:
        part(session, report)
    print(f"\n{report.markdown()}\n{setting}")
    print(f"{report.part} took {time.monotonic() - start:.0f} s\n", flush=True)
    if not os.environ.get("ROUNDS"):
        publish(report, setting)


def main(names):
    known = {part.__name__: part for part in PARTS}
    if not set(names) <= set(known):
        sys.exit(f"the parts are: {' '.join(known)}")
    for name in names or known:
        run(known[name])


if __name__ == "__main__":
    main(sys.argv[1:])
