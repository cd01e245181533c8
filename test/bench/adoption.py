"""Planning an adoption, and its report."""
from measure import in_turn, milliseconds, ratio, time_in_turn


def make_schema(session, schema, tables):
    session.execute(f"CREATE SCHEMA {schema}")
    for n in range(tables):
        table = f"{schema}.t{n}"
        session.execute(
            f"""CREATE TABLE {table} (id serial PRIMARY KEY,
                parent integer REFERENCES {schema}.t{n // 2})"""
        )
        if n % 10 == 0:
            session.execute(f"CREATE VIEW {schema}.v{n} AS TABLE {table}")


def adoption_report(session, report, tables=2000):
    """Each table has a column that looks like a key, and each tenth a cast and a routine too."""
    make_schema(session, "reported", tables)
    for n in range(tables):
        table = f"reported.t{n}"
        session.execute(f"ALTER TABLE {table} ADD owner_id integer")
        if n % 10 == 0:
            session.execute(
                f"""CREATE VIEW reported.cast{n} AS SELECT id::bigint::integer FROM {table};
                    CREATE FUNCTION reported.parent{n}(child integer) RETURNS integer LANGUAGE sql
                    AS 'SELECT parent FROM {table} WHERE id = child'"""
            )
    statements = {
        "the plan": "SELECT FROM snowid_adopt_schema_plan('reported', layout => 'default')",
        "the report": "SELECT FROM snowid_adopt_schema_check('reported')",
    }
    times = time_in_turn("Adoption report", 3, session, statements)
    report.figures(f"Reporting on the adoption of {tables:,} tables", {"ms": times})
    cost = ratio(times, "the report", "the plan")
    report.target(f"Adoption report on {tables:,} tables, over their plan", cost, "x", at_most=2)
    for n in range(tables):  # one transaction could not hold all their locks
        session.execute(f"DROP TABLE reported.t{n} CASCADE")
    session.execute("DROP SCHEMA reported CASCADE")


def adoption_plan(session, report):
    for tables in 200, 2000:
        make_schema(session, f"s{tables}", tables)

    def trial(tables):
        return {
            "ms": milliseconds(
                session, f"SELECT FROM snowid_adopt_schema_plan('s{tables}', layout => 'default')"
            )
        }

    results = in_turn("Adoption plan", 5, {f"{n} tables": n for n in (200, 2000)}, trial)
    report.figures("Planning the adoption of a schema", results)
    growth = ratio(results["ms"], "2000 tables", "200 tables")
    report.target("Adoption plan, time for 2,000 tables over 200", growth, "x", at_most=12)
