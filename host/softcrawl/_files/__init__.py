"""What users type: robot files and steps."""
