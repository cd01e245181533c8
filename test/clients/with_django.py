"""Django, on a new table and on an adopted one."""
import os
import tempfile
import unittest

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

# The adopted key keeps lastval(), so its default names the old sequence.
DEFAULTS = {
    "shop_order": "snowflake_generate()",
    "shop_customer": "snowflake_generate('default'::snowflake_layout, "
    "'shop_customer_id_seq'::regclass)",
}
check = unittest.TestCase()
database = {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": database})
django.setup()
call_command("migrate", verbosity=0)
call_command("makemigrations", check_changes=True, verbosity=0)  # exits if one is needed

for model in django.apps.apps.get_models():
    one = model.objects.create(name="one")
    many = model.objects.bulk_create(model(name=str(n)) for n in range(3000))
    stored = dict(model.objects.values_list("name", "id"))
    check.assertEqual(stored, {row.name: row.id for row in [one, *many]})
    check.assertGreater(one.id, 2**53)

    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        columns = connection.introspection.get_table_description(cursor, model._meta.db_table)
    check.assertEqual(columns[0].default, DEFAULTS[model._meta.db_table])
    check.assertIn("_pkey", model.objects.filter(id=one.id).explain())
    check.assertEqual(model.objects.get(id=str(many[1].id)).name, "1")

    with tempfile.NamedTemporaryFile(suffix=".json") as fixture:
        call_command("dumpdata", model._meta.label, output=fixture.name, verbosity=0)
        model.objects.all().delete()
        call_command("loaddata", fixture.name, verbosity=0)
    check.assertEqual(dict(model.objects.values_list("name", "id")), stored)
    check.assertGreater(model.objects.create(name="last").id, max(stored.values()))

print("Django: keys, lookups, fixtures and migrations hold")
