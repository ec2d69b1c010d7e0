"""The wire: the names and the encoding of OTLP log records."""
