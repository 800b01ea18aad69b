"""The mathematics, on plain arrays. Nothing here knows of photos or of scikit-learn."""
