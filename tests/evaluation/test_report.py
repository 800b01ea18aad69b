from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matrices import blobs
from PIL import Image
from sklearn.ensemble import RandomTreesEmbedding

from eigenlens import PCA, compare
from eigenlens.errors import ParameterError
from eigenlens.evaluation import plots, trials
from eigenlens.evaluation.report import charts
from eigenlens.sources.street import render_street

HOSTILE = ["<b>x</b>", "$a^$", "[red]", "=1+1", "图书馆", "<script>alert(1)</script>"]
OFF_SCREEN = """[...document.querySelectorAll("figure > svg, figcaption, img, li, th, td")]
    .filter(each => each.getBoundingClientRect().right > innerWidth)
    .map(each => each.outerHTML)"""


@pytest.fixture(scope="module")
def found():
    photos, _ = render_street(6, 6)
    methods = "lda,isft,pca:n_components=900"
    return compare(
        photos, np.repeat(HOSTILE, 6), features="pixels", methods=methods, per_class=2, n_splits=3
    )


@pytest.fixture(scope="module")
def long_labels():
    """Labels that differ only at their ends, on noise, so that every class is confused."""
    starts = ["Faculty_of_Engineering_and_Applied_Science_" * 2, "北京航空航天大学学院路校区" * 3]
    labels = np.repeat([f"{start}{number}" for start in starts for number in range(12)], 8)
    X = np.random.default_rng(0).normal(size=(len(labels), 14))
    return compare(X, labels, methods="pca:n_components=13,mds:n_components=13,lda", n_splits=2)


@pytest.fixture(scope="module")
def two_classes():
    X, y = blobs(n=40, d=5, classes=2)
    return compare(X, y, methods="pca:n_components=2,lda", n_splits=3)


@pytest.fixture(scope="module")
def large():
    return compare(*blobs(n=800, d=12, classes=200), per_class=2, n_splits=1)


def axes():
    return Figure().add_subplot()


def test_plots_draw_the_results_on_the_axes_given(found):
    ax = axes()
    assert plots.plot_error_by_dimension(found, ax) is ax
    curve = [100 * error for error in found["lda"].error_by_dimension.values()]
    assert any(list(line.get_ydata()) == curve for line in ax.lines)
    bars = plots.plot_ranking(found, axes()).patches
    assert [bar.get_width() for bar in bars] == pytest.approx(
        [100 * r.error for r in found.finished]
    )
    points = plots.plot_subspace(found, "lda", axes()).collections
    assert sum(len(each.get_offsets()) for each in points) == len(found.splits[0].test)
    mistakes = np.dot(found["lda"].errors, found.protocol["test_rows"])
    assert sum(
        int(text.get_text()) for text in plots.plot_confusions(found, "lda", axes()).texts
    ) == round(mistakes)
    assert len(plots.plot_gist_maps(render_street(1, 1)[0][0]).images) == 1 + 34


def test_every_curve_has_its_own_colour(large):
    lines = plots.plot_error_by_dimension(large, axes()).lines
    assert len({line.get_color() for line in lines}) == len(lines) == len(large.methods) > 15


def test_plots_name_a_hidden_curve_and_cut_no_label(long_labels):
    legend = plots.plot_error_by_dimension(long_labels, axes()).get_legend()
    assert sum("coincides" in text.get_text() for text in legend.texts) == 1
    ticks = plots.plot_confusions(long_labels, ax=axes()).get_yticklabels()
    written = {tick.get_text().replace("\n", "").rpartition("(")[0].strip() for tick in ticks}
    assert len(written) == 20
    assert written <= set(long_labels.classes)


def test_one_direction_is_not_given_a_second(two_classes):
    ax = plots.plot_subspace(two_classes, "lda", axes())
    _, first, second = (each.get_offsets() for each in ax.collections)
    assert (set(first[:, 1]), set(second[:, 1])) == ({0}, {-1})
    assert sorted([*first[:, 0], *second[:, 0]]) == sorted(two_classes["lda"].view[:, 0])


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 3)])
def test_directions_are_drawn_as_pictures(order, shape):
    pattern = np.linspace(0, 1, np.prod(shape)).reshape(shape)
    fitted = PCA(1).fit(np.outer(range(4), pattern.ravel(order)))
    ax = axes()
    assert plots.plot_directions(fitted, shape, ax, order=order) is ax
    [picture] = ax.images
    assert np.asarray(picture.get_array()) == pytest.approx(0.5 + pattern / 2)


