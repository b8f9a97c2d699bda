"""Elastic-net coordinate descent over a data set held in memory.

Friedman, Hastie and Tibshirani, "Regularization Paths for Generalized Linear Models via Coordinate
Descent", Journal of Statistical Software, 2010.
"""
