"""The training loop. It is handed its batches and a writer, and imports no TensorFlow."""

import contextlib
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import jax
import numpy as np
import tqdm
from flax import traverse_util
from ml_collections import ConfigDict

from auie_jax.errors import Failure
from auie_jax.models import vgg
from auie_jax.training import hosts
from auie_jax.training.state import Setup, State
from auie_jax.training.step import Clock, Scalars, make_step, replicate
from auie_jax.training.writer import Writer

COSTLY_TERMS = ("adversarial", "vgg")


class _Meter:
    """Means of the step's scalars between two logs, and where the time went."""

    def __init__(self) -> None:
        self.values: dict[str, list[float]] = defaultdict(list)
        self.steps, self.waiting, self.busy = 0, 0.0, 0.0

    def add(self, scalars: Scalars) -> None:
        self.steps += 1
        for name, value in scalars.items():
            self.values[name].append(float(value))

    def non_finite(self) -> list[str]:
        return [name for name, values in self.values.items() if not np.isfinite(values[-1])]

    def summary(self, batch_size: int) -> dict[str, float]:
        seconds = self.waiting + self.busy
        return {name: float(np.mean(values)) for name, values in self.values.items()} | {
            "speed/pairs_per_second": self.steps * batch_size / seconds,
            "speed/waiting_for_data": self.waiting / seconds,
        }


@contextlib.contextmanager
def _deferred_interrupts() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into a flag, so that the loop can save before it stops."""
    flag = threading.Event()
    usable = threading.current_thread() is threading.main_thread()

    def handle(*_: object) -> None:
        if flag.is_set():
            raise KeyboardInterrupt
        flag.set()

    previous = {s: signal.signal(s, handle) for s in (signal.SIGINT, signal.SIGTERM) if usable}
    try:
        yield flag
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _attention_weights(state: State) -> dict[str, float]:
    flat = traverse_util.flatten_dict(state.generator)
    return {f"wsam/{path[0]}": float(w) for path, w in flat.items() if path[-1] == "weight"}


def train(
    config: ConfigDict,
    setup: Setup,
    state: State,
    batches: Iterator[np.ndarray],
    *,
    total_steps: int,
    pairs_per_epoch: int,
    vgg_params: vgg.Params,
    writer: Writer,
    checkpoint: Callable[[State, bool], None],
) -> State:
    """Trains from `state.step` to `total_steps`.

    Args:
        batches: This host's share of each remaining step's pairs, (N, 2, S, S, 3) uint8.
        checkpoint: Saves a state. Its flag is set at the regular steps, where it validates too,
            and clear at an interruption, which therefore can't change which one is best.
    """
    settings, weights = config.train, config.loss.weights.to_dict()
    full = make_step(setup, weights)
    cheap = make_step(setup, weights | dict.fromkeys(COSTLY_TERMS, 0.0))
    cheap_steps = int(config.loss.cheap_fraction * total_steps)
    first, meter = int(state.step), _Meter()
    state, vgg_params = replicate((state, vgg_params))
    progress = tqdm.tqdm(
        initial=first,
        total=total_steps,
        desc="Training",
        unit="step",
        mininterval=0.5 if sys.stderr.isatty() else 20,
        disable=jax.process_index() > 0,
    )
    with progress, _deferred_interrupts() as interrupted:
        for number in range(first + 1, total_steps + 1):
            started = time.perf_counter()
            pairs = next(batches)
            arrived = time.perf_counter()
            epoch = (number - 1) * settings.batch_size // pairs_per_epoch
            state, scalars = (cheap if number <= cheap_steps else full)(
                state,
                pairs.reshape(jax.local_device_count(), -1, *pairs.shape[1:]),
                Clock(epoch, config.loss.period),
                {} if number <= cheap_steps else vgg_params,
            )
            meter.add(jax.device_get(scalars))
            meter.waiting += arrived - started
            meter.busy += time.perf_counter() - arrived
            if broken := meter.non_finite():
                raise Failure(
                    f"stopped at step {number}, where {', '.join(broken)} became non-finite. "
                    "Checkpoints from before it are kept. Try a lower optimizer.learning_rate."
                )
            progress.update()

            if number % settings.log_every == 0 or number == total_steps:
                summary, meter = meter.summary(settings.batch_size), _Meter()
                writer.write_scalars(number, summary | _attention_weights(state))
                progress.set_postfix(loss=summary["loss/total"], refresh=False)
            regular = number % settings.checkpoint_every == 0 or number == total_steps
            is_last = hosts.on_any(interrupted.is_set())  # A signal may reach only one host.
            if regular or is_last:
                checkpoint(state, regular)
                writer.flush()
                if is_last:
                    progress.write(f"Saved step {number}. The same command resumes from it.")
                    raise KeyboardInterrupt
    return state
