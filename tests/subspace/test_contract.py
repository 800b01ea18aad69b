"""Every method is a well-behaved scikit-learn transformer."""

import subprocess
import sys

import numpy as np
import pytest
from matrices import EVERY_NAME, blobs, make
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import estimator_checks

from eigenlens import LDA, MDS, SDA, Kernelized
from eigenlens.errors import ParameterError
from eigenlens.subspace.catalogue import METHODS
from eigenlens.subspace.spec import describe_method

CHECKS_NOT_RUN_BY_DEFAULT = [
    estimator_checks.check_set_output_transform,
    estimator_checks.check_set_output_transform_pandas,
    estimator_checks.check_transformer_get_feature_names_out,
    estimator_checks.check_transformer_get_feature_names_out_pandas,
    estimator_checks.check_dataframe_column_names_consistency,
]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names", "ignore:X has feature")
@pytest.mark.parametrize(
    "estimator", [*map(make, EVERY_NAME), Kernelized(), MDS(metric="precomputed")], ids=repr
)
def test_scikit_learns_checks(estimator):
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35
    if getattr(estimator, "metric", None) != "precomputed":
        for check in CHECKS_NOT_RUN_BY_DEFAULT:
            check(type(estimator).__name__, estimator)


@pytest.mark.parametrize("name", METHODS)
def test_fitted_attributes(name):
    X, y = blobs()
    method = make(name, 3).fit(X.astype(np.float32), np.array(list("abcd"))[y])
    assert method.labels == METHODS[name].labels
    assert hasattr(method, "shrinkage") == bool(METHODS[name].denominator)
    assert method.components_.shape == (3, 8)
    assert (np.diff(method.eigenvalues_) <= 0).all()
    assert (method.components_.max(axis=1) == np.abs(method.components_).max(axis=1)).all()
    Z = method.transform(X.astype(np.float32))
    assert Z.dtype == np.float32
    np.testing.assert_allclose(Z, (X - X.mean(axis=0)) @ method.components_.T, atol=1e-4)


@pytest.mark.parametrize("name", EVERY_NAME)
def test_grid_search(name):
    X, y = blobs(spread=3)
    pipeline = Pipeline([("project", make(name)), ("name", KNeighborsClassifier(1))])
    key = "project__method__n_components" if "kernel" in name else "project__n_components"
    search = GridSearchCV(pipeline, {key: [1, 3]}, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("name", EVERY_NAME)
def test_a_description_rebuilds_the_method(name):
    assert repr(describe_method(make(name, 2, 0.25)).build()) == repr(make(name, 2, 0.25))


@pytest.mark.parametrize("bad", [float("nan"), -1, "many", True])
@pytest.mark.parametrize("name", METHODS)
def test_bad_parameters_are_named(name, bad):
    for parameter in make(name).get_params().keys() - {"use_representatives"}:
        with pytest.raises(ParameterError, match=parameter):
            make(name).set_params(**{parameter: bad}).fit(*blobs(n=16))


def test_no_shrinkage_on_a_singular_denominator_is_an_error():
    with pytest.raises(ParameterError, match="singular"):
        LDA(shrinkage=0).fit(*blobs(d=70))


def test_automatic_shrinkage_copes_with_columns_in_different_units():
    pipeline = make_pipeline(LDA(), KNeighborsClassifier(1))
    assert cross_val_score(pipeline, *load_wine(return_X_y=True)).mean() > 0.94


@pytest.mark.parametrize("gap", [-1, None])
def test_sda_finds_the_gaps_in_a_list_of_names(gap):
    X, y = blobs()
    names = [gap if row >= 20 else "abcd"[label] for row, label in enumerate(y)]
    expected = SDA().fit_transform(X, np.where(np.arange(48) >= 20, -1, y))
    np.testing.assert_allclose(SDA().fit_transform(X, names), expected)


def test_methods_load_no_image_or_model_library():
    code = (
        "import sys, eigenlens; eigenlens.LDA();"
        "print(*{'PIL', 'cv2', 'onnxruntime', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
