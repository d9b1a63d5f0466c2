"""What we know of vendors beyond their definitions: API shapes, models and prices."""
