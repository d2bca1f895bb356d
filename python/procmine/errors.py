"""The exceptions that procmine raises. Each message is one line that names the cause and the remedy."""


class ProcmineError(Exception):
    """The base of every error that procmine raises."""


class LogError(ProcmineError, ValueError):
    """An event log is malformed, ambiguous or unusable."""


class NoEventsError(LogError):
    """Events, times or case ids were asked of a log that holds only counted variants."""


class ModelError(ProcmineError, ValueError):
    """A process model, a saved front or a probabilistic model is malformed or unusable."""


class OptionError(ProcmineError, ValueError):
    """An argument is out of range or names something unknown."""


class LimitError(ProcmineError):
    """The job would pass a stated limit on size or memory."""


class ImpossibleEvidenceError(ProcmineError, ValueError):
    """The evidence of a query has probability zero."""


class RivalError(ProcmineError):
    """Another tool that was asked for is not installed, has failed or has run out of time."""


class FileError(ProcmineError, OSError):
    """A file could not be read or written."""


class LossWarning(UserWarning):
    """A file was written in a format that cannot hold all of what was saved."""
