"""From the lines of the pages to the text in reading order."""
