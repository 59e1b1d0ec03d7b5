"""Figures with controls. Each keeps a still for readers who have no running kernel."""
