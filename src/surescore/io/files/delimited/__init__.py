"""CSV, TSV and the like; and workbooks, which are read as CSV."""
