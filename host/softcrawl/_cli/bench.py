"""The commands that bring a new robot up."""

from softcrawl._cli.replay import replay

COMMANDS = (replay,)
