"""What considering only one building does to photos of it, and to photos of others."""

from benchmarks.building_tasks import fit
from benchmarks.common import arguments, manifest, publish, table
from eigenlens.features.describe import Runner, for_each_photo
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.sources.collection import listed_photos

CASES = "Every building", "Only its own", "Only the other building that it is most like"


def main():
    options = arguments(__doc__)
    campus = options.data / "buildings/campus"
    model = fit(manifest(campus / "five-shot-1.csv"))
    photos, labels = manifest(campus / "test.csv")
    truth = dict(zip(photos, labels, strict=True))

    def verdicts(photo):
        own, free = truth[photo.photo], model.answer(photo)
        rival = next(each.label for each in free.candidates if each.label != own)
        filters = (CandidateFilter(model.gallery, only=label) for label in (own, rival))
        names = [free.label, *(model.answer(photo, 1, each).label for each in filters)]
        return [
            "Unknown" if name is None else "Right" if name == own else "Wrong" for name in names
        ]

    found = for_each_photo(verdicts, model.features, listed_photos(photos), Runner(cache=True))
    kinds, by_case = ["Right", "Wrong", "Unknown"], zip(*found, strict=True)
    rows = [[case, *map(each.count, kinds)] for case, each in zip(CASES, by_case, strict=True)]
    publish("places.md", "candidate_filter", table(["Considered", *kinds], rows), options.write)


if __name__ == "__main__":
    main()
