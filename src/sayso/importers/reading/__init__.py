"""From a path to JSON values: folders, archives, decoding and parsing."""
