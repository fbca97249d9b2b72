"""Building and uploading images."""
