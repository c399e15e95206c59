"""What every layer may use: responses, settings, redaction and the provenance record."""
