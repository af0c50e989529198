"""The passage index: documents split into passages, with their words and the names that they hold.

It is derived from the stored documents. Change `segment.VERSION` with anything that alters what is written.
"""
