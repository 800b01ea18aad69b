"""Where photos and matrices come from: files, folders, manifests and a rendered street."""
