"""How good a model is: sums kept as examples go by, and the figures and advice drawn from them."""
