"""What the commands report: explanations, findings and coverage."""
