from datetime import UTC, datetime


def utc(*fields):
    return datetime(*fields, tzinfo=UTC)


def traces(log):
    """The activities of each case, by its name."""
    found = {name: [] for name in log.cases["case"]}
    for name, activity in log.events.select("case", "activity").rows():
        found[name].append(activity)
    return found


def counts(log):
    return {tuple(variant): cases for variant, cases in log.variants().rows()}


def event(name, *more):
    return f'<event><string key="concept:name" value="{name}"/>{"".join(more)}</event>'


def trace(name, *content):
    return f'<trace><string key="concept:name" value="{name}"/>{"".join(content)}</trace>'


def xes(*content):
    return f"<log>{''.join(content)}</log>"
