"""From bytes to upright sRGB pixels: decoding, colour, EXIF, letterboxing, video frames."""
