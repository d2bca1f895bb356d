"""Event logs: reading, filtering, statistics and writing."""

from procmine.logs.account import Account
from procmine.logs.example import example_log
from procmine.logs.log import EventLog
from procmine.logs.reading import read_log
from procmine.logs.spreadsheet import csv_bytes

__all__ = ["Account", "EventLog", "csv_bytes", "example_log", "read_log"]
