from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial")]
    operations = [
        migrations.RunSQL(
            "CALL snowid_adopt('shop_customer', allow_rewrite => true, layout => 'default')",
            state_operations=[
                migrations.AlterField(
                    "customer", "id", models.BigAutoField(primary_key=True, serialize=False)
                )
            ],
        )
    ]
