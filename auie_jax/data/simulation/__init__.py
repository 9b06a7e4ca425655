"""Pairs from physics: a photo is staged under water, lit, and shot with a camera.

Images are square float32 RGB. The ranges of the random draws are those of clear ocean to harbour
water, and of action cameras to ROVs.
"""
