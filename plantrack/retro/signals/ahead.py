"""Start a query early: polars needs no interpreter, so it runs beside the work in Python."""

from concurrent.futures import ThreadPoolExecutor

# One at a time, or their peaks of memory would add up. So none may wait for a later one.
ahead = ThreadPoolExecutor(1).submit
