"""Tables: found by their rules, their tags or their alignment, and joined over pages."""
