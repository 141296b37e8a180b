"""Checks and layouts for columns beyond memory."""
