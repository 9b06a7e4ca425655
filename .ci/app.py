"""Starts the installed app, and asks it for each of its files and for the corrected sample."""

import json
import subprocess
import urllib.request
from pathlib import Path

LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))
STATIC = Path(__file__).parents[1] / "auie_jax/app/static"

with subprocess.Popen(["auie", "app", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
    try:
        link = server.stdout.readline().split()[-1]
        base = link.replace("?token=", "")
        assert b"main.js" in LOCAL.open(link).read()
        for path in STATIC.iterdir():
            assert LOCAL.open(f"{base}/{path.name}").read(), path.name
        folder = json.load(LOCAL.open(f"{base}/api/sample", b"{}"))
        asked = {
            "folder": folder["id"],
            "name": folder["files"][0]["name"],
            "edit": {"model": "open"},
        }
        picture = LOCAL.open(f"{base}/api/thumbnail", json.dumps(asked).encode())
        assert picture.headers["content-type"] == "image/jpeg", picture.read()
    finally:
        server.terminate()