def test_directions_are_square_by_default_and_need_a_shape_that_fits():
    fitted = PCA(5).fit(blobs(n=40, d=9, classes=2)[0])
    pictures = plots.plot_directions(fitted, ax=axes(), n_directions=4).images
    assert [picture.get_array().shape for picture in pictures] == [(3, 3)] * 4
    with pytest.raises(ParameterError, match="9 numbers is no picture"):
        plots.plot_directions(fitted, (2, 4), axes())
    with pytest.raises(ParameterError, match="fitted linear method"):
        plots.plot_directions(PCA(), ax=axes())


def opened(browser, comparison, path, width=1100):
    comparison.write_report(path)
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(OFF_SCREEN) == []
    return page


@pytest.mark.parametrize("width", [1100, 390])
def test_the_report_opens_offline_with_labels_as_text(browser, found, tmp_path, width):
    page = opened(browser, found, tmp_path / "report.html", width)
    assert page.locator(".legend li").all_inner_texts() == sorted(HOSTILE)
    assert page.locator("script").count() == 0
    tested, nearest = found.outcomes()
    wrong = len(set(tested[found.y[tested] != found.y[nearest]]))
    assert page.locator(".mistake").count() == min(8, wrong) > 0
    assert page.inner_text("#mistaken").startswith(f"{min(8, wrong)} of the {wrong} photo")
    for expected in (
        "ISFT†",
        "A reconstruction",
        "Failed: n_components=900",
        "scikit-learn",
        "seed 0",
    ):
        assert expected in page.inner_text("body")
    assert str(tmp_path) not in page.content()


def test_200_classes_and_all_default_methods(browser, large, tmp_path):
    page = opened(browser, large, tmp_path / "report.html", 390)
    titles = page.locator(".views figcaption").all_inner_texts()
    assert len(set(titles)) == page.locator(".curves figure").count() == len(large.methods) - 1
    assert page.locator(".legend li").count() == 9
    assert (tmp_path / "report.html").stat().st_size < 1e6


@pytest.mark.parametrize("width", [760, 390])
def test_long_labels_are_whole_beside_their_counts(browser, long_labels, tmp_path, width):
    page = opened(browser, long_labels, tmp_path / "report.html", width)
    truth, guess = (np.array(long_labels.classes)[long_labels.y[r]] for r in long_labels.outcomes())
    counts = Counter(zip(truth[truth != guess], guess[truth != guess], strict=True))
    labels = page.locator(".confusions bdi").all_inner_texts()
    assert len(set(labels)) == 20
    cells = [int(text or 0) for text in page.locator(".confusions td").all_inner_texts()]
    assert cells == [counts[row, column] for row in labels for column in labels]
    pairs = np.reshape(page.locator(".pairs bdi").all_inner_texts(), (10, 2))
    assert [counts[tuple(pair)] for pair in pairs] == sorted(counts.values(), reverse=True)[:10]
    assert f"{counts.total()} mistakes in {len(truth)} tests" in page.inner_text("#confused")
    assert page.inner_text(".curves").count("Coincides with") == 1


def test_the_report_has_a_dark_theme_but_prints_light(browser, two_classes, tmp_path):
    page = opened(browser, two_classes, tmp_path / "report.html")
    assert page.inner_text(".views").count("One direction") == 1
    paper = "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) == "rgb(20, 23, 28)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"


def test_a_method_keeps_its_colour_in_every_figure():
    X, y = blobs()
    colours = []
    for methods in (["lda", "pca", "pca:n_components=3"], ["pca:n_components=3", "mfa", "pca"]):
        found = compare(X, y, methods=methods, n_splits=2)
        names = [result.name for result in found.methods]
        curves = plots.plot_error_by_dimension(found, axes()).lines[1:]
        bars = dict(zip(names, plots.plot_ranking(found, axes()).patches, strict=True))
        names.remove("none")
        drawn = {name: line.get_color() for name, line in zip(names, curves, strict=True)}
        assert all(to_hex(bars[name].get_facecolor()) == drawn[name] for name in names)
        colours.append([drawn["pca"], drawn["pca:n_components=3"]])
    assert colours[0] == colours[1]


@pytest.mark.parametrize("size", [(6.4, 4.8), (3.5, 3)])
def test_the_legend_stays_in_its_axes(large, size):
    figure = Figure(size, layout="constrained")
    ax = plots.plot_error_by_dimension(large, figure.add_subplot())
    figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert ax.bbox.contains(*box.min)
    assert ax.bbox.contains(*box.max)


