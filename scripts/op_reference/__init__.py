"""Generates the op reference: its text from the registry, and its pictures by running examples.ini."""
