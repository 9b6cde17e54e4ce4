"""The page’s widgets."""
