"""Loaded before Django's settings, so that tests never touch a real installation's data."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith("FAIRHOUSE_") or name == "CELERY_BROKER_URL":
        del os.environ[name]

_data_dir = tempfile.mkdtemp(prefix="fairhouse-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
os.environ["FAIRHOUSE_DATA_DIR"] = _data_dir

# Tests start hundreds of Pythons. Each would compile the project anew, and spin up NumPy's threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
