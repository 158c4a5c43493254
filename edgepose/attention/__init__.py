"""What people do, from their poses: visits, looks, blinks, speech and gestures. No input or output here."""
