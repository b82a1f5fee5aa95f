"""Tests that each of a profile's providers answers. What is sent is fixed, so it needs no consent."""

from pydantic import BaseModel

from webapp import providers
from webapp.catalog import audit
from webapp.catalog.database import db
from webapp.catalog.tables.profiles import Profile
from webapp.faults import Failure, PassingFault
from webapp.recipes import ProviderPart


class Check(BaseModel):
    provider: str
    endpoint: str | None
    model: str
    ok: bool
    detail: str


def check(profile: Profile) -> list[Check]:
    """Commits before it calls anyone."""
    parts = profile.recipe.parts
    audit.record("profile.check", profile.id)
    db.session.commit()
    return [_check(part) for part in parts]


def _check(part: ProviderPart) -> Check:
    try:
        ok, detail = True, providers.check(part)
    except (Failure, PassingFault) as fault:
        ok, detail = False, str(fault)
    return Check(provider=part.provider, endpoint=part.endpoint, model=part.model, ok=ok, detail=detail)
