"""Runs tests with `DATABASE_URL` pointing at a throw-away PostgreSQL.

It never waits for the disk, so it is no place for a benchmark.
"""

import os
import subprocess
import sys

from benchmarks.servers import Postgres

if __name__ == "__main__":
    with Postgres(max_connections="200", fsync="off") as server:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "DATABASE_URL": server.url})
    sys.exit(status)
