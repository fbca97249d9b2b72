"""Recordings: MCAP files of JSON messages. docs/recordings.md gives the format."""

FORMAT = 1
METADATA_NAME = "softcrawl"
