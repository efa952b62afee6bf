"""What the menus and buttons do. They know the controller and a parent widget, and not the window."""
