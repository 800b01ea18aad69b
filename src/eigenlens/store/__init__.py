"""What a model keeps of its photos and buildings, and the file that holds it."""
