"""Every update rule, by its learner's name, which is also its module's."""

from importlib import import_module

from vwlite.rules.rule import Rule

RULES = {
    "gradient": "Gradient",
    "ftrl": "Ftrl",
    "pistol": "Pistol",
    "coin": "Coin",
    "adagrad": "Adagrad",
    "pegasos": "Pegasos",
    "decay_sgd": "DecaySgd",
    "coord_descent": "CoordDescent",
}


def rule_class(learner: str) -> type[Rule]:
    found: type[Rule] = getattr(import_module(f"vwlite.rules.{learner}"), RULES[learner])
    return found
