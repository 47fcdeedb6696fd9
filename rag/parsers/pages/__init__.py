"""From words with places on a page to paragraphs and tables, for PDFs and scans alike."""
