"""Tables in text, workbooks and data frames."""
