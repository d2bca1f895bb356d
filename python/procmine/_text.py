"""Text for people to read."""


def printable(text: str) -> str:
    """Text from a file, with control characters spelled out so that they cannot drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
