"""One action on many documents."""

from pydantic import BaseModel

from webapp.access import allow
from webapp.api.routing import route
from webapp.catalog import bulk
from webapp.catalog.tables.access import Role


class Outcomes(BaseModel):
    outcomes: list[bulk.Outcome]


@route("POST", "/documents/bulk")
@allow(Role.ADMIN)
def act_on_documents(body: bulk.Bulk) -> Outcomes:
    """Each document is `done`, `unchanged` or `refused` with its reason, and one refusal stops no other."""
    return Outcomes(outcomes=bulk.apply(body))
