"""Tests that hold only for some versions of another library."""

import pytest
import sklearn

followed_scikit_learn = pytest.mark.skipif(
    tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9),
    reason="surescore.sklearn follows the conventions of scikit-learn 1.9",
)