def test_curves_that_share_one_point_do_not_coincide():
    X, y = blobs(n=40, d=5, classes=2)
    found = compare(X, y, methods="pca:n_components=1,pca:n_components=4,mds:n_components=1")
    assert [charts.coinciding_curve(found, each) for each in charts.projections(found)] == [
        None
    ] * 3


@pytest.mark.parametrize(("most_dense", "curves"), [(0, 0), (10**6, 1)])
def test_sparse_output_gets_its_report(browser, tmp_path, monkeypatch, most_dense, curves):
    monkeypatch.setattr(trials, "MOST_DENSE", most_dense)
    found = compare(*blobs(), methods={"Trees": RandomTreesEmbedding(5, random_state=0)})
    page = opened(browser, found, tmp_path / "report.html")
    assert "Trees" in page.inner_text(".ranking")
    assert "Only the baseline" not in page.inner_text(".lead")
    assert page.locator(".curves figure").count() == curves


def test_a_failure_is_in_the_summary_and_crushes_no_name(browser, found, tmp_path):
    page = opened(browser, found, tmp_path / "report.html", 320)
    assert page.inner_text(".failed").startswith("PCA (n_components=900) failed")
    assert page.locator(".baseline .text").bounding_box()["height"] < 60


def test_on_a4_the_bars_stay_and_the_matrix_is_a_table(browser, long_labels, tmp_path):
    page = opened(browser, long_labels, tmp_path / "report.html", 718)
    page.emulate_media(media="print")
    assert page.locator(".ranking .bar i").first.bounding_box()["width"] > 50
    heading = "getComputedStyle(document.querySelector('.confusions thead'))"
    assert page.evaluate(f"{heading}.display") == "table-header-group"  # which each page repeats
    assert page.evaluate(OFF_SCREEN) == []


def test_the_worst_mistakes_of_one_split_are_the_furthest_off(browser, tmp_path):
    random = np.random.default_rng(0)
    a, b = random.integers(0, 256, (2, 32, 32))
    shares_of_b = {"a": 0, "b": 1, "near": 0.55, "far": 0.85, "between": 0.7}
    photos, labels = [tmp_path / f"{name}.png" for name in shares_of_b], list("abaaa")
    for photo, share in zip(photos, shares_of_b.values(), strict=True):
        mixed = np.where(random.random((32, 32)) < share, b, a)
        Image.fromarray(mixed.astype(np.uint8)).save(photo)
    found = compare(
        photos, labels, features="pixels", methods=[], splits=[[0, 1]], metric="euclidean"
    )
    page = opened(browser, found, tmp_path / "report.html")
    shown = page.locator(".mistake figure:first-child small").all_inner_texts()
    assert shown == ["far.png", "between.png", "near.png"]


LOW, CLOSE, HIGH = 4, 5, 16  # mistakes among the 20 test rows of each split


@pytest.mark.parametrize(
    ("errors", "headline"),
    [
        (
            {"A": LOW, "B": LOW, "none": HIGH},
            "A and B tie for the lowest error, 20.0%, against 80.0% with no projection.",
        ),
        (
            {"A": LOW, "B": CLOSE, "none": HIGH},
            "A has the lowest error, 20.0%, against 80.0% with no projection. "
            "Not significantly worse: B.",
        ),
        (
            {"A": LOW, "none": LOW, "B": HIGH},
            "No method beat the baseline with no projection, which has 20.0% error. "
            "A ties with it.",
        ),
        (
            {"<i>a=1</i>": LOW, "none": HIGH},
            "<i>a=1</i> has the lowest error, 20.0%, against 80.0% with no projection.",
        ),
        ({"none": LOW}, "Only the baseline with no projection was run. It has 20.0% error."),
        (
            {"none": LOW, "A": None},
            "Only the baseline with no projection finished. It has 20.0% error.",
        ),
    ],
)
def test_the_headline_claims_only_what_was_found(browser, two_classes, tmp_path, errors, headline):
    y = two_classes.y

    def erring(name, count):
        # In blobs, rows an odd number apart are of different classes.
        nearest = [
            np.where(np.arange(20) < (count or 0), split.test + 1, split.test) % len(y)
            for split in two_classes.splits
        ]
        changes = {"errors": [count / 20] * 3, "nearest": nearest} if count else {"failure": "no"}
        return replace(two_classes["lda"], name=name, title=name, shrinkages=[], **changes)

    methods = [erring(name, count) for name, count in errors.items()]
    page = opened(browser, replace(two_classes, methods=methods), tmp_path / "report.html")
    assert " ".join(page.locator(".lead, .close").all_inner_texts()) == headline
    assert set(page.locator(".ranking td:first-child, .failure strong").all_inner_texts()) == set(
        errors
    )
