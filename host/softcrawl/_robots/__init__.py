"""Verbs in, typed state out."""
