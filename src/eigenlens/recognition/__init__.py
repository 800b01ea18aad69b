"""From a gallery to a model, and from a photo to a name: retrieval, verification, decision."""
