"""l1 codes: every sample rebuilt from a few others, with all the lassos solved together."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from eigenlens.numerics.arrays import (
    Array,
    blocks,
    class_members,
    spread_sample,
    squared_lengths,
    unit_rows,
)

MAX_DICTIONARY = 5000
_MAX_ACTIVE = 64
_PILOT_ROWS = 16
_RELAXATION = 1.8
_GAP = 1e-5
_MOST_STEPS = 3000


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
        codes, crowded = np.zeros((len(rows), len(gram))), np.ones(len(rows), bool)
        # On noisy data nearly all codes are long, which a few rows are enough to show.
        pilot = spread_sample(np.arange(len(rows)), _PILOT_ROWS)
        if (
            len(gram) <= 4 * _MAX_ACTIVE
            or not _active_set(gram, rows[pilot], penalties[pilot], positive)[1].all()
        ):
            codes, crowded = _active_set(gram, rows, penalties, positive)
        if crowded.any():
            codes[crowded] = _long_codes(gram, rows[crowded], penalties[crowded], positive)
        codes *= lengths[rows, None] / np.where(lengths > 0, lengths, 1)
        parts.append(sparse.csr_array(codes))
    return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")


def classmate_l1_codes(
    points: Array, labels: Array, penalty: float, positive: bool = False
) -> sparse.csr_array:
    """``l1_codes`` in which a sample draws on its classmates only."""
    classes = class_members(labels)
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
        width = max(width, int(slot[grows].max(initial=0)) + 1)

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


def _long_codes(gram: Array, rows: Array, penalties: Array, positive: bool) -> Array:
    """Codes with many members, by over-relaxed ADMM: one matrix product a step for all rows."""
    stiffness = np.clip(35 * np.median(penalties), 1e-3, 3)  # sets the pace, not the result
    inverse = np.linalg.inv(gram + stiffness * np.eye(len(gram)))
    # With v = code + dual as the only state, a step is v += relaxation x (solution - code).
    constant, operator = _RELAXATION * gram[rows] @ inverse, _RELAXATION * stiffness * inverse
    result, live = np.zeros((len(rows), len(gram))), np.arange(len(rows))
    state, limit = np.zeros_like(result), penalties[:, None] / stiffness
    for iteration in range(1, _MOST_STEPS + 1):
        dual = np.minimum(state, limit) if positive else np.clip(state, -limit, limit)
        own = np.arange(len(live)), rows[live]
        dual[own] = state[own]
        codes = state - dual
        if iteration % 10 == 0:
            result[live] = codes
            open_ = _gaps(gram, rows[live], penalties[live], positive, codes) > _GAP
            if not open_.any():
                return result
            live, state, dual, codes = live[open_], state[open_], dual[open_], codes[open_]
            constant, limit = constant[open_], limit[open_]
        state += np.subtract(codes, dual, out=dual) @ operator
        state += constant
        codes *= _RELAXATION
        state -= codes
    warnings.warn(
        f"{len(live):,} l1 codes had not converged after {_MOST_STEPS:,} steps, and are "
        "approximate; a larger penalty converges sooner",
        ConvergenceWarning,
        stacklevel=2,
    )
    return result


def _gaps(gram: Array, rows: Array, penalties: Array, positive: bool, codes: Array) -> Array:
    """An upper bound on how far each objective is from its minimum; |u_i|^2 is 1."""
    correlations = gram[rows] - codes @ gram
    explained = np.einsum("ij,ij->i", codes, gram[rows])
    residual = 1 - explained - np.einsum("ij,ij->i", codes, correlations)
    scale = penalties / np.maximum(_pull(correlations, rows, positive).max(axis=1), penalties)
    dual = scale * (1 - explained) - scale**2 * residual / 2
    return residual / 2 + penalties * np.abs(codes).sum(axis=1) - dual
