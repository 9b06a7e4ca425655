"""Video, through FFmpeg."""
