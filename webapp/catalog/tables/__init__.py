"""The tables as Python classes. The migrations define them, and a test holds the two together."""

from webapp.catalog.tables import (
    access,
    backups,
    documents,
    jobs,
    listing,
    profiles,
    projections,
    publications,
    studies,
)

# Relationships name each other across modules, so importing any table imports them all.
__all__ = ["access", "backups", "documents", "jobs", "listing", "profiles", "projections", "publications", "studies"]
