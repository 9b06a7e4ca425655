"""How video is compressed."""

import dataclasses

from auie_jax import errors

PRESETS = ("ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "veryslow")


@dataclasses.dataclass(frozen=True)
class Encoding:
    """An empty `encoder` means H.264, or HEVC for more than 8 bits, which is what phones decode."""

    encoder: str = ""
    crf: int = 18
    preset: str = "fast"

    def options(self, encoder: str) -> dict[str, str]:
        """FFmpeg's options. The presets' own look-ahead would hold a gigabyte of 4K frames."""
        tuning = {
            "libx264": {"preset": self.preset, "x264-params": "rc-lookahead=10:sync-lookahead=0"},
            "libx265": {"preset": self.preset, "x265-params": "rc-lookahead=10:log-level=none"},
        }
        return {"crf": str(self.crf)} | tuning.get(encoder, {})

    def check(self) -> None:
        if not 0 <= self.crf <= 51:
            raise errors.UserError("--crf must be from 0 to 51")
        if self.encoder:
            import av

            try:
                known = av.Codec(self.encoder, "w").type == "video"
            except ValueError:
                known = False
            if not known:
                raise errors.unknown("video encoder", self.encoder, ("libx264", "libx265"))
