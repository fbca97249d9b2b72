"""The papers' equations. They need no board and do no I/O."""
