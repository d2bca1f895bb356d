from . import conformance, discovery, formats, logs, net, probability, variants

__all__ = ["conformance", "discovery", "formats", "logs", "net", "probability", "variants"]
