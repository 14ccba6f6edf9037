"""What happens with nobody there: jobs, scenes, rules and the history. Also the user's commands."""

from bridge.automation.agenda import AgendaItem
from bridge.automation.automation import Automation, automate
from bridge.automation.check import check_setup
from bridge.automation.reports import describe_job
from bridge.store import Job

__all__ = ["AgendaItem", "Automation", "Job", "automate", "check_setup", "describe_job"]
