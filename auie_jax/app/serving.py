"""Starting and stopping the server."""

import contextlib
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from pathlib import Path

import uvicorn

from auie_jax.app import drawing, routes
from auie_jax.app.actions import Actions
from auie_jax.app.guard import Guard
from auie_jax.errors import UserError

_ADDRESS = "127.0.0.1"


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise UserError(f"port {port} is in use, or not allowed. Leave out --port") from error
    # Or the end of each picture waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(folder: Path | None, port: int, *, opens_browser: bool) -> None:
    """Runs until Ctrl-C, and then stops any export."""
    token = secrets.token_urlsafe(24)
    with _listen(port) as listener, contextlib.closing(Actions(folder)) as actions:
        port = listener.getsockname()[1]
        app = Guard(routes.application(actions, token), token, port)
        config = uvicorn.Config(
            app, ws="none", lifespan="off", log_level="error", timeout_graceful_shutdown=2
        )
        link = f"http://{_ADDRESS}:{port}/?token={token}"
        print(f"The app is at {link}\nKeep this window open. Ctrl-C stops it.", flush=True)
        threading.Thread(target=drawing.warm_up).start()
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
