"""What the report says, as one content model, and the writers that set it as PDF, Word and HTML."""
