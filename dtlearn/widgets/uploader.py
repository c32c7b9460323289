"""A button that uploads a file of any size that `read_table` takes."""

from collections.abc import Mapping, Sequence
from typing import Any

import anywidget
import traitlets

from dtlearn.data.limits import MAX_BYTES


class Uploader(anywidget.AnyWidget):
    """`value` has the last file's name, size and content. Past `limit`, the content is left out.

    The file travels in pieces. ipywidgets' FileUpload sends one message, and past 10 MB Jupyter
    drops it without a word, after which the widget no longer answers.
    """

    value = traitlets.Any()
    limit = traitlets.Int(MAX_BYTES).tag(sync=True)

    _esm = """
    const PIECE = 1 << 22;
    function render({ model, el }) {
      el.innerHTML = `<button class="jupyter-widgets jupyter-button widget-button"
        style="width: 100%; margin: 0">Upload</button><input type="file" hidden>`;
      const [button, input] = el.children;
      button.onclick = () => input.click();
      input.onchange = async () => {
        const file = input.files[0];
        if (!file) return;
        const end = file.size > model.get("limit") ? 0 : file.size;
        button.disabled = true;
        try {
          for (let at = 0; at === 0 || at < end; at += PIECE) {
            const piece = await file.slice(at, Math.min(at + PIECE, end)).arrayBuffer();
            const about = { name: file.name, size: file.size, at, last: at + PIECE >= end };
            model.send(about, undefined, [piece]);
          }
          button.textContent = "Upload";
        } catch {
          button.textContent = "Failed: retry";
        }
        button.disabled = false;
        input.value = "";  // so that the same file can be chosen again, once mended
      };
    }
    export default { render };
    """

    def __init__(self, **looks: Any) -> None:
        super().__init__(**looks)
        self._pieces: list[bytes] = []
        self.on_msg(lambda _self, about, buffers: self.receive(about, buffers))

    def receive(self, about: Mapping[str, Any], buffers: Sequence[Any]) -> None:
        """Take one piece of a file from the browser."""
        if about["at"] == 0:
            self._pieces = []
        self._pieces += map(bytes, buffers)
        if about["last"]:
            content, self._pieces = b"".join(self._pieces), []
            self.value = {"name": about["name"], "size": about["size"], "content": content}
