"""The colours of every picture. The hues stay distinct under the common kinds of colour blindness."""

INK = "#1f2933"
MUTED = "#5f6b7a"
GRID = "#e1e5ea"
PAPER = "#ffffff"

BLUE = "#2a6fb0"
ORANGE = "#d9822b"
GREEN = "#2a9274"
RED = "#c2432f"
PURPLE = "#8a63b8"

SKY = "#9cc5ec"
PALE_BLUE = "#eaf2fa"
PALE_ORANGE = "#fdf3e1"
PALE_GREEN = "#e3f4ee"
PALE_RED = "#fbe9e6"

SERIES = (BLUE, ORANGE, GREEN, RED, PURPLE, MUTED)
