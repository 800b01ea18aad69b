"""The one place where a video is opened and decoded."""
