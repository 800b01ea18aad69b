"""l1 codes: every sample rebuilt from a few others, with all the lassos solved together."""

import numpy as np
from scipy import sparse

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import Array, blocks, class_members, squared_lengths, unit_rows

MAX_DICTIONARY = 5000
_MAX_ACTIVE = 64
_RELATIVE_GAP = 1e-7


def l1_codes(points: Array, penalty: float, positive: bool = False) -> sparse.csr_array:
    """Codes S with a zero diagonal, such that S @ points is close to points.

    Row i minimises |u_i - s U|^2 / 2 + a_i |s|_1 on the unit-length rows U, where a_i is
    ``penalty`` times the smallest value that gives all zeros. It is then scaled back.
    """
    lengths = np.sqrt(squared_lengths(points))
    # A row at the mean has no direction, only rounding noise.
    lengths[lengths < 1e-7 * lengths.max()] = 0
    unit = unit_rows(points) * (lengths > 0)[:, None]
    gram = unit @ unit.T
    parts = []
    for block in blocks(len(gram), max(len(gram), _MAX_ACTIVE**2)):
        rows = np.arange(block.start, block.stop)
        penalties = penalty * _pull(gram[rows], rows, positive).max(axis=1)
        codes, crowded = _active_set(gram, rows, penalties, positive)
        if crowded.any():
            codes[crowded] = _accelerated_descent(
                gram, rows[crowded], penalties[crowded], positive, codes[crowded]
            )
        codes *= lengths[rows, None] / np.where(lengths > 0, lengths, 1)
        parts.append(sparse.csr_array(codes))
    return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")


def classmate_l1_codes(
    points: Array, labels: Array, penalty: float, positive: bool = False
) -> sparse.csr_array:
    """``l1_codes`` in which a sample draws on its classmates only."""
    classes = class_members(labels)
    if (largest := max(map(len, classes))) > MAX_DICTIONARY:
        raise DataError(
            f"l1 codes take at most {MAX_DICTIONARY:,} rows a class, and one has {largest:,}; "
            "fit on a sample, or use LDA or ISFT"
        )
    grouped = sparse.block_diag(
        [l1_codes(points[members], penalty, positive) for members in classes], format="csr"
    )
    place = np.argsort(np.concatenate(classes))
    return sparse.csr_array(grouped[place][:, place])


def _pull(correlations: Array, rows: Array, positive: bool) -> Array:
    """How strongly each other sample asks to enter each code."""
    pull = np.maximum(correlations, 0) if positive else np.abs(correlations)
    pull[np.arange(len(rows)), rows] = 0
    return pull


def _active_set(gram: Array, rows: Array, penalties: Array, positive: bool) -> tuple[Array, Array]:
    """Exact codes by adding and dropping one sample at a time (Lawson and Hanson's scheme).

    Also marks the codes that grew too long for that to pay; those are left unfinished.
    """
    n, room = len(rows), min(_MAX_ACTIVE, len(gram))
    members = np.zeros((n, room), int)
    weights, signs = np.zeros((n, room)), np.zeros((n, room))
    settled, working, crowded = np.ones(n, bool), np.ones(n, bool), np.zeros(n, bool)
    width = 1

    def codes_of(which: Array) -> sparse.csr_array:
        starts = np.arange(len(which) + 1) * width
        return sparse.csr_array(
            (weights[which, :width].ravel(), members[which, :width].ravel(), starts),
            shape=(len(which), len(gram)),
        )

    for _ in range(5 * room):
        ready = np.flatnonzero(working & settled)
        correlations = gram[rows[ready]] - codes_of(ready) @ gram
        pull = _pull(correlations, rows[ready], positive)
        entrant = pull.argmax(axis=1)
        strongest = correlations[np.arange(len(ready)), entrant]
        wanted = pull[np.arange(len(ready)), entrant] > penalties[ready] + 1e-8
        slot = (signs[ready] == 0).argmax(axis=1)
        grows = wanted & (signs[ready, slot] == 0)
        crowded[ready], working[ready] = wanted & ~grows, grows
        members[ready[grows], slot[grows]] = entrant[grows]
        signs[ready[grows], slot[grows]] = np.sign(strongest[grows])
        live = np.flatnonzero(working)
        if not len(live):
            break
        width = max(width, slot[grows].max(initial=0) + 1)

        active, sign, current = members[live, :width], signs[live, :width], weights[live, :width]
        used = sign != 0
        system = gram.take(active[:, :, None] * len(gram) + active[:, None, :])
        system *= used[:, :, None] & used[:, None, :]
        # The small ridge lets a dependent set move until one of its members drops out.
        system[:, np.arange(width), np.arange(width)] = 1 + 1e-11
        target = used * gram[rows[live, None], active] - penalties[live, None] * sign
        goal = np.linalg.solve(system, target[..., None])[..., 0]
        crossing = goal * sign < 0
        reach = np.divide(current, current - goal, out=np.ones_like(goal), where=crossing)
        step = reach.min(axis=1, keepdims=True)
        dropped = crossing & (reach <= step)
        weights[live, :width] = np.where(dropped, 0, current + step * (goal - current))
        signs[live, :width] = np.where(dropped, 0, sign)
        settled[live] = ~crossing.any(axis=1)
    return codes_of(np.arange(n)).toarray(), crowded | working


def _accelerated_descent(
    gram: Array, rows: Array, penalties: Array, positive: bool, codes: Array
) -> Array:
    """Long codes, by restarted FISTA: one matrix product a step, until the duality gap closes."""
    step = 1 / np.linalg.eigvalsh(gram)[-1]
    result, live = codes.copy(), np.arange(len(rows))
    ahead, age = codes.copy(), np.zeros((len(rows), 1))
    targets, limit = gram[rows], step * penalties[:, None]
    for iteration in range(5000):
        moved = ahead + step * (targets - ahead @ gram)
        moved -= np.minimum(moved, limit) if positive else np.clip(moved, -limit, limit)
        moved[np.arange(len(live)), rows[live]] = 0
        change = moved - codes
        age = np.where(np.einsum("ij,ij->i", ahead - moved, change)[:, None] > 0, 0, age + 1)
        codes, ahead = moved, moved + age / (age + 3) * change
        if iteration % 20 == 19:
            result[live] = codes
            open_ = _gaps(gram, rows[live], penalties[live], positive, codes) > _RELATIVE_GAP
            if not open_.any():
                break
            live, codes, ahead, age = live[open_], codes[open_], ahead[open_], age[open_]
            targets, limit = targets[open_], limit[open_]
    return result


def _gaps(gram: Array, rows: Array, penalties: Array, positive: bool, codes: Array) -> Array:
    """An upper bound on how far each objective is from its minimum; |u_i|^2 is 1."""
    correlations = gram[rows] - codes @ gram
    explained = np.einsum("ij,ij->i", codes, gram[rows])
    residual = 1 - explained - np.einsum("ij,ij->i", codes, correlations)
    scale = penalties / np.maximum(_pull(correlations, rows, positive).max(axis=1), penalties)
    dual = scale * (1 - explained) - scale**2 * residual / 2
    return residual / 2 + penalties * np.abs(codes).sum(axis=1) - dual
