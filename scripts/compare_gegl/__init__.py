"""Compares kiln with GEGL. docs/gegl-comparison.md describes the cases and the measure."""
