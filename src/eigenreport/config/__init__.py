"""The settings: checking them, and what is known from them before any job runs."""
