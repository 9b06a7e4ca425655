"""What a user may set about a correction."""

from auie_jax.errors import UserError

MAX_STRENGTH = 10


def check_strength(strength: float) -> None:
    if not 0 <= strength <= MAX_STRENGTH:
        raise UserError(f"strength must be from 0 to {MAX_STRENGTH}, not {strength}")
