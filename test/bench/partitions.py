"""How the upkeep of partitions grows with their number, and with the rows to move."""
from measure import in_turn, milliseconds, ratio

START = "timestamptz '2025-02-01'"


def make_table(session, hours, rows):
    """With rows, they are spread over the hours, in a default partition."""
    session.execute(
        """DROP TABLE IF EXISTS upkeep;
           CREATE TABLE upkeep (id bigint PRIMARY KEY DEFAULT snowflake_generate(), n integer)
               PARTITION BY RANGE (id)"""
    )
    if rows:
        session.execute(
            f"""CREATE TABLE upkeep_rest PARTITION OF upkeep DEFAULT;
                INSERT INTO upkeep
                SELECT snowflake_min({START} + n * interval '{hours} h' / {rows}), n
                  FROM generate_series(0, {rows - 1}) AS n"""
        )


def partition_upkeep(session, report):
    def trial(size):
        hours, rows = size
        end = f"{START} + interval '{hours} h'"
        make_table(session, hours, rows)
        create = f"CALL snowid_create_partitions('upkeep', {START}, {end}, '1 hour')"
        drop = f"CALL snowid_drop_partitions('upkeep', {end})"
        return {
            "making, ms": milliseconds(session, create),
            "dropping, ms": milliseconds(session, drop),
        }

    sizes = {
        "50 partitions": (50, 0),
        "500 partitions": (500, 0),
        "50 partitions, 50,000 rows to move": (50, 50_000),
        "50 partitions, 500,000 rows to move": (50, 500_000),
        "500 partitions, 500,000 rows to move": (500, 500_000),
    }
    results = in_turn("Partition upkeep", 5, sizes, trial)
    session.execute("DROP TABLE upkeep")
    report.figures("Making and dropping partitions", results)

    few, many, small, more_rows, more_of_both = sizes
    for work, figure, above, below in (
        ("Making 500 partitions, time over 50", "making, ms", many, few),
        ("Dropping 500 partitions, time over 50", "dropping, ms", many, few),
        ("Moving ten times the rows, time", "making, ms", more_rows, small),
        ("Moving ten times the rows and partitions, time", "making, ms", more_of_both, small),
    ):
        report.target(work, ratio(results[figure], above, below), "x", at_most=12)
