"""Small SVG charts and panels, quick enough to redraw while a slider is dragged."""
