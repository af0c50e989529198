"""Pretrained models: finding them, fetching them and running them."""
