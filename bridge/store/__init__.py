"""SQLite: brands, jobs and history."""

from bridge.store.brands import Brand, Brands
from bridge.store.database import FILE_NAME, Database, StoreError
from bridge.store.jobs import ChatRule, Job, OwedOff, RuleMemory, Run
from bridge.store.ledger import Ledger
from bridge.store.marks import Marks

__all__ = [
    "FILE_NAME",
    "Brand",
    "Brands",
    "ChatRule",
    "Database",
    "Job",
    "Ledger",
    "Marks",
    "OwedOff",
    "RuleMemory",
    "Run",
    "StoreError",
]
