"""The indexes through which skills are found."""
