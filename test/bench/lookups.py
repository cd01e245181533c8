"""Look-ups and joins by a key's text, against the same queries on the key."""
from measure import in_turn, milliseconds, ratio

REPEATS = 200


def forms(row: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Each query by text, and by hand. By hand it decodes the text, and shows the same columns."""
    find = "SELECT n FROM parents WHERE "
    return {
        "`ulid = varchar`": (
            f"{find} ulid = '{row['ulid']}'::varchar",
            f"{find} ulid = '{row['ulid']}'",
        ),
        "`ksuid = varchar`": (
            f"{find} ksuid = '{row['ksuid']}'::varchar",
            f"{find} ksuid = '{row['ksuid']}'",
        ),
        "TypeID": (
            f"{find} typeid_format('user', uuid) = '{row['typeid']}'",
            f"{find} uuid = typeid_uuid('{row['typeid']}', 'user')",
        ),
        "short ID": (
            f"{find} shortid_encode(id) = '{row['shortid']}'",
            f"{find} id = shortid_decode('{row['shortid']}')",
        ),
        "public ID of any key": (
            f"SELECT id FROM shown_parents WHERE id = ANY (publicid_aliases('{row['public']}'))",
            f"""SELECT publicid_encode(id, 'par') FROM parents
                 WHERE id = publicid_decode('{row['public']}', 'par')""",
        ),
        "join on public IDs": (
            f"""SELECT p.id, c.parent, c.n
                  FROM shown_parents p JOIN shown_children c ON c.parent = p.id
                 WHERE p.id = '{row['public']}'""",
            f"""SELECT publicid_encode(p.id, 'par'), publicid_encode(c.parent, 'par'), c.n
                  FROM parents p JOIN children c ON c.parent = p.id
                 WHERE p.id = publicid_decode('{row['public']}', 'par')""",
        ),
    }


def lookups(session, report):
    session.execute(
        """SELECT publicid_add_key();
           CREATE TABLE parents AS
           SELECT n, snowflake_generate() AS id, ulid_generate() AS ulid,
                  ksuid_generate() AS ksuid, uuidv7_generate() AS uuid
             FROM generate_series(1, 200000) AS n;
           ALTER TABLE parents
             ADD PRIMARY KEY (id), ADD UNIQUE (ulid), ADD UNIQUE (ksuid), ADD UNIQUE (uuid);
           CREATE TABLE children AS
           SELECT id AS parent, child AS n FROM parents, generate_series(1, 3) AS child;
           CREATE INDEX ON children (parent);
           CREATE VIEW shown_parents AS SELECT publicid_encode(id, 'par') AS id FROM parents;
           CREATE VIEW shown_children AS
           SELECT publicid_encode(parent, 'par') AS parent, n FROM children"""
    )
    session.execute("VACUUM ANALYZE parents, children")
    row = session.execute(
        """SELECT json_build_object(
                    'ulid', ulid, 'ksuid', ksuid, 'typeid', typeid_format('user', uuid),
                    'shortid', shortid_encode(id), 'public', publicid_encode(id, 'par'))
             FROM parents WHERE n = 100000"""
    ).fetchone()[0]

    def trial(query: str) -> dict[str, float]:
        return {"µs": 1000 * milliseconds(session, f"{query};" * REPEATS) / REPEATS}

    columns = {}
    for form, (by_text, by_hand) in forms(row).items():
        found = sorted(session.execute(by_text))
        assert found and found == sorted(session.execute(by_hand)), form
        times = in_turn(form, 15, {"by text, µs": by_text, "by hand, µs": by_hand}, trial)["µs"]
        for rival, samples in times.items():
            columns.setdefault(rival, {})[form] = samples
        report.target(
            f"Look-up, {form}: time over that by hand",
            ratio(times, "by text, µs", "by hand, µs"),
            "x",
            at_most=1.5,
        )
    session.execute("DROP TABLE parents, children CASCADE")
    report.figures("Look-ups among 200,000 rows, each planned anew", columns)
