"""The look of the slides, as metadata for jupyterlab-fonts, which jupyterlab-slideshow installs."""

from typing import Any

FONTS = "@deathbeds/jupyterlab-fonts"
PRESENTING = "body[data-jp-deck-mode='presenting'] &"
NOTES, RUNNING_HEAD, SET_UP, RUN_AGAIN = "notes", "running-head", "set-up", "run-again"


def tagged(tag: str) -> str:
    """The selector for cells with this tag."""
    return f"[data-jpf-cell-tags*=',{tag},']"


def styles(*, always: dict[str, Any], presenting: dict[str, Any]) -> dict[str, Any]:
    """Metadata with rules by selector: some for all times, and some for the slides alone."""
    on_slides = {f"{PRESENTING} {selector}": rule for selector, rule in presenting.items()}
    return {FONTS: {"styles": always | {":root": on_slides}}}


def magnified(zoom: float) -> dict[str, Any]:
    """Metadata for a cell whose output is this much larger on a slide."""
    return styles(always={}, presenting={".jp-OutputArea-output": {"zoom": f"{zoom:.2f}"}})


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
        f"{tagged(RUN_AGAIN)} .jp-InputArea-editor": {
            "border-left": "6px solid var(--jp-warn-color1) !important"
        },
    },
)
