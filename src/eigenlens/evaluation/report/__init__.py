"""How a comparison is shown: tables, charts, and the HTML page."""
