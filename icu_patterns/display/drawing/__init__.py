"""The Plotly figures that we make, drawn as SVG or PNG without a browser."""
