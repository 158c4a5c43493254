"""Pictures in, evidence out."""
