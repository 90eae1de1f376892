"""Facts and turns as they are stored, and the developer's view of them."""
