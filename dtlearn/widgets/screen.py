"""The part of a widget that shows an SVG and reports clicks on its nodes."""

import anywidget
import traitlets


class Screen(anywidget.AnyWidget):
    """Shows `svg`. A click inside an element with `data-node="N"` sends the message N."""

    svg = traitlets.Unicode().tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    clickable = traitlets.Bool().tag(sync=True)

    _esm = """
    function render({ model, el }) {
      const paint = () => {
        el.innerHTML = model.get("svg");
        el.firstElementChild.setAttribute("aria-label", model.get("alt"));
      };
      el.classList.add("dtlearn-screen");
      el.classList.toggle("dtlearn-clickable", model.get("clickable"));
      el.addEventListener("click", (event) => {
        const node = event.target.closest("[data-node]");
        if (node) model.send({ node: Number(node.dataset.node) });
      });
      model.on("change:svg", paint);
      paint();
    }
    export default { render };
    """
    _css = """
    .dtlearn-screen > svg { display: block; max-width: 100%; height: auto; }
    .dtlearn-clickable [data-node] { cursor: pointer; }
    .dtlearn-clickable [data-node]:hover { opacity: 0.75; }
    """
