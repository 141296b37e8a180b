"""The verbs: public signatures, one file or folder each."""
