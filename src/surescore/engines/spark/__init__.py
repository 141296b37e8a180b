"""The engine for Spark, classic or Connect."""
