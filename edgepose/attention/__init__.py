"""What people do, from their poses: visits, looks and gestures. No input or output here."""
