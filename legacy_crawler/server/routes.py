"""The routing table."""

from starlette.routing import Route

from legacy_crawler.server.api import actors, datasets, runs, tasks
from legacy_crawler.server.context import build_route
from legacy_crawler.server.screens import drafts, monitoring, picker

ACTOR_PATHS = ("/v2/actors/{actor}", "/v2/acts/{actor}")
TASK_PATH = "/v2/actor-tasks/{task}"
NESTED_RUN_PATHS = [f"{prefix}/runs" for prefix in (*ACTOR_PATHS, TASK_PATH)]


def _build_run_routes(path: str) -> list[Route]:
    return [
        build_route("GET", path, runs.list_runs),
        build_route("GET", path + "/{run}", runs.get_run),
        build_route("DELETE", path + "/{run}", runs.delete_run),
        build_route("GET", path + "/{run}/log", runs.get_log),
        build_route("POST", path + "/{run}/abort", runs.abort_run),
        build_route("POST", path + "/{run}/resurrect", runs.resurrect_run),
        build_route("GET", path + "/{run}/dataset", datasets.get_dataset),
        build_route("GET", path + "/{run}/dataset/items", datasets.get_items),
    ]


ROUTES = [
    build_route("GET", "/v2/datasets/{run}", datasets.get_dataset),
    build_route("GET", "/v2/datasets/{run}/items", datasets.get_items),
    build_route("GET", "/v2/logs/{run}", runs.get_log),
    *_build_run_routes("/v2/actor-runs"),
    *(build_route("GET", actor, actors.get_actor) for actor in ACTOR_PATHS),
    *(build_route("POST", path, runs.start_run) for path in NESTED_RUN_PATHS),
    *(route for path in NESTED_RUN_PATHS for route in _build_run_routes(path)),
    build_route("GET", "/v2/actor-tasks", tasks.list_tasks),
    build_route("POST", "/v2/actor-tasks", tasks.create_task),
    build_route("GET", TASK_PATH, tasks.get_task),
    build_route("PUT", TASK_PATH, tasks.update_task),
    build_route("DELETE", TASK_PATH, tasks.delete_task),
    build_route("GET", f"{TASK_PATH}/input", tasks.get_input),
    build_route("PUT", f"{TASK_PATH}/input", tasks.update_input),
    build_route("GET", "/console/schema", drafts.get_schema),
    build_route("POST", "/console/parse", drafts.parse_draft),
    build_route("POST", "/console/check", drafts.validate_draft),
    build_route("POST", "/console/try", drafts.try_url),
    build_route("POST", "/console/samples", picker.open_sample),
    build_route("POST", "/console/samples/{sample}/verdicts", picker.filter_links),
    build_route("POST", "/console/samples/{sample}/positions", picker.toggle_position),
    build_route("POST", "/console/samples/{sample}/selector", picker.get_element_selector),
    build_route("GET", "/console/runs/{run}", monitoring.get_progress),
    build_route("GET", "/console/runs/{run}/diagnosis", monitoring.get_diagnosis),
    build_route("GET", "/console/runs/{run}/errors", monitoring.get_errors),
    build_route("GET", "/console/runs/{run}/log", monitoring.get_log_tail),
    build_route("GET", "/console/runs/{run}/snapshots", monitoring.list_snapshots),
    build_route(
        "GET", "/console/runs/{run}/snapshots/{position:int}.{part}", monitoring.get_snapshot
    ),
]
