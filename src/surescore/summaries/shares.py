"""The losses of probabilities against a truth that is each class's share."""

import numpy as np
from scipy.special import entr, log_softmax

from surescore.aliases import Floats
from surescore.summaries.means import EPSILON, Forecast


class ShareForecast(Forecast):
    """Its `truth` has a column for each class. On one-hot rows every loss is that of `Forecast`."""

    def _by_class(self, other: Floats) -> Floats:
        """A matrix, in which one column of scores has `other` beside it."""
        if self.scores.ndim == 2:
            return self.scores
        return np.column_stack([other, self.scores][:: 1 if self.positive else -1])

    def _log_probabilities(self) -> Floats:
        if self.logits:
            return log_softmax(self._by_class(0 * self.scores), axis=1)
        clipped: Floats = self._by_class(1 - self.scores).clip(EPSILON, 1 - EPSILON)
        return np.log(clipped)

    def _errors(self) -> Floats:
        found = (
            np.exp(self._log_probabilities()) if self.logits else self._by_class(1 - self.scores)
        )
        return found - self.truth

    def absolute_loss(self) -> Floats:
        return np.minimum(np.abs(self._errors()).sum(axis=1) / 2, 1)  # type: ignore[no-any-return]

    def squared_loss(self) -> Floats:
        squares: Floats = np.minimum(np.square(self._errors()).sum(axis=1), 2)
        return squares if self.scores.ndim == 2 else squares / 2

    def log_loss(self) -> Floats:
        terms = self.truth * self._log_probabilities()
        return -terms.sum(axis=1, where=self.truth > 0)  # type: ignore[no-any-return]

    def kl_divergence(self) -> Floats:
        return np.maximum(self.log_loss() - entr(self.truth).sum(axis=1), 0)  # type: ignore[no-any-return]
