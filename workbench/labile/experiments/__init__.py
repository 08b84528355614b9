"""Protocols, running them on cohorts, and judging them against published findings."""
