"""The guards, and what the page is sent, against the tests' own server."""

import http.client
import io
import json
import os
import socket
from urllib.parse import quote

import numpy as np
import pillow_heif
import psutil
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

import auie_jax
from auie_jax.app import uploads
from auie_jax.media.photo import profiles
from auie_jax.metrics import psnr
from tests import helpers

PLAIN = {"model": "natural"}


def send(server, method, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
    connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    return response.status, response.read()


def ask(server, action, status=200, **values):
    found, content = send(server, "POST", f"/{server.token}/api/{action}", json.dumps(values))
    assert found == status, content
    is_jpeg = content.startswith(b"\xff\xd8")
    return np.asarray(Image.open(io.BytesIO(content))) if is_jpeg else json.loads(content)


def test_it_listens_on_loopback_only(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert {c.laddr.ip for c in connections if c.status == "LISTEN"} == {"127.0.0.1"}


def test_nothing_is_served_without_the_token(server):
    for path in ("/", "/?token=", "/?token=x", "/main.js", "/x/main.js", "/%C3%A9/", "//api/start"):
        assert send(server, "GET", path)[0] == 403
    assert send(server, "POST", f"/api/start?token={server.token}", "{}")[0] == 403
    assert send(server, "GET", f"/?token={server.token}")[0] == 200


@pytest.mark.parametrize(
    "headers",
    [{"host": "example.test"}, {"origin": "http://example.test"}, {"origin": "null"}],
)
def test_another_site_is_refused_though_it_has_the_token(server, headers):
    assert send(server, "POST", f"/{server.token}/api/start", "{}", **headers)[0] == 403


def test_only_the_files_of_an_open_folder_are_read(server, card, tmp_path):
    secret = helpers.save(tmp_path / "private/x.png", helpers.scene())
    (card / "link.png").symlink_to(secret)
    (card / "linked").symlink_to(secret.parent)
    folder = ask(server, "open", path=str(card))["id"]
    for name in ("../private/x.png", str(secret), "dive/../a.jpg", ""):
        for action in ("thumbnail", "result", "cube"):
            ask(server, action, 403, folder=folder, name=name, edit=PLAIN)
        ask(server, "save", 403, folder=folder, changes={name: PLAIN})
    ask(server, "thumbnail", 403, folder=str(card), name="a.jpg", edit=PLAIN)
    for name in ("link.png", "linked/x.png"):
        assert (
            "outside" in ask(server, "thumbnail", folder=folder, name=name, edit=PLAIN)["problem"]
        )
    edits = ask(server, "command", folder=folder, out=str(tmp_path / "out"))["command"].split()[-1]
    with open(edits) as file:  # noqa: PTH123
        assert [entry["name"] for entry in json.load(file)["files"]] == ["link.png", "linked/x.png"]
    answer = ask(server, "thumbnail", folder=folder, name="a.jpg", edit={"model": str(secret)})
    assert "unknown model" in answer["problem"]
    ask(server, "remove_copies", 403, folder=folder)
    assert send(server, "GET", f"/{server.token}/../routes.py")[0] == 404


def test_uploads_stay_in_their_folder_and_under_the_limit(server, card):
    drop, own = ask(server, "new_drop"), ask(server, "open", path=str(card))

    def put(folder, name, **headers):
        path = f"/{server.token}/upload?folder={folder['id']}&name={quote(name)}&modified=1"
        return send(server, "PUT", path, None if headers else b"abc", **headers)[0]

    for name in ("../x.jpg", "/x.jpg", "a/../../x.jpg", "..\\x.jpg", "C:x.jpg", ""):
        assert put(drop, name) == 403
    assert put(own, "x.jpg") == 403
    assert put(drop, "x.jpg", content_length=str(uploads.MAX_BYTES + 1)) == 413
    assert put(drop, "dive/x.jpg") == 200
    assert [os.path.relpath(p, drop["path"]) for p in server.home.rglob("x.jpg")] == ["dive/x.jpg"]


def test_nonsense_gets_an_answer(server, card):
    about = {"folder": ask(server, "open", path=str(card))["id"], "name": "a.jpg"}
    for body in ("", "[]", '{"path": 1}', '{"other": 1}'):
        assert send(server, "POST", f"/{server.token}/api/open", body)[0] == 400
    assert send(server, "POST", f"/{server.token}/api/close", "{}")[0] == 404
    assert "isn't a folder" in ask(server, "open", path=str(card / "none"))["problem"]
    edit = PLAIN | {"controls": {"tint": 9}}
    assert "from -1 to 1" in ask(server, "thumbnail", **about, edit=edit)["problem"]


def test_edits_belong_to_a_file_and_a_newer_format_is_left_alone(server, card):
    folder = ask(server, "open", path=str(card))["id"]
    ask(
        server,
        "save",
        folder=folder,
        changes={name: {"model": "open"} for name in ("a.jpg", "chart.png")},
    )
    helpers.save(card / "a.jpg", helpers.scene())  # The next card has a file of that name too.
    assert list(ask(server, "open", path=str(card))["edits"]) == ["chart.png"]
    stored = next(server.home.rglob(f"{folder}.json"))
    stored.write_text(newer := stored.read_text().replace('"auie_edits": 1', '"auie_edits": 2'))
    assert "Upgrade" in ask(server, "open", path=str(card))["problem"]
    assert "Upgrade" in ask(server, "save", folder=folder, changes={"a.jpg": PLAIN})["problem"]
    assert stored.read_text() == newer


def test_every_kind_of_photo_shows_upright_and_in_its_true_colours(server, tmp_path):
    scene, turned = helpers.scene(0, (300, 200)), Image.Exif()
    turned[274] = 6
    helpers.save(tmp_path / "turned.jpg", np.rot90(scene), quality=99, subsampling=0, exif=turned)
    assert np.shape(ImageOps.exif_transpose(Image.open(tmp_path / "turned.jpg"))) == scene.shape
    wide = ImageCms.ImageCmsProfile(io.BytesIO(profiles.named(12)))
    converted = ImageCms.profileToProfile(
        Image.fromarray(scene), ImageCms.createProfile("sRGB"), wide
    )
    converted.save(tmp_path / "p3.png", icc_profile=profiles.named(12))
    tifffile.imwrite(tmp_path / "twelve-bits.tif", scene * np.uint16(16), photometric="rgb")
    tifffile.imwrite(tmp_path / "float.tif", scene / 255, photometric="rgb")
    pillow_heif.from_pillow(Image.fromarray(scene)).save(
        tmp_path / "a.heic", quality=-1, chroma=444
    )
    helpers.save(tmp_path / os.fsdecode(b"caf\xe9.png"), scene)
    folder, expected = ask(server, "open", path=str(tmp_path)), auie_jax.load()(scene)
    assert len(folder["files"]) == 6
    for file in folder["files"]:
        about = {"folder": folder["id"], "name": file["name"], "edit": PLAIN}
        assert psnr(ask(server, "thumbnail", **about), expected) > 33, file
        part = ask(server, "picture", **about, size=[50, 80], corner=[120, 30])
        assert psnr(part, expected[120:170, 30:110]) > 33, file


def test_a_busy_port_and_a_missing_folder_are_named(auie, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, output = auie("app", "--no-browser", "--port", taken.getsockname()[1])
    assert status == 2 and "is in use" in output
    assert auie("app", tmp_path / "none") == (2, f"auie app: {tmp_path / 'none'} isn't a folder\n")
