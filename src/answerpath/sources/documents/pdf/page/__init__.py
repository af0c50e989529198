"""What PDFium finds on one page: its words, its drawing and its annotations."""
