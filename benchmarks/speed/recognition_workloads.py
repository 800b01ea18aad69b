"""The timed work of recognition. Each function warms its network, and returns the part to time."""

import eigenlens

_WARM_UP = 4  # photos
PEER_THREADINGS = "tokens_in_batches", "tokens_a_photo_a_core"


def our_training(photos, labels):
    eigenlens.Recognizer().fit(photos[:: len(photos) // 8], labels[:: len(photos) // 8])
    return lambda: len(eigenlens.Recognizer().fit(photos, labels).classes_)


def our_naming(saved, photos):
    model = eigenlens.Recognizer.load(saved)
    model.identify(photos[:_WARM_UP])
    return lambda: model.identify(photos)


def peer_training(threading, photos, labels):
    from benchmarks.usual_recipe import classifier

    tokens = warmed(threading, photos, "dinov2")
    return lambda: len(classifier().fit(tokens(), labels).classes_)


def peer_naming(threading, saved, photos, features):
    import joblib

    model, tokens = joblib.load(saved), warmed(threading, photos, features)
    return lambda: model.predict(tokens())


def save_peer_classifier(path, photos, labels, features):
    import joblib

    from benchmarks.peer_cache import cached_tokens
    from benchmarks.usual_recipe import classifier

    joblib.dump(classifier().fit(cached_tokens(photos, features), labels), path)


def warmed(threading, photos, features):
    from benchmarks import usual_recipe

    tokens = getattr(usual_recipe, threading)
    tokens(photos[:_WARM_UP], features)
    return lambda: tokens(photos, features)
