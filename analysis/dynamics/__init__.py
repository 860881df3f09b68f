"""Estimators of dynamics: arrays in, results out. They know no model."""
