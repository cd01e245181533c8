"""SQLAlchemy and Alembic, on a new table and on an adopted one."""
import unittest

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import BigInteger, MetaData, Text, create_engine, insert, select, text
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column
from sqlalchemy.schema import CreateTable

check = unittest.TestCase()


def include_name(name, kind, parents):
    return name != "_snowid_positions"


class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(
        BigInteger, primary_key=True, server_default=text("snowflake_generate()")
    )
    name: Mapped[str] = mapped_column(Text)


class Order(Base):
    __tablename__ = "orders"


class Customer(Base):
    __tablename__ = "customers"


engine = create_engine("postgresql+psycopg://")
with Session(engine) as session:
    session.execute(
        text(
            "DROP TABLE things;"
            " CALL snowid_adopt('customers', NULL, true, 'default', keep_lastval => false)"
        )
    )
    Base.metadata.create_all(session.connection())

    for model in Order, Customer:
        rows = [model(name=str(n)) for n in range(1000)]
        session.add(rows[0])
        session.flush()
        session.add_all(rows[1:])
        session.flush()
        names = [f"bulk {n}" for n in range(1000)]
        returning = insert(model).returning(model.id, sort_by_parameter_order=True)
        ids = session.scalars(returning, [{"name": name} for name in names]).all()
        stored = dict(session.execute(select(model.name, model.id)).all())
        check.assertEqual([stored[name] for name in names], ids)
        check.assertGreater(ids[0], 2**53)
        check.assertEqual([stored[row.name] for row in rows], [row.id for row in rows])

        session.add(model(id=2**53 + 1, name="fixture"))
        session.flush()
        session.expunge_all()
        check.assertEqual(session.get(model, 2**53 + 1).name, "fixture")
        session.execute(text("ANALYZE"))
        lookup = select(model).where(model.id == ids[0]).compile(engine)
        plan = session.connection().exec_driver_sql(f"EXPLAIN {lookup}", lookup.params)
        check.assertIn("_pkey", plan.scalar())

    reflected = MetaData()
    reflected.reflect(session.connection())
    for name in "orders", "customers":
        definition = str(CreateTable(reflected.tables[name]).compile(engine))
        check.assertIn("BIGINT DEFAULT snowflake_generate()", definition)
    context = MigrationContext.configure(
        session.connection(), opts={"compare_server_default": True, "include_name": include_name}
    )
    check.assertEqual(compare_metadata(context, Base.metadata), [])

print("SQLAlchemy: keys, lookups, reflection and migrations hold")
