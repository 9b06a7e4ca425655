"""Between HTTP and `Actions`.

What goes wrong with a user's file is an ordinary answer, `{"problem": ...}`, for the page to show.
Error statuses are for requests that the page never makes.
"""

import functools
import html
import json
import mimetypes
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from auie_jax.app import uploads
from auie_jax.app.actions import OFFERED, Actions, Picture
from auie_jax.app.library import OutsideError
from auie_jax.errors import UserError

STATIC = Path(__file__).parent / "static"
_MOST_JSON_BYTES = 64 << 20  # An edit for each file of the largest folder.
Endpoint = Callable[[Actions, Request], Awaitable[Response]]


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, since a file's name needn't be valid Unicode."""
    return Response(json.dumps(content), status, media_type="application/json")


def _length(request: Request) -> int:
    if "content-length" not in request.headers or "transfer-encoding" in request.headers:
        raise HTTPException(411)
    return int(request.headers["content-length"])


async def _act(actions: Actions, request: Request) -> Response:
    if (action := OFFERED.get(request.path_params["action"])) is None:
        raise HTTPException(404)
    if _length(request) > _MOST_JSON_BYTES:
        raise HTTPException(413)
    result = await run_in_threadpool(functools.partial(action, actions, **await request.json()))
    if isinstance(result, Picture):
        headers = {"x-details": json.dumps(result.details)}
        return Response(result.jpeg, headers=headers, media_type="image/jpeg")
    if isinstance(result, Iterator):
        return StreamingResponse(result, media_type="application/octet-stream")
    return _json(result)


async def _upload(actions: Actions, request: Request) -> Response:
    query, size = request.query_params, _length(request)
    folder = actions.folder(query["folder"]).path
    await uploads.receive(folder, query["name"], size, float(query["modified"]), request.stream())
    return _json({})


async def _download(actions: Actions, request: Request) -> Response:
    if (path := actions.downloads.get(request.path_params["key"])) is None:
        raise HTTPException(404)
    name = path.name.encode(errors="replace").decode()
    return FileResponse(path, media_type="application/octet-stream", filename=name)


def _route(path: str, method: str, endpoint: Endpoint, actions: Actions) -> Route:
    async def answer(request: Request) -> Response:
        try:
            return await endpoint(actions, request)
        except OutsideError:
            return _json({"problem": "that isn't in a folder that is open"}, 403)
        except uploads.TooLargeError as error:
            return _json({"problem": str(error)}, 413)
        except (UserError, OSError, MemoryError) as error:
            cause = getattr(error, "strerror", None) or str(error) or "memory ran out"
            return _json({"problem": cause})
        except (ValueError, TypeError, LookupError, OverflowError, ClientDisconnect) as error:
            return _json({"problem": f"the request makes no sense ({error!r})"}, 400)

    return Route(path, answer, methods=[method])


def application(actions: Actions, token: str) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text.
    page = (STATIC / "index.html").read_text(encoding="utf-8").replace("TOKEN", html.escape(token))
    inner = [
        _route("/api/{action}", "POST", _act, actions),
        _route("/upload", "PUT", _upload, actions),
        _route("/download/{key}", "GET", _download, actions),
        Mount("/", StaticFiles(directory=STATIC)),
    ]
    index = Route("/", lambda request: HTMLResponse(page))
    return Starlette(routes=[index, Mount(f"/{token}", routes=inner)])
