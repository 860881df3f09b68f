"""StereoLab's tag groups: their networks, their lives, and whether cooperation keeps them."""
