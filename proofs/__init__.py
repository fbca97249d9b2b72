"""The long runs behind docs/safety.md. The tests here run a seeded share of each."""
