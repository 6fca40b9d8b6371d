"""Runs a command with `DATABASE_URL` pointing at a throw-away PostgreSQL."""

import os
import subprocess
import sys

from benchmarks.servers import Postgres

if __name__ == "__main__":
    with Postgres(max_connections="200") as server:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "DATABASE_URL": server.url})
    sys.exit(status)
