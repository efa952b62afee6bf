"""Small widgets that the views and dialogs share."""
