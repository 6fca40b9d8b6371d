"""The real settings, with the baseline's route and rate limits that count but never refuse."""

from config import settings as real
from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.measured_house.urls"
FAIRHOUSE_RATES = dict.fromkeys(real.FAIRHOUSE_RATES, "10000000/minute")
