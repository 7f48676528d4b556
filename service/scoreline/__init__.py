"""Forecasts of match scores, served over HTTP."""
