"""The two papers' methods as published, and their measures. Tracking with an ordinary bundle imports none of it."""
