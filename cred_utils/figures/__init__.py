"""The notebooks' shared look: figure style, chart parts, and numbers as text."""
