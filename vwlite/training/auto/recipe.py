"""The steps of --auto, from a sample to the options for learning all the data."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vwlite.callbacks import Callbacks
from vwlite.core.errors import DataError, UsageError
from vwlite.core.hashing import utf8
from vwlite.features.plan import FeaturePlan
from vwlite.loader.sample import Sample
from vwlite.metrics.run_stats import RunStats
from vwlite.model.model import with_rule_defaults
from vwlite.options.columns import DEFAULT_NAMESPACE, listed_names, schema_of
from vwlite.options.config import Options
from vwlite.options.resolve import resolve_config
from vwlite.options.views import View
from vwlite.training.auto.contents import Contents, Number
from vwlite.training.auto.crosses import CrossSearch, Ladder, by_strength
from vwlite.training.auto.fitting import Fit, Fitter, climb, joined
from vwlite.training.auto.folds import PERIOD, folds_of_counts, folds_of_rows
from vwlite.training.auto.repeats import Repeats
from vwlite.training.auto.screening import Screening
from vwlite.training.auto.story import Story
from vwlite.training.auto.time_order import TimeOrder
from vwlite.training.auto.views import RUNGS, as_option, empty_view, imputing_views, ladder

RATE, RATE_FOR_TEXT = 0.1, 3.0  # of ftrl, from which the climb starts
TEXT_NORMS = (3.0, 1.0, 10.0)  # beside other columns, whose rate is lower
MOST_LADDERS = 100  # any further numbers are only standardised
FEW_NUMBERS = (100, 20)  # that are tried without the others, in so wide a table
ENOUGH_HELD_OUT = 2000  # rows, for which a small sample has several folds
LEAST_TO_DECIDE = 0.02  # the gain over a constant, for lines or curves to win without crosses
MOST_WORK = 16_000_000  # in a pass: features, times the vectors of eight classes
WORDS_TO_FEATURES = 11  # about, with their pairs and character n-grams

Ladders = list[Sequence[View]]  # each number's view on each rung


class Choice(NamedTuple):
    options: dict[str, Any]  # those given, and those chosen
    measured: RunStats | None = None  # on held-out rows, after a search


class Recipe:
    def __init__(self, given: Options, sample: Sample, callbacks: Callbacks) -> None:
        self._given, self._callbacks = given, callbacks
        self._config = config = with_rule_defaults(resolve_config(given))
        self._contents = contents = Contents(config, sample)
        self._numbers = self._wanted_numbers()
        self._has_text = bool(config.auto and contents.texts)
        self._sample = sample
        self._time = TimeOrder(contents.numbers, len(sample))
        tuned = config.rule.tune[0] if config.auto and config.rule.tune else ""
        self._rate = "" if tuned in given else tuned  # the option to climb

    def _wanted_numbers(self) -> list[Number]:
        config, numbers = self._config, self._contents.numbers
        wanted = [name for item in config.piecewise for name in listed_names(item)]
        if "view" in config.given or not (config.auto or wanted):
            return []
        if not wanted or "all" in wanted:
            return numbers
        schema, names = schema_of(config), set()
        for reference in wanted:
            found = {schema[at].name for at in schema.finder.find(reference)} if schema else set()
            found |= {
                each.name for each in numbers if reference in (each.name, *each.name.split("|"))
            }
            if not found or not found <= {each.name for each in numbers}:
                raise UsageError(f"--piecewise {reference}: there is no such number in the input")
            names |= found
        return [number for number in numbers if number.name in names]

    def follow(self) -> Choice:
        config = self._config
        if not (config.auto or config.find_crosses):
            curves = list(map(ladder, self._numbers))
            return Choice(joined(self._given, {"view": self._view_option(curves)}))
        self._fitter = self._make_fitter()
        story = Story(self._callbacks, self._fitter)
        searches = [self._search(fit, views, story) for fit, views in self._choose_views(story)]
        search = min(searches, key=lambda each: each.best.loss)
        fit = search.best
        if self._time.is_known:
            fit = self._best_on_last_rows(fit, search.start, story)
        options = joined(self._given, {**fit.options, **self._passes(fit)})
        story.conclude(search.crosses if "cross" in fit.options else [])
        return Choice(options, fit.stats if config.auto else None)

    def _search(self, fit: Fit, views: Ladders, story: Story) -> CrossSearch:
        """Go on from a fit of some views, with the weight of any text and then with crosses."""
        fitter = self._fitter
        if self._has_text and self._contents.namespaces and "text_norm" not in self._given:
            settings = [{**fit.options, "text_norm": norm} for norm in TEXT_NORMS[1:]]
            if (other := fitter.best("the weight of text", *settings)).loss < fit.loss:
                story.add("text reweighted", fit := other)
        if not math.isfinite(fit.loss):
            raise DataError("no setting that was tried gave a finite loss; check the input's scale")
        columns: list[Ladder] = [[view.namespace for view in own] for own in views]
        columns += [[name] * RUNGS for name in self._contents.namespaces]
        plan = FeaturePlan(fitter.config(fit.options), constant=False)
        groups = plan.groups_of(utf8(each[0].removeprefix(DEFAULT_NAMESPACE)) for each in columns)
        columns = [
            each for each, group in zip(columns, groups, strict=True) if not plan.ignored[group]
        ]
        search = CrossSearch(fitter, fit, columns, self._rate, self._usual_rate())
        for crossed in search.run():
            story.add(f"{len(search.crosses)} crosses", crossed)
        return search

    def _best_on_last_rows(self, crossed: Fit, plain: Fit, story: Story) -> Fit:
        """Keep the crosses only if they also help to predict the last rows from the earlier ones.
        Those rows are too much alike to make finer choices by."""
        sample = self._fitter.sample
        fitter = Fitter(self._given, sample, [self._time.fold(len(sample))], self._callbacks)
        fits = [crossed] if crossed is plain else [crossed, plain]
        ahead = fitter.best("the last rows", *(fit.options for fit in fits))
        best = crossed if ahead.options is crossed.options else plain
        story.add_last_rows(ahead)
        return best._replace(stats=ahead.stats)

    def _make_fitter(self) -> Fitter:
        """Cut the sample down to what can be learned quickly, and part it into folds."""
        sample, vectors = self._sample, -(-self._config.outputs // 8)
        features = sample.sizes.mean() * (WORDS_TO_FEATURES if self._has_text else 1)
        features += 6 * min(len(self._numbers), MOST_LADDERS) + 1
        affordable = max(int(MOST_WORK / (features * vectors)), PERIOD)
        sample = sample.at_most(affordable)
        if len(sample) < 2:
            raise DataError("a search needs at least two labelled examples")
        if not self._has_text:
            sample = sample.take(np.arange(len(sample)), keeps_names=self._config.reads_names)
        count = min(ENOUGH_HELD_OUT * PERIOD // len(sample), affordable // (4 * len(sample)))
        if len(self._numbers) > MOST_LADDERS:  # rows that rank so many cannot also judge them
            count = 1
        count, repeats = min(max(count, 1), PERIOD), Repeats(sample)
        for warning in repeats.warnings():
            self._callbacks.warn(warning)
        if (examples := repeats.counts()) is None:
            folds = folds_of_rows(len(sample), count)
        else:
            folds = folds_of_counts(sample.weights, examples, count)
        return Fitter(self._given, sample, folds, self._callbacks)

    def _choose_views(self, story: Story) -> list[tuple[Fit, Ladders]]:
        """Fit the numbers as straight lines and as curves. Return the best fit with its views, or
        both if the columns alone tell so little that only their crosses can decide."""
        numbers, tried = self._numbers, []
        lines: Ladders = [[self._time.line(each)] * RUNGS for each in numbers]
        curves: Ladders = [ladder(self._time.for_knots(each)) for each in numbers]
        ranks = self._ranks(curves) if len(numbers) > MOST_LADDERS else [0] * len(numbers)

        def fit(title: str, used: int, curved: int) -> None:
            views: Ladders = [
                curve if rank < curved else line if rank < used else [empty_view(number)] * RUNGS
                for number, line, curve, rank in zip(numbers, lines, curves, ranks, strict=True)
            ]
            story.add(title, found := self._climb(title, self._features(views)))
            tried.append((found, views, used))

        def best() -> tuple[Fit, Ladders, int]:
            return min(tried, key=lambda each: each[0].loss)

        if self._config.auto or not numbers:
            fit("linear model", len(numbers), 0)
        for used in FEW_NUMBERS if self._config.auto and len(numbers) > MOST_LADDERS else ():
            fit(f"{used} numbers alone", used, 0)
        if numbers:
            used = best()[2] if tried else len(numbers)
            fit("numbers as curves", used, min(used, MOST_LADDERS))
        loss = best()[0].stats.metrics.evaluation.average_loss()
        is_open = loss and loss.constant - loss.model < LEAST_TO_DECIDE * abs(loss.constant)
        finite = [(found, views) for found, views, _ in tried if math.isfinite(found.loss)]
        return finite if finite and is_open and len(numbers) <= MOST_LADDERS else [best()[:2]]

    def _ranks(self, curves: Ladders) -> list[int]:
        """Return how many of the numbers tell more than each does, by its coarsest view alone."""
        coarse = self._fitter.config(self._features([own[:1] for own in curves]))
        order = by_strength(Screening(self._fitter, coarse), [own[0].namespace for own in curves])
        return list(np.argsort(order))

    def _features(self, views: Sequence[Sequence[View]]) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if views:
            options["view"] = self._view_option(views)
        if self._has_text:
            texts, norm = self._contents.texts, TEXT_NORMS[0] if self._contents.namespaces else 1.0
            options |= {"word_pairs": texts, "char_ngrams": texts, "text_norm": norm}
        return options

    def _view_option(self, ladders: Sequence[Sequence[View]]) -> list[str]:
        imputing = imputing_views(self._numbers, ladders) if self._config.mark_missing else []
        return as_option([*(view for own in ladders for view in own), *imputing])

    def _climb(self, title: str, options: Options) -> Fit:
        if not self._rate:
            return self._fitter.best(title, options)
        return climb(self._fitter, title, options, self._rate, self._usual_rate())

    def _usual_rate(self) -> float:
        tune = self._config.rule.tune
        if tune and "ftrl" not in self._given:
            return tune[1][len(tune[1]) // 2]
        return RATE_FOR_TEXT if self._has_text and not self._contents.namespaces else RATE

    def _passes(self, fit: Fit) -> dict[str, Any]:
        """Return how to learn all the rows. More of them need fewer passes than the sample did."""
        if not self._config.auto:
            return {}
        if self._config.given & {"passes", "validation", "holdout_after", "holdout_period"}:
            options = {"shuffle": True, "passes": 2 * max(fit.passes, 2)}
            is_unweighted = self._config.with_defaults(options).holds_out_unweighted
            return options | ({"weigh_holdout": True} if is_unweighted else {})
        share = len(self._fitter.sample) / self._sample.population
        passes = math.ceil(fit.passes * math.sqrt(share))
        return {"shuffle": True, "passes": passes, "holdout_off": True}
