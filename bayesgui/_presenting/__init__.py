"""Results as sentences, tables, charts and JSON."""
