"""Embeds a query under a profile."""

from webapp import providers
from webapp.catalog import consent
from webapp.catalog.tables.profiles import Profile
from webapp.faults import Failure, PassingFault
from webapp.recipes import Binding
from webapp.refusals import Unavailable
from webapp.retrieval.vectors import Vector


def embed(profile: Profile, binding: Binding, query: str) -> Vector:
    """A vector of unit length. A `Refusal` fails the search, or turns an `auto` search outside a run to keywords."""
    try:
        return providers.embedder(binding).query(query, authorize=consent.authorizer(profile, binding))
    except consent.Withheld as withheld:
        raise withheld.refusal from None
    except (Failure, PassingFault) as fault:
        raise Unavailable("query_embedding_failed", f"The query could not be embedded. {fault}") from fault
