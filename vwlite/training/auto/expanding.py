"""A sample with its features already made. Making them takes several times as long as learning
them, so the passes, folds and rates of a search share them."""

from vwlite.core.batch import Batch
from vwlite.features.expander import Expander
from vwlite.features.plan import FeaturePlan
from vwlite.loader.rows import append_examples
from vwlite.loader.sample import Sample
from vwlite.options.config import INTERACTIONS, LETTER_SETS, OPTIONS, Config

MOST_FEATURES = 20_000_000  # that are kept; any more are made again in each pass
_EXPANDING = (
    *(*INTERACTIONS, *LETTER_SETS, "cross", "ngram", "skips"),
    *("view", "word_pairs", "char_ngrams", "text_norm"),
)


class ExpandedSamples:
    """Keeps a sample as it was last expanded."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._options: object = None
        self._expanded: Sample | None = None

    def for_config(self, config: Config) -> tuple[Config, Sample]:
        """Return settings and rows from which a model learns as it would under `config`."""
        if (options := config.select(*_EXPANDING)) != self._options:
            self._options, self._expanded = options, None  # so that two are never held
            self._expanded = _expanded(self._sample, config)
        if self._expanded is None:
            return config, self._sample
        plain = config.replace(**{name: OPTIONS[name].default for name in _EXPANDING})
        return plain, self._expanded


def _expanded(sample: Sample, config: Config) -> Sample | None:
    expander, batch, features = Expander(FeaturePlan(config, constant=False)), Batch(), 0
    if not expander.expands:
        return None
    while len(batch) < len(sample):
        examples = expander.expand(sample.batch, len(batch))
        features += examples.features
        expected = features * len(sample) / examples.stop
        if expected > MOST_FEATURES or not append_examples(batch, examples):
            return None
    return Sample(batch, sample.keys, sample.population)
