"""Users' names in printed rules, trees and reports."""

CONTROLS = {code: ascii(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


def printable(words: object) -> str:
    """The words, with any line break or terminal's escape code shown and not obeyed."""
    return str(words).translate(CONTROLS)
