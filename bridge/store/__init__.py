"""SQLite: brands, jobs and history."""

from bridge.store.brands import Brand, Brands
from bridge.store.database import Database, StoreError

__all__ = ["Brand", "Brands", "Database", "StoreError"]
