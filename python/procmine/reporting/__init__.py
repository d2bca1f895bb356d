"""The report: one HTML file that presents the results of the other modules.

Each section has a module that gathers what it shows, and a template of the same name.
"""

from .page import report

__all__ = ["report"]
