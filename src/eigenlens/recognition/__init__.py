"""From labelled descriptors to names: the gallery, the rule for "unknown", the model file."""
