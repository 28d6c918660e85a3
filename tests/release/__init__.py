"""Checks that what each release did still holds."""
