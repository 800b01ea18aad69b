"""The servers of ``eigenlens serve`` and ``eigenlens label``, and what they share."""
