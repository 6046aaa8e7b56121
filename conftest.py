from hypothesis import HealthCheck, settings

# Seeded, and with no clock, so that a run depends only on the code.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
