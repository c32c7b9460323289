"""The look of the slides, as metadata for jupyterlab-fonts, which jupyterlab-slideshow installs."""

from typing import Any

FONTS = "@deathbeds/jupyterlab-fonts"
PRESENTING = "body[data-jp-deck-mode='presenting'] &"
NOTES, RUNNING_HEAD, SET_UP = "notes", "running-head", "set-up"  # tags
BLANK, REVEAL, RUN_AGAIN = "blank", "reveal", "run-again"
MAGNIFIED = (".jp-OutputArea-output", ".jp-RenderedMarkdown mjx-container[display]")


def tagged(tag: str) -> str:
    """The selector for cells with this tag."""
    return f"[data-jpf-cell-tags*='{tag}']"  # a comma in it would be taken to end the selector


def styles(*, always: dict[str, Any], presenting: dict[str, Any]) -> dict[str, Any]:
    """Metadata with rules by selector: some for all times, and some for the slides alone."""
    on_slides = {f"{PRESENTING} {selector}": rule for selector, rule in presenting.items()}
    return {FONTS: {"styles": always | {":root": on_slides}}}


def magnified(zoom: float, *, columns: bool = False) -> dict[str, Any]:
    """Metadata for a cell whose output or displayed formulas are this much larger on a slide."""
    rules = {part: {"zoom": f"{zoom:.2f}"} for part in MAGNIFIED}
    return styles(always={}, presenting=rules | ({"pre": {"column-count": "2"}} if columns else {}))


NOTEBOOK_STYLE = styles(
    always={
        f"{tagged(NOTES)} .jp-RenderedMarkdown": {
            "color": "var(--jp-content-font-color2)",
            "border-left": "3px dotted var(--jp-border-color1)",
        },
        tagged(RUNNING_HEAD): {"display": "none"},
    },
    presenting={
        ".jp-WindowedPanel-outer": {"padding": "8px 24px 0 8px"},
        ".jp-InputArea": {"--jp-code-font-size": "18px", "--jp-code-line-height": "25px"},
        ".jp-CodeCell.jp-deck-mod-onscreen": {"padding-bottom": "10px"},
        ".jp-Collapser": {"opacity": "0.15"},
        ".jp-collapseHeadingButton": {"display": "none"},
        ".jp-OutputArea-promptOverlay": {"display": "none"},  # it takes a widget's clicks
        ".jp-RenderedMarkdown": {
            "--jp-content-font-size1": "26px",
            "--jp-content-line-height": "37px",
            "--jp-ui-font-size1": "22px",
            "font-size": "26px",
        },
        ".jp-RenderedMarkdown > *": {
            "margin-top": "0 !important",
            "margin-bottom": "16px !important",
        },
        ".jp-RenderedMarkdown h1": {"font-size": "46px"},
        ".jp-RenderedMarkdown h2": {"font-size": "40px"},
        ".jp-RenderedMarkdown h3": {"font-size": "34px"},
        ".jp-RenderedMarkdown blockquote": {
            "margin-left": "0",
            "margin-right": "0",
            "border-left-color": "var(--jp-brand-color1)",
        },
        ".jp-RenderedMarkdown blockquote > *": {"margin-bottom": "0"},
        ".jp-RenderedMarkdown table": {"table-layout": "auto", "line-height": "28px"},
        ".jp-RenderedMarkdown td": {"padding": "8px 12px"},
        ".jp-RenderedMarkdown th": {"padding": "8px 12px"},
        ".jp-RenderedMarkdown mjx-container[display]": {"margin": "8px 0 !important"},
        tagged(RUNNING_HEAD): {"display": "block"},
        f"{tagged(RUNNING_HEAD)} p": {"color": "var(--jp-content-font-color2)"},
        f"{tagged(SET_UP)} .jp-InputArea-editor": {"display": "block", "height": "31px"},
        # The finished code takes the place of the attempt, for both would not fit.
        f"{tagged(BLANK)}:has(+ {tagged(REVEAL)}.jp-mod-active .jp-OutputArea-child)": {
            "max-height": "0",  # with display: none, it could not take the keys back
            "overflow": "hidden",
            "opacity": "0",
        },
        f"{tagged(RUN_AGAIN)} .jp-InputArea-editor": {
            "border-left": "6px solid var(--jp-warn-color1) !important"
        },
    },
)
