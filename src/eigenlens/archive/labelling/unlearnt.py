"""Release 0.2.0 kept actions in MODEL.sorting until a learner got to them. Those still arrive."""

from msgspec.structs import replace

from eigenlens.archive.labelling import roles
from eigenlens.archive.labelling.model_file import ModelFile
from eigenlens.archive.labelling.notes import NotesFile
from eigenlens.errors import warn
from eigenlens.store.writing import locked
from eigenlens.text import counted


def learn_pending(described: roles.DescribedPhotos, file: NotesFile, model: ModelFile) -> None:
    """A change counts only if its photo is still as the person saw it."""
    if not (notes := file.notes).pending:
        return
    with locked(model.path):
        before = roles.roles_in(old := model.follow())
        before = dict.fromkeys(described, roles.ABSENT) | before
        after = {**before}
        for digest, was, role in notes.pending:
            if (now := after.get(digest)) == was or {now, was} <= roles.UNDECIDED:
                after[digest] = role
        changed = {digest: role for digest, role in after.items() if role != before[digest]}
        if changed:
            model.save(roles.with_roles(old, changed, described))
        history = [
            replace(
                step, former_buildings=roles.former_buildings(step.changes, old, model.follow())
            )
            if {*step.changes} & {*notes.pending} and not step.former_buildings
            else step
            for step in notes.history
        ]
        waiting = [change for change in notes.pending if change.digest not in before]
        file.save(replace(notes, history=history, pending=waiting))
    if count := len({change.digest for change in waiting}):
        warn(f"{counted(count, 'photo')} named in an earlier run wait until their folder is given")
