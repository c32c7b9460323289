"""From moving a control to the new picture on screen, in JupyterLab and Chromium."""

import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat

from benchmarks.timing import Result
from dtlearn import workbook
from tools.browser import Lab, open_notebook

CENTRAL = ("pessimistic_widget", "alpha_widget", "criterion_widget")

BASELINE = """
import matplotlib.pyplot as plt, pandas as pd, dtlearn as dt
from ipywidgets import interact
from sklearn.tree import DecisionTreeClassifier, plot_tree
heart = dt.load("heart-cleveland")
x, y = pd.get_dummies(heart.drop(columns="disease")), heart["disease"]

@interact(leaves=(4, 20))
def refit(leaves=10):
    plt.figure(figsize=(8.2, 4.5))
    model = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(x, y)
    plot_tree(model, feature_names=x.columns, filled=True)
    plt.show()
"""

# Work the widget's first slider, else its last menu, else its first box to tick: four moves one
# way, then four back. Each is timed until the frame after a new picture is on the page.
MOVES = """
async (widget) => {
  widget.scrollIntoView();
  const find = (selector) => widget.querySelector(selector);
  const [handle, menu] = [find(".noUi-handle"), [...widget.querySelectorAll("select")].pop()];
  const picture = () => find(".dtlearn-screen > svg, img");
  const times = [];
  for (const step of [1, 1, 1, 1, -1, -1, -1, -1]) {
    await new Promise((done) => setTimeout(done, 300));
    const [old, start] = [picture(), performance.now()];
    if (handle) {
      const key = step > 0 ? "ArrowRight" : "ArrowLeft";
      handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
    } else if (menu) {
      menu.selectedIndex = (menu.selectedIndex + step + menu.length) % menu.length;
      menu.dispatchEvent(new Event("change", { bubbles: true }));
    } else {
      find("input[type=checkbox]").click();
    }
    const changed = () => picture() && picture() !== old && picture().complete !== false;
    while (!changed() && performance.now() < start + 2000) await new Promise(requestAnimationFrame);
    await new Promise((done) => setTimeout(done));
    if (changed()) times.push((performance.now() - start) / 1000);
  }
  return times;
}
"""


def median_move(lab: Lab, selector: str, number: int = 0) -> float | None:
    """None for a widget whose control, by itself, draws nothing new."""
    times = lab.page.locator(selector).nth(number).evaluate(MOVES)
    return statistics.median(times) if times else None


def baseline() -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "baseline.ipynb")
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(BASELINE)]), path)
        with open_notebook(path) as lab:
            seconds = median_move(lab, ".widget-interact")
    assert seconds is not None
    return seconds


def painting() -> Iterator[Result]:
    theirs = baseline()
    for chapter in sorted((workbook.root() / "notebooks").glob("*.ipynb")):
        code = [cell.source for cell in nbformat.read(chapter, 4).cells if cell.cell_type == "code"]
        names = re.findall(r"(\w+_widget)\(", "\n".join(code))
        with open_notebook(chapter) as lab:
            for number, name in enumerate(names):
                if ours := median_move(lab, ".dtlearn-frame", number):
                    work, target = (
                        f"`{name}`, chapter {chapter.name[:2]}",
                        4 if name in CENTRAL else 1,
                    )
                    yield Result(work, ours, "`interact`", theirs, target)
