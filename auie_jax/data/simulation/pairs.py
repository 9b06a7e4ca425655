"""Simulated shots with their references, and finished photos, each as (2, S, S, 3) uint8."""

import cv2
import numpy as np

from auie_jax import pixels, srgb
from auie_jax.baselines import fusion
from auie_jax.data.simulation import camera, light, staging

_CLEAR_SEA = np.array(
    [0.4, 1.1, 1.5], np.float32
)  # Open water's colour in sRGB, for a mean of about 1.
_MOST_LIFT = 2.6  # How much brighter than its shot a reference may be, before noise would spoil it.
# The fusion method's part in a reference. It follows from the shot alone, so what is learned from
# it holds on real water, where the simulation is only near.
_FUSED_SHARE = 0.5
_LEAST_VISIBLE = 0.2  # What comes through more faintly than this is left in the haze.


def _sea(veil: np.ndarray, subjects: float) -> np.ndarray:
    """Open water in the reference, from its colour in the shot: a little bluer, and as exposed."""
    level = veil.mean(-1, keepdims=True)
    lift = np.clip(0.48 / max(level.mean(), subjects, 1e-3), 0.5, _MOST_LIFT**2) ** 0.5
    return (float(lift) * (veil + 0.3 * (level * _CLEAR_SEA - veil))).clip(0, 1)


def _reference(
    scene: staging.Scene, lit: light.Lit, veil: np.ndarray, shot: np.ndarray
) -> np.ndarray:
    """The scene in white light and clear water. What is far off still fades into the sea."""
    seen = lit.transmission.max(-1, keepdims=True)
    clear = max(0.75 * float(np.quantile(seen[::4, ::4], 0.85)), _LEAST_VISIBLE)
    visible = np.tanh(1.3 * seen / clear) ** 0.8 / np.tanh(1.3 * max(seen.max() / clear, 1)) ** 0.8
    # Half of the light's unevenness stays, so that a lamp still looks like a lamp.
    brightness = lit.lighting.max(-1, keepdims=True)
    shading = np.sqrt(brightness / float((brightness * visible).sum() / visible.sum())).clip(0, 1.3)
    subjects = srgb.to_linear(scene.colours) * shading
    sea = srgb.to_linear(_sea(veil, float((shot * visible).mean() / visible.mean())))
    reference = srgb.from_linear((sea + visible * (subjects - sea)).clip(0, 1))
    reference += _FUSED_SHARE * visible * (fusion.enhance(shot.astype(np.float32)) - reference)
    return reference * min(_MOST_LIFT * float(shot.max(-1).mean() / reference.max(-1).mean()), 1)


