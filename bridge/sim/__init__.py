"""Fake hardware under the real firmware."""

from bridge.sim.simulation import Simulation, simulate

__all__ = ["Simulation", "simulate"]
