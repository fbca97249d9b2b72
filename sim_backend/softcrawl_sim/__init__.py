"""softcrawl's simulator. It has no public names: use it through `on="sim"` and `on="emu"`."""
