"""DINOv2 without PyTorch: its backbones, their 8-bit graph, and the descriptor."""