def _captioned(pair: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One time in six, with the text and logos that a console draws over both."""
    size = pair.shape[1]
    for _ in range(rng.integers(1, 6) if rng.random() < 1 / 6 else 0):
        text = "".join(map(chr, rng.integers(48, 91, rng.integers(3, 16))))
        place = rng.uniform((0, 0.04), (0.7, 0.2)) + np.array([0, rng.choice((0, 0.8))])
        colour = (
            rng.integers(0, 256, 3) if rng.random() < 0.4 else np.full(3, rng.integers(190, 256))
        )
        scale = size * rng.uniform(0.0008, 0.003)
        for image in pair:
            cv2.putText(image, text, (place * size).astype(int).tolist(), 0, scale, colour.tolist())
    return pair


def shoot(
    scene: staging.Scene, rng: np.random.Generator, conditions: light.Conditions = light.OPEN_SEA
) -> np.ndarray:
    """The scene as a camera under water records it, and as it should look."""
    lit, matrix = light.light(scene.distance, rng, conditions), camera.sensor_matrix(rng)
    colours = srgb.to_linear(scene.colours) @ np.linalg.inv(matrix).T
    # Particles scatter a little light forwards, which softens what is behind them.
    colours += rng.uniform(0, 0.4) * (
        cv2.GaussianBlur(colours, (0, 0), len(colours) / 60) - colours
    )
    sensed = colours * lit.lighting * lit.transmission + lit.backscatter
    taking = camera.set_up(sensed, matrix, rng)
    shot = taking.render(sensed)
    reference = _reference(scene, lit, taking.render(lit.veil), shot)
    return np.stack([camera.record(shot, rng), pixels.from_unit(reference, np.uint8)])


def simulated(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    return _captioned(shoot(staging.stage(photo, size, rng), rng), rng)


def harsh(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """What public sets lack, and models would take for dry land: lamp-lit mud, and yellow water."""
    is_deep = rng.random() < 0.6
    staged = staging.seabed if rng.random() < (0.75 if is_deep else 0.3) else staging.stage
    conditions = light.DEEP_SEA if is_deep else light.RIVER
    return _captioned(shoot(staged(photo, size, rng), rng, conditions), rng)


def _graded(colours: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With a photographer's choices: low or high key, muted or vivid, warm or cool."""
    grey = (colours @ srgb.LUMA)[..., None]
    chroma = colours - grey
    tone = grey * (1 - grey) * rng.normal(0, 0.1, 3).astype(np.float32)
    colours = (grey + staging.log_uniform(rng, 0.5, 1.7) * chroma + tone).clip(0, 1)
    return colours ** staging.log_uniform(rng, 0.7, 1.8)


def _strobe_lit(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A subject in its own vivid colours, before water that is anything from black to bright."""
    edge = rng.uniform(0, 1.5) * staging.slope(rng, size) + staging.clouds(rng, size, 6)
    water = (staging.log_uniform(rng, 3, 40) * (edge - rng.uniform(-0.5, 0.8))).clip(0, 1)
    hue = np.array([rng.uniform(0, 0.2), rng.uniform(0.3, 0.85), 1], np.float32)
    sea = rng.uniform(0, 0.8) * np.exp(rng.uniform(0, 0.5) * staging.slope(rng, size)) * hue
    subject = staging.stage(photo, size, rng).colours ** rng.uniform(1, 1.5)
    return subject + water * (sea - subject)


def _own_reference(colours: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    image = pixels.from_unit(colours, np.uint8)
    return _captioned(np.stack([image, image]), rng)


def finished(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A good photo as its own reference: as it is, graded, or set under water with a strobe."""
    kind = rng.random()
    colours = (_strobe_lit if kind < 0.2 else staging.crop)(photo, size, rng)
    return _own_reference(_graded(colours, rng) if kind > 0.55 else colours, rng)


def close_up(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A small part of a good photo. Like water, leaves and sky have one hue and low contrast."""
    colours = staging.crop(photo, size, rng, staging.log_uniform(rng, 0.15, 0.45))
    return _own_reference(_graded(colours, rng) if rng.random() < 0.6 else colours, rng)


def styled(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A good photo in a strong style: matte, dark or pastel, and toned cool or warm."""
    colours = _graded(staging.crop(photo, size, rng, rng.uniform(0.25, 0.6)), rng)
    if rng.random() < 0.25:
        colours = colours[..., rng.permutation(3)]
    grey = (colours @ srgb.LUMA)[..., None]
    # Shadows and highlights get hues of their own. Water takes red from both.
    shadows, highlights = rng.normal(0, 0.035, (2, 3))
    colours = colours + (1 - grey) * shadows + grey * highlights
    black = rng.uniform(0, 0.2) * (rng.random() < 0.5)
    white = 1 - rng.uniform(0, 0.45) * (rng.random() < 0.4)
    colours = colours.clip(0, 1) ** staging.log_uniform(rng, 0.6, 1.6)
    return _own_reference(black + (white - black) * colours, rng)


def posed(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A well-lit subject before a plain or blurred backdrop of any hue, or the same as a poster."""
    subject = _graded(staging.crop(photo, size, rng, rng.uniform(0.3, 0.6)), rng)
    blurred = cv2.GaussianBlur(
        staging.crop(photo, size, rng, 0.2), (0, 0), size * rng.uniform(0.02, 0.1)
    )
    backdrop = rng.uniform(0.05, 0.95, 3) * np.exp(rng.uniform(0, 0.3) * staging.slope(rng, size))
    backdrop = backdrop + rng.uniform(0, 1) ** 2 * (blurred - blurred.mean((0, 1)))
    rows, columns = np.mgrid[:size, :size][..., None] / size - rng.uniform(0.3, 0.7, (2, 1, 1, 1))
    edge = np.hypot(rows, columns) + rng.uniform(0.02, 0.12) * staging.clouds(rng, size, 5)
    share = (size / 2 * (rng.uniform(0.15, 0.45) - edge)).clip(0, 1)
    colours = (backdrop + share * (subject - backdrop)).clip(0, 1)
    if rng.random() < 0.2:
        inks = rng.uniform(0, 1, (rng.integers(2, 7), 3))
        grey = cv2.GaussianBlur(colours @ srgb.LUMA, (0, 0), size / 100)
        colours = inks[np.digitize(grey, np.quantile(grey, np.sort(rng.random(len(inks) - 1))))]
    return _own_reference(colours, rng)
