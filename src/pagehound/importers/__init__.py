"""Other tools' files, turned into watches. Nothing here fetches or runs anything."""
