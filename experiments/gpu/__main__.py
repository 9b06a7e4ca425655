"""Times the train step in float32 and bfloat16, checks both against the CPU's, and then trains.

It needs only JAX, Flax, Optax and NumPy, and no network.
"""

import argparse
import copy
import itertools
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from auie_jax import runtime
from auie_jax.errors import Failure, UserError
from experiments.gpu import agreement, bundle, stepping
from experiments.gpu.bundle import Bundle
from experiments.gpu.stepping import Trainer

_LOG_SECONDS = 30


def _trainer(job: Bundle, dtype: str, devices: Any = None) -> Trainer:
    settings = copy.deepcopy(job.settings)
    settings["train"]["dtype"] = dtype
    return Trainer(settings, job.vgg, devices)


def _agreeing(job: Bundle, trainers: dict[str, Trainer], pairs: np.ndarray) -> list[str]:
    """The types that pass.

    They are compared at the second step. The first reaches only the generator's head, and later
    gradients are small sums of large terms, which rounding sways.
    """
    trainers["float32"].start()
    trainers["float32"].advance(pairs)
    state = jax.device_get(trainers["float32"].state)
    wanted = agreement.outcome(_trainer(job, "float32", jax.devices("cpu")[:1]), state, pairs)
    passed = []
    for dtype, trainer in trainers.items():
        errors = agreement.errors(agreement.outcome(trainer, state, pairs), wanted)
        agrees = np.less_equal(errors, agreement.TOLERANCES[dtype]).all()
        verdict = "agrees with" if agrees else "DIFFERS from"
        print(
            "{} {} the CPU: losses within {:.2%}, gradients {:.2%}".format(dtype, verdict, *errors)
        )
        passed += [dtype] * bool(agrees)
    return passed


def _batches(job: Bundle, size: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(job.settings["seed"])
    order = (i for _ in itertools.count() for i in rng.permutation(len(job.train)))
    while True:
        yield job.train[list(itertools.islice(order, size))]


def _psnr(images: Any, references: np.ndarray) -> float:
    error = np.square(np.clip(images, 0, 1) - references).mean((1, 2, 3))
    return float(-10 * np.log10(error).mean())


def _train(job: Bundle, trainer: Trainer, size: int, deadline: float) -> Any:
    """Returns the generator, once the config's length or the time is up."""
    total, generate = job.settings["train"]["steps"], jax.jit(trainer.setup.generator.apply)
    side = trainer.setup.generator.architecture.size
    places = ((np.arange(side) + 0.5) * job.validation.shape[2] / side).astype(int)
    held = job.validation[:, :, places][:, :, :, places] / np.float32(255)
    degraded, references = held.swapaxes(0, 1)

    def validated() -> float:
        params = {"params": jax.device_put(trainer.state.average, jax.local_devices()[0])}
        return _psnr(np.vstack([generate(params, image[None]) for image in degraded]), references)

    trainer.start()
    print(f"Validation: raw {_psnr(degraded, references):.2f} dB, untrained {validated():.2f} dB")
    began = logged = time.monotonic()
    previous = None
    for step, pairs in enumerate(_batches(job, size), start=1):
        scalars = trainer.advance(pairs, (step - 1) * size // len(job.train))
        jax.block_until_ready(previous)  # So the device has its next step, and no more than that.
        previous, now = scalars, time.monotonic()
        is_last = step == total or now > deadline
        if is_last or now > logged + _LOG_SECONDS:
            if not np.isfinite(loss := float(scalars["loss/total"])):
                raise Failure(f"the loss is {loss} at step {step}")
            rate, logged = step * size / (time.monotonic() - began), now
            print(f"Step {step} of {total}: loss {loss:.3f}, {rate:.3g} pairs/s", flush=True)
        if is_last:
            break
    print(f"Validation: trained {validated():.2f} dB")
    return jax.device_get(trainer.state.average)


def _run(args: argparse.Namespace, deadline: float) -> None:
    if args.out and args.out.exists():
        raise UserError(f"{args.out} exists already")
    job = bundle.load(args.job) if args.job else bundle.made()
    if not len(job.train):
        raise UserError(f"{args.job} is a result, and holds no pairs")
    size, devices = args.batch_size or job.settings["train"]["batch_size"], jax.local_devices()
    if size < 1 or size % len(devices):
        raise UserError(f"--batch-size must be a multiple of the {len(devices)} devices")
    train = job.settings["train"]  # The learning rate's schedule needs the length in steps.
    train["steps"] = min(
        filter(None, (train["steps"], -(-train["epochs"] * len(job.train) // size)))
    )
    print(f"JAX {jax.__version__}, on {len(devices)} x {devices[0].device_kind}\n")
    print("| Case | Time | Baseline | Ratio | Also |\n|---|--:|---|--:|---|")
    pairs, name = next(_batches(job, size)), args.job.name if args.job else "paper"
    trainers = {dtype: _trainer(job, dtype) for dtype in agreement.TOLERANCES}
    seconds = {dtype: stepping.report(name, trainer, pairs) for dtype, trainer in trainers.items()}
    print()
    if passed := _agreeing(job, trainers, pairs):
        dtype = min(passed, key=seconds.__getitem__)
        print(f"\nTraining in {dtype}.")
        generator = _train(job, trainers[dtype], size, deadline - 2 * seconds[dtype])
        if args.out:
            none = job.train[:0]
            job._replace(train=none, validation=none, vgg={}, generator=generator).save(args.out)
    if len(passed) < len(trainers):
        raise Failure("the step differs from the CPU's")


def main(argv: Sequence[str] | None = None) -> int:
    started = time.monotonic()
    parser = argparse.ArgumentParser("python -m experiments.gpu", description=__doc__)
    add = parser.add_argument
    add("job", nargs="?", type=Path, help="from experiments.gpu.pack (default: paper, made pairs)")
    add("-o", "--out", type=Path, metavar="TRAINED.npz", help="for experiments.gpu.unpack")
    add("--minutes", type=float, default=9, help="when training stops, from the start (default: 9)")
    add("--batch-size", type=int, help="in place of the config's")
    args = parser.parse_args(argv)
    runtime.keep_freed_memory()
    try:
        _run(args, started + 60 * args.minutes)
    except (UserError, Failure, OSError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UserError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
