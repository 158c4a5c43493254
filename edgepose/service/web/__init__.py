"""A web page that shows what a headless device sees."""
