"""Adding crosses to a model."""

import os

from vwlite.features.plan import FeaturePlan
from vwlite.options.columns import feature_schema
from vwlite.training.changes.columns import crosses_not_dropped
from vwlite.training.changes.draft import Draft


def add_crosses(draft: Draft) -> None:
    if draft.given.pop("cross", None) is None:
        return
    stored = draft.stored
    plan = FeaturePlan(stored, constant=False)
    known = {tuple(sorted(plan.crossed_names(each, stored))) for each in stored.cross}
    added = []
    for cross in crosses_not_dropped(feature_schema(stored), draft.asked):
        if (names := tuple(sorted(plan.crossed_names(cross, stored)))) in known:
            continue
        known.add(names)
        if pattern := plan.pattern_crossing(names):  # whose weights would then count twice
            source = f"its interaction {os.fsdecode(pattern)!r}"
            draft.notices.append(f"the model has the cross {cross} from {source}")
        else:
            added.append(cross)
            draft.note(f"--cross {cross}", f"added the cross {cross}")
    draft.store({"cross": (*stored.cross, *added)})
