"""How the upkeep of partitions grows with their number, and with a default partition."""
from measure import in_turn, milliseconds, ratio

START = "timestamptz '2025-02-01'"


def make_table(session, rows):
    """With rows, there is a default partition, which has them from before those hours."""
    session.execute(
        """DROP TABLE IF EXISTS upkeep;
           CREATE TABLE upkeep (id bigint PRIMARY KEY DEFAULT snowflake_generate(), n integer)
               PARTITION BY RANGE (id)"""
    )
    if rows:
        session.execute(
            f"""CREATE TABLE upkeep_rest PARTITION OF upkeep DEFAULT;
                INSERT INTO upkeep
                SELECT snowflake_min({START} - n * interval '1 s' - interval '1 s'), n
                  FROM generate_series(0, {rows - 1}) AS n"""
        )


def partition_upkeep(session, report):
    def trial(size):
        hours, rows = size
        end = f"{START} + interval '{hours} h'"
        make_table(session, rows)
        create = f"CALL snowid_create_partitions('upkeep', {START}, {end}, '1 hour')"
        drop = f"CALL snowid_drop_partitions('upkeep', {end})"
        return {
            "making, ms": milliseconds(session, create),
            "dropping, ms": milliseconds(session, drop),
        }

    sizes = {
        "50 partitions": (50, 0),
        "500 partitions": (500, 0),
        "50 partitions, 50,000 rows in the default": (50, 50_000),
        "500 partitions, 500,000 rows in the default": (500, 500_000),
    }
    results = in_turn("Partition upkeep", 5, sizes, trial)
    session.execute("DROP TABLE upkeep")
    report.figures("Making and dropping partitions", results)

    few, many, small, large = sizes
    for work, figure, above, below in (
        ("Making 500 partitions, time over 50", "making, ms", many, few),
        ("Dropping 500 partitions, time over 50", "dropping, ms", many, few),
        (
            "Making ten times the partitions beside ten times the rows, time",
            "making, ms",
            large,
            small,
        ),
    ):
        report.target(work, ratio(results[figure], above, below), "x", at_most=12)
