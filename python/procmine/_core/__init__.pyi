from . import conformance, discovery, formats, logs, net, pictures, probability, variants

__all__ = ["conformance", "discovery", "formats", "logs", "net", "pictures", "probability", "variants"]
