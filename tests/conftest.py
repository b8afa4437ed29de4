import os

from hypothesis import HealthCheck, settings

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", derandomize=True, max_examples=60, **UNTIMED)
settings.register_profile("thorough", max_examples=1000, **UNTIMED)
settings.load_profile("seeded")
