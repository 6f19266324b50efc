"""The single actor, to which every actor id resolves."""

from starlette.responses import Response

from legacy_crawler.job.webhook import ACTOR_ID
from legacy_crawler.model.request import format_timestamp
from legacy_crawler.server.api.envelopes import USER_ID, build_data_response
from legacy_crawler.server.context import RequestContext


def get_actor(context: RequestContext) -> Response:
    return build_data_response(
        {
            "id": ACTOR_ID,
            "name": ACTOR_ID,
            "userId": USER_ID,
            "username": USER_ID,
            "isPublic": False,
            "createdAt": format_timestamp(0),
            "modifiedAt": format_timestamp(0),
            "stats": {"totalRuns": context.store.count_runs()},
            "versions": [],
            "defaultRunOptions": {"build": "latest", "timeoutSecs": 0},
        }
    )
