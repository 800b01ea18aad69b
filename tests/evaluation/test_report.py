import numpy as np
import pytest
from matplotlib.figure import Figure
from matrices import blobs

from eigenlens import compare
from eigenlens.evaluation import plots
from eigenlens.sources.street import render_street

HOSTILE = ["<b>x</b>", "$a^$", "[red]", "=1+1", "图书馆", "<script>alert(1)</script>"]


@pytest.fixture(scope="module")
def found():
    photos, _ = render_street(6, 6)
    methods = "lda,isft,pca:n_components=900"
    return compare(
        photos, np.repeat(HOSTILE, 6), features="pixels", methods=methods, per_class=2, n_splits=3
    )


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


def opened(browser, comparison, path, width=1100):
    comparison.write_report(path)
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


@pytest.mark.parametrize("width", [1100, 375])
def test_the_report_opens_offline_with_labels_as_text(browser, found, tmp_path, width):
    page = opened(browser, found, tmp_path / "report.html", width)
    assert page.locator(".legend li").all_inner_texts() == sorted(HOSTILE)
    assert page.locator("script").count() == 0
    assert page.locator(".mistake").count() > 0
    for expected in (
        "ISFT†",
        "A reconstruction",
        "Failed: n_components=900",
        "scikit-learn",
        "seed 0",
    ):
        assert expected in page.inner_text("body")
    assert str(tmp_path) not in page.content()


def test_200_classes_and_15_methods(browser, tmp_path):
    large = compare(*blobs(n=800, d=12, classes=200), per_class=2, n_splits=1)
    page = opened(browser, large, tmp_path / "report.html")
    assert page.locator(".views img").count() == 15
    assert page.locator(".legend li").count() == 9
    assert (tmp_path / "report.html").stat().st_size < 4e6
