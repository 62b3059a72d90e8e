"""A `Result` in other tools' formats. docs/reference/export.md describes them."""
