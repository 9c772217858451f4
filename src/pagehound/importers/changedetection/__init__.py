"""changedetection.io's data folder or backup, in the old layout and the new."""
