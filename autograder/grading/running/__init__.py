"""Run a notebook's cells, plainly or with rescues. Nothing here knows how to judge an answer."""
