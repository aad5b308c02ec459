"""What a results folder stores."""
