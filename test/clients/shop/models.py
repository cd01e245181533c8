from django.db import models


class Snowflake(models.Func):
    function = "snowflake_generate"
    output_field = models.BigIntegerField()


class Order(models.Model):
    id = models.BigIntegerField(primary_key=True, db_default=Snowflake(), editable=False)
    name = models.TextField()


class Customer(models.Model):
    id = models.BigAutoField(primary_key=True)
    name = models.TextField()
    referrer = models.ForeignKey("self", models.CASCADE, null=True)
