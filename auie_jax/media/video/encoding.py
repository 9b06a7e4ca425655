"""How video is compressed."""

import dataclasses

from auie_jax import errors

PRESETS = ("ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "veryslow")


@dataclasses.dataclass(frozen=True)
class Encoding:
    """An empty `encoder` means the one that `codecs.choose` finds for the container."""

    encoder: str = ""
    crf: int = 18
    preset: str = "fast"

    def options(self, encoder: str) -> dict[str, str]:
        """FFmpeg's options. The presets' own look-ahead would hold a gigabyte of 4K frames."""
        # MPEG-2 and WMV have only a quantiser, where 2 looks like a CRF of 18.
        fixed = {key: str(max(round(2 ** ((self.crf - 12) / 6)), 1)) for key in ("qmin", "qmax")}
        old = fixed | {"b": "200M"} if self.crf < 42 else {"qmin": "31", "qmax": "31"}
        speed = str(max(8 - PRESETS.index(self.preset), 1))
        tuning = {
            "libx264": {"preset": self.preset, "x264-params": "rc-lookahead=10:sync-lookahead=0"},
            "libx265": {"preset": self.preset, "x265-params": "rc-lookahead=10:log-level=none"},
            "libvpx-vp9": {"b": "0", "cpu-used": speed, "row-mt": "1", "lag-in-frames": "10"},
            "prores_ks": {"profile": "4444"},
            **dict.fromkeys(("mpeg1video", "mpeg2video", "wmv2"), old),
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
