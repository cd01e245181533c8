from django.db import migrations, models

from shop.models import Snowflake


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            "Order",
            [
                (
                    "id",
                    models.BigIntegerField(
                        primary_key=True, db_default=Snowflake(), editable=False, serialize=False
                    ),
                ),
                ("name", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            "Customer",
            [
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("referrer", models.ForeignKey("shop.customer", models.CASCADE, null=True)),
            ],
        ),
    ]
