"""SQLite: brands, jobs and history."""

from bridge.store.brands import Brand, Brands
from bridge.store.database import FILE_NAME, Database, StoreError
from bridge.store.jobs import Job, JobStore, RuleMemory

__all__ = [
    "FILE_NAME",
    "Brand",
    "Brands",
    "Database",
    "Job",
    "JobStore",
    "RuleMemory",
    "StoreError",
]
