"""One training run, from a config to a weights file."""

import contextlib
import dataclasses
import functools
import io
from pathlib import Path

import jax
import numpy as np
import tqdm
from ml_collections import ConfigDict
from PIL import Image

from auie_jax import errors, files, fingerprint
from auie_jax.data import pipeline
from auie_jax.data.corpus import Corpus, load_corpus
from auie_jax.enhance import catalogue, loading, networks
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.errors import UserError
from auie_jax.models import vgg, weights
from auie_jax.training import checks, hosts, loop, validation, workdir, writer
from auie_jax.training.checkpoints import Checkpoints
from auie_jax.training.state import Setup, State, blank_state, initial_state, make_setup


def _say(message: str) -> None:
    if jax.process_index() == 0:
        tqdm.tqdm.write(message)


def _total_steps(config: ConfigDict, pairs_per_epoch: int) -> int:
    by_epochs = -(-config.train.epochs * pairs_per_epoch // config.train.batch_size)
    return min(filter(None, (config.train.steps, by_epochs)))


def load_teacher(name: str) -> tuple[str, Enhancer]:
    teacher = loading.load_enhancer(name)
    return teacher.digest, teacher


def _starting_point(config: ConfigDict) -> weights.Weights | None:
    """The model to fine-tune. Its architecture must be the config's."""
    if not config.init_from:
        return None
    try:
        start = weights.load(catalogue.weights_path(config.init_from))
    except UserError as error:
        raise UserError(f"init_from needs a model that is already trained: {error}") from error
    theirs = dataclasses.asdict(start.architecture)
    if changes := [
        f"generator.{key} is {config.generator[key]!r} here, and {value!r} there"
        for key, value in theirs.items()
        if config.generator[key] != value
    ]:
        advice = "Use --config=finetune for a shipped model, or the config that trained it"
        raise errors.itemised(f"init_from={config.init_from} doesn't fit. {advice}", changes)
    return start


@dataclasses.dataclass(frozen=True)
class _Run:
    """What stays the same through a run. `seen` are the fingerprints that its model will carry."""

    folder: Path
    setup: Setup
    corpus: Corpus
    seen: np.ndarray
    checkpoints: Checkpoints
    events: writer.Writer


def _assess(run: _Run, state: State) -> tuple[weights.Weights, validation.Validation]:
    architecture = run.setup.generator.architecture
    model = weights.Weights(architecture, jax.device_get(state.average), run.seen)
    return model, validation.validate(Enhancer(networks.model(model)), run.corpus)


def _export(run: _Run, model: weights.Weights, result: validation.Validation) -> None:
    if jax.process_index() == 0:
        model.save(run.folder / catalogue.WORKDIR_WEIGHTS)
        Image.fromarray(result.sheet).save(sheet := io.BytesIO(), "PNG")
        files.write(run.folder / "before-after.png", sheet.getvalue())


def _checkpoint(run: _Run, state: State, regular: bool) -> None:
    if not regular:
        run.checkpoints.save(state, None)
        return
    step, (model, result) = int(state.step), _assess(run, state)
    run.checkpoints.save(state, result.psnr)
    run.events.write_scalars(step, result.scalars)
    run.events.write_images(step, {"degraded_enhanced_reference": result.sheet[None]})
    _say(f"Step {step}: {result}")
    if run.checkpoints.best_step() == step:
        _export(run, model, result)  # So that an unfinished run is already a model.


def _open(config: ConfigDict, folder: Path, corpus: Corpus, start: weights.Weights | None) -> _Run:
    """Records the run in its folder, unless the folder holds a run on other data."""
    workdir.check_data(folder, corpus.digest)
    leader = jax.process_index() == 0
    if leader:
        workdir.write_record(folder, config, corpus.digest, corpus.names)
    for name, parts in corpus.names.items():
        _say(f"{name}: " + ", ".join(f"{len(names)} {part}" for part, names in parts.items()))
    inherited = start.fingerprints if start else fingerprint.stack([])
    return _Run(
        folder=folder,
        setup=make_setup(config, _total_steps(config, len(corpus.epoch))),
        corpus=corpus,
        seen=np.unique(fingerprint.stack([*corpus.fingerprints, *inherited]), axis=0),
        checkpoints=Checkpoints(folder / "checkpoints"),
        events=writer.tensorboard(folder, silent=not leader),
    )


def train_and_evaluate(config: ConfigDict, folder: Path) -> validation.Validation:
    """Trains in `folder`, resuming if it can. Returns the exported model's validation."""
    checks.check(config)
    workdir.check_config(folder, config)
    is_leader = jax.process_index() == 0
    with workdir.claimed(folder) if is_leader else contextlib.nullcontext(True) as is_ours:
        if hosts.on_any(not is_ours):
            raise UserError(f"another run is using {folder}. Stop it, or use another --workdir")
        return _train(config, folder)


def _train(config: ConfigDict, folder: Path) -> validation.Validation:
    if config.train.batch_size % jax.device_count():
        raise UserError(f"train.batch_size must be a multiple of the {jax.device_count()} devices")
    start = _starting_point(config)
    corpus = load_corpus(config.data, load_teacher)
    vgg_params = vgg.load(config.loss.vgg_path) if config.loss.weights.vgg else {}
    run = _open(config, folder, corpus, start)

    total, blank = _total_steps(config, len(corpus.epoch)), blank_state(run.setup)
    if (latest := run.checkpoints.latest_step()) is None:
        state = initial_state(run.setup, start and start.params)
    else:
        state = run.checkpoints.restore(latest, blank)
        _say(f"Resuming from step {state.step} of {total}.")
    if state.step < total:
        batches = pipeline.batches(
            corpus,
            range(int(state.step), total),
            batch_size=config.train.batch_size,
            seed=config.seed,
            host=jax.process_index(),
            hosts=jax.process_count(),
        )
        loop.train(
            config,
            run.setup,
            state,
            batches,
            total_steps=total,
            pairs_per_epoch=len(corpus.epoch),
            vgg_params=vgg_params,
            writer=run.events,
            checkpoint=functools.partial(_checkpoint, run),
        )

    best = run.checkpoints.restore(run.checkpoints.best_step(), blank)
    model, result = _assess(run, best)
    _export(run, model, result)
    _say(f"Wrote {folder / catalogue.WORKDIR_WEIGHTS}. Step {best.step}: {result}")
    return result
